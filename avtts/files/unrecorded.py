"""Knowing the output folders of release 0.1.0, which hold no record of their files.

That release wrote a file as a draft, then a witness (the batch's receipt, the report, or the set's
settings), and then moved the file into place. So a file is unchanged if it was last written before
its witness and last moved after it. In a copy that lost its times, nothing counts as unchanged.
"""

import csv
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from avtts.files.drafts import names_in
from avtts.files.kinds import kind_of

OWN = ".avtts"
"""In an output folder: the batch's working folder, and the start of the names of our notes."""

_FIT = "fits comparison predictions participants"
_SIMULATION = ["simulated-trials.csv", "simulated-observers.csv", "simulated-recovery.csv"]
_REPORTS = {
    "McGurk effect": ("a McGurk fit", f"{_FIT} model-tests"),
    "Ventriloquism": ("a ventriloquism fit", f"{_FIT} parameter-tests weights weight-tests"),
    "Does seeing the face": ("a recogniser's test", "accuracy gain confusions"),
    "Results of the listening": (
        "an analysis of ratings",
        "summary raters wilcoxon mann_whitney kruskal_wallis missing",
    ),
}
"""By the start of the report's title: the kind of output, and its tables."""


class EarlierOutput(NamedTuple):
    name: str
    kind: str
    unchanged: bool


def unrecorded_outputs(folder: Path) -> Iterator[EarlierOutput]:
    """The files that the release wrote in `folder`."""
    for kind, witness, names in (*_batch(folder), *_report(folder), *_sets(folder)):
        for name in names:
            if (folder / name).is_file():
                yield EarlierOutput(name, kind, _is_unchanged(folder / name, witness))


_Found = Iterator[tuple[str, Path, list[str]]]


def _batch(folder: Path) -> _Found:
    if any((folder / OWN).glob("[0-9a-f]" * 32)):
        for name in names_in(folder):
            receipt = folder / OWN / hashlib.sha256(ascii(name).encode()).hexdigest()[:32]
            if receipt.is_file():
                yield "a batch", receipt, [name]


def _report(folder: Path) -> _Found:
    report = folder / "report.html"
    if not report.is_file() or not kind_of(report).holds(report):
        return
    page = report.read_text(encoding="utf-8", errors="replace")
    for title, (kind, tables) in _REPORTS.items():
        if f"<title>{title}" in page:
            names = [report.name, *(f"{table}.csv" for table in tables.split())]
            if "accuracy.csv" in names:
                names += ["accuracy.png", "confusions.png", "gain.png"]
            simulated = folder / _SIMULATION[-1]
            if "fits.csv" in names and simulated.is_file() and _is_unchanged(simulated, report):
                kind, names = f"{kind} of simulated observers", names + _SIMULATION
            yield kind, report, names


def _sets(folder: Path) -> _Found:
    if (settings := folder / "stimuli.json").is_file():
        tables = [settings.name, "conditions.csv", "psychopy.csv", "jspsych.json"]
        yield "a set of stimuli", settings, tables + _listed(folder / "conditions.csv", "file")
    if (settings := folder / "testset.json").is_file():
        videos = _listed(folder / "manifest.csv", "path")
        marks = [f"{video.removesuffix('.mp4')}.json" for video in videos]
        yield "a test set", settings, [settings.name, "manifest.csv", *videos, *marks]


def _listed(table: Path, column: str) -> list[str]:
    """The videos that a table names, of those in its folder."""
    if not table.is_file():
        return []
    with table.open(encoding="utf-8", errors="replace", newline="") as file:
        listed = {row.get(column) for row in csv.DictReader(file)}
    return [name for name in names_in(table.parent) if name in listed]


def _is_unchanged(file: Path, witness: Path) -> bool:
    status, witnessed = file.stat(), witness.stat().st_mtime_ns
    moved_later = os.name == "nt" or status.st_ctime_ns >= witnessed  # Windows keeps no such time.
    return status.st_mtime_ns <= witnessed and moved_later
