"""Ratings, from a study's results or from any table of them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from avtts.errors import AvttsError
from avtts.lab.study.listening import GROUPS, LAYOUT, QUESTIONS, TASKS
from avtts.lab.study.store import DATABASE, DEFAULT_FOLDER, stored_results
from avtts.tables import Row, read_rows

SCALE = (1, 2, 3, 4, 5)
ACOUSTIC_TARGETS = tuple(question.column for question in QUESTIONS)
MAX_LABELS = 30
"""The most groups, experiments or answers to one question: each pair of them is tested."""

_ALIASES = {
    "rater": ("participant", "subject", "listener", "viewer", "rater id"),
    "sentence": ("name", "item", "utterance"),
    "group": ("condition", "system"),
    "rating": ("score", "mos", "response"),
    "experiment": ("task", "test"),
    "expert": ("speech expert", "expertise"),
    "native": ("native speaker",),
    "gender": ("sex",),
}
_SYNONYMS = {
    **dict.fromkeys(("y", "true", "1"), "yes"),
    **dict.fromkeys(("n", "false", "0"), "no"),
    **dict.fromkeys(("f", "woman"), "female"),
    **dict.fromkeys(("m", "man"), "male"),
}


@dataclass(frozen=True)
class Ratings:
    experiments: Mapping[str, Mapping[tuple[str, str, str], int | None]]
    """Each experiment's ratings by (rater, sentence, group). None is one due but not given."""
    traits: Mapping[str, Mapping[str, str]]
    """For each question about raters, the answer of each rater who gave one."""


def read_ratings(source: Path) -> Ratings:
    """Read a test set's results, a folder of results, or a table with one row for each rating."""
    places = (source / DATABASE, source / DEFAULT_FOLDER / DATABASE)
    database = source if source.name == DATABASE else next(filter(Path.is_file, places), None)
    if database and database.is_file():
        ratings = _from_store(database)
    elif source.is_dir() and not (source / LAYOUT.name).is_file():
        raise AvttsError(f"{source} holds no ratings. Collect some with avtts study serve.")
    else:
        ratings = _from_table(source / LAYOUT.name if source.is_dir() else source)
    if not any(any(scores.values()) for scores in ratings.experiments.values()):
        raise AvttsError(f"{source} holds no ratings yet. Collect some with avtts study serve.")
    return ratings


def _from_store(database: Path) -> Ratings:
    experiments: dict[str, dict[tuple[str, str, str], int | None]] = {}
    traits: dict[str, dict[str, str]] = {}
    for result in stored_results(database, LAYOUT):
        cells = {column: str(value) for column, value in result.items() if value is not None}
        key = cells["rater"], cells["sentence"], cells["group"]
        rating = int(cells["rating"]) if "rating" in cells else None
        experiments.setdefault(cells["experiment"], {})[key] = rating
        for trait in cells.keys() & ACOUSTIC_TARGETS:
            traits.setdefault(trait, {})[cells["rater"]] = cells[trait]
    return Ratings(experiments, traits)


def _from_table(path: Path) -> Ratings:
    experiments: dict[str, dict[tuple[str, str, str], int | None]] = {}
    traits: dict[str, dict[str, str]] = {}
    lines: dict[tuple[str, ...], int] = {}
    spellings: dict[str, dict[str, str]] = {
        "rater": {},
        "sentence": {},
        "group": {group.casefold(): group for group in GROUPS},
        "experiment": {task: task for task in TASKS},
    }

    def label(row: Row, column: str) -> str:
        """A label in its first spelling, so that a slip of typing makes no second one."""
        if not row[column]:
            raise row.error(f"{column} is empty. Fill it in, or remove the row.")
        return spellings[column].setdefault(_folded(row[column]), row[column])

    columns = ["rater", "sentence", "group", "rating"]
    for row in read_rows(path, columns, ["experiment", *ACOUSTIC_TARGETS], aliases=_ALIASES):
        experiment = label(row, "experiment") if "experiment" in row else "ratings"
        key = rater, sentence, group = (
            label(row, "rater"),
            label(row, "sentence"),
            label(row, "group"),
        )
        if (first := lines.setdefault((experiment, *key), row.line)) != row.line:
            raise row.error(
                f"{rater} has already rated {sentence} in {group}, on line {first}. Remove one "
                "of the rows, or tell them apart in a column named experiment."
            )
        experiments.setdefault(experiment, {})[key] = _rating(row)
        for trait in ACOUSTIC_TARGETS:
            if answer := _trait(row, trait):
                earlier = traits.setdefault(trait, {}).setdefault(rater, answer)
                if earlier != answer:
                    raise row.error(
                        f"{trait} is {answer!r} for {rater}, but was {earlier!r} above. "
                        "Correct one of them."
                    )
    kinds = {"experiment": set(experiments), "group": {key[3] for key in lines}}
    for column, labels in (kinds | {t: set(a.values()) for t, a in traits.items()}).items():
        if len(labels) > MAX_LABELS:
            raise AvttsError(
                f"{path} has {len(labels)} different values of {column}, and the limit is "
                f"{MAX_LABELS}. Check that the header names the right column."
            )
    return Ratings(experiments, traits)


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def _rating(row: Row) -> int | None:
    if row.missing("rating"):
        return None
    if row.number("rating") not in SCALE:
        raise row.error(f"rating is {row['rating']}. Write 1, 2, 3, 4 or 5, or leave it empty.")
    return int(row.number("rating"))


def _trait(row: Row, trait: str) -> str:
    answer = "" if row.missing(trait) else _folded(row[trait])
    if trait == "age" and answer.replace(".", "").replace(",", "").isdecimal():
        years = row.number(trait)
        return QUESTIONS[ACOUSTIC_TARGETS.index(trait)].answers[(years >= 30) + (years >= 50)]
    return _SYNONYMS.get(answer, answer)
