"""A set that people have begun to answer must stay as it is, wherever the answers lie."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from avtts.errors import AvttsError
from avtts.files import output_folder
from avtts.files.folders import OWN

DATABASE, LOCK = "answers.sqlite", ".lock"
_NOTE = f"{OWN}-answered.txt"
"""In a set: the folder of its answers, if that lies outside it."""
_DATA_FILES = {".csv", ".tsv", ".xlsx", ".psydat"}


def note_answers(samples: Path, answers: Path) -> None:
    """Let the set in `samples` know that it has answers in the folder `answers`."""
    if not answers.resolve().is_relative_to(samples.resolve()):
        with suppress(OSError):  # A set that cannot be written to cannot be made again either.
            (samples / _NOTE).write_bytes(bytes(answers.resolve()))


@contextmanager
def replacing_set(
    folder: Path, kind: str, settings: str, inputs: Iterable[object]
) -> Iterator[Path]:
    """`output_folder` for a set of samples, which is known by its file of `settings`."""
    if (folder / settings).is_file():
        _check_unanswered(folder)
    with output_folder(folder, kind, inputs, last=settings) as draft:
        yield draft
        _check_unanswered(folder)


def _check_unanswered(folder: Path) -> None:
    begun = f"People have begun to answer the set in {folder}"
    if (folder / _NOTE).is_file():
        answers = (folder / _NOTE).read_text(encoding="utf-8", errors="replace")
        raise AvttsError(
            f"{begun}: see {answers}. Choose another folder or, if those answers are of no more "
            f"use, delete {folder / _NOTE}."
        )
    for file in sorted(folder.rglob("*")):
        if _holds_answers(file, folder):
            raise AvttsError(f"{begun}: see {file.parent}. Choose another folder.")
        if file.name == DATABASE:
            try:
                FileLock(file.with_name(LOCK)).acquire(timeout=0).lock.release()
            except Timeout:
                raise AvttsError(
                    f"The set in {folder} is being served. Stop that server first."
                ) from None


def _holds_answers(file: Path, folder: Path) -> bool:
    """Besides our own database, a table in a subfolder counts: PsychoPy saves its answers so."""
    if file.name != DATABASE:
        is_data = file.suffix.lower() in _DATA_FILES and file.parent != folder
        return is_data and (not file.with_name(DATABASE).exists() or _has_rows(file))
    try:
        with closing(sqlite3.connect(file)) as database:
            return database.execute("SELECT 1 FROM people").fetchone() is not None
    except sqlite3.Error:
        return True


def _has_rows(table: Path) -> bool:
    return len(table.read_bytes().splitlines()) > 1
