"""Ratings, from a study's results or from any table of them."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from avtts.errors import AvttsError
from avtts.lab.labels import Spellings, excluded, label_key
from avtts.lab.study.listening import GROUPS, LAYOUT, QUESTIONS, TASKS
from avtts.lab.study.live_table import EDITED, lacking_bytes
from avtts.lab.study.store import DATABASE, DEFAULT_FOLDER, stored_results
from avtts.tables import Row, read_rows

SCALE = (1, 2, 3, 4, 5)
TRAITS = tuple(question.column for question in QUESTIONS)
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
    **dict.fromkeys(("y", "true", "1", "1.0"), "yes"),
    **dict.fromkeys(("n", "false", "0", "0.0"), "no"),
    **dict.fromkeys(("f", "woman"), "female"),
    **dict.fromkeys(("m", "man"), "male"),
}


@dataclass(frozen=True)
class Ratings:
    experiments: Mapping[str, Mapping[tuple[str, str, str], int | None]]
    """Each experiment's ratings by (rater, sentence, group). None is one due but not given."""
    traits: Mapping[str, Mapping[str, str]]
    """For each question about raters, the answer of each rater who gave one."""
    warnings: tuple[str, ...] = ()
    """What a reader must know before the results, such as who was left out."""


def read_ratings(source: Path, exclude: Sequence[str] = ()) -> Ratings:
    """Read a test set's results, a folder of results, or a table with one row for each rating."""
    places = (source / DATABASE, source / DEFAULT_FOLDER / DATABASE)
    database = source if source.name == DATABASE else next(filter(Path.is_file, places), None)
    if database and database.is_file():
        ratings = _from_store(database)
    elif source.is_dir() and not (source / LAYOUT.name).is_file():
        raise AvttsError(f"{source} holds no ratings. Collect some with avtts study serve.")
    else:
        ratings = _from_table(source / LAYOUT.name if source.is_dir() else source)
    ratings = _without(ratings, exclude, source)
    if not any(any(scores.values()) for scores in ratings.experiments.values()):
        others = " but those excluded" if exclude else " yet"
        raise AvttsError(f"{source} holds no ratings{others}. Collect some with avtts study serve.")
    return ratings


def _without(ratings: Ratings, exclude: Sequence[str], source: Path) -> Ratings:
    """Leave out the raters who are named and those who rated nothing, and say so."""
    due, given = Counter[str](), Counter[str]()
    for scores in ratings.experiments.values():
        due.update(rater for rater, _, _ in scores)
        given.update(key[0] for key, rating in scores.items() if rating)
    named = excluded(exclude, due, source)
    silent = sorted(due.keys() - given.keys() - set(named))
    kept = given.keys() - set(named)
    partial = [f"{r} ({given[r]} of {due[r]})" for r in sorted(kept) if given[r] < due[r]]
    lists = {
        "Left out by --exclude": named,
        "Left out for giving no rating": silent,
        "Incomplete, and counted as far as they went": partial,
    }
    warnings = (f"{why}: {', '.join(raters)}." for why, raters in lists.items() if raters)
    experiments = {
        experiment: {key: rating for key, rating in scores.items() if key[0] in kept}
        for experiment, scores in ratings.experiments.items()
    }
    return Ratings(experiments, ratings.traits, (*ratings.warnings, *warnings))


def _edits_ignored(database: Path) -> tuple[str, ...]:
    """A warning for each copy of the ratings that has been edited."""
    table = database.with_name(LAYOUT.name)

    def differs() -> bool:
        answered = [row for row in stored_results(database, LAYOUT) if row["rating"] is not None]
        return table.is_file() and lacking_bytes(table, LAYOUT.columns, answered) != 0

    edited = sorted(table.parent.glob(f"{table.stem}{EDITED}*.csv"))
    if differs():
        time.sleep(0.2)  # A server may be between its two writes.
        edited = [table] * differs() + edited
    return tuple(
        f"The edits in {path} are ignored: this analysis reads {database.name}. To leave a rater "
        "out, use --exclude. To analyse the edited table, give that file."
        for path in edited
    )


def _from_store(database: Path) -> Ratings:
    experiments: dict[str, dict[tuple[str, str, str], int | None]] = {}
    traits: dict[str, dict[str, str]] = {}
    for result in stored_results(database, LAYOUT):
        cells = {column: str(value) for column, value in result.items() if value is not None}
        key = cells["rater"], cells["sentence"], cells["group"]
        rating = int(cells["rating"]) if "rating" in cells else None
        experiments.setdefault(cells["experiment"], {})[key] = rating
        for trait in cells.keys() & TRAITS:
            traits.setdefault(trait, {})[cells["rater"]] = cells[trait]
    return Ratings(experiments, traits, _edits_ignored(database))


def _from_table(path: Path) -> Ratings:
    experiments: dict[str, dict[tuple[str, str, str], int | None]] = {}
    traits: dict[str, dict[str, str]] = {}
    lines: dict[tuple[str, ...], int] = {}
    labels = {"rater": Spellings(), "sentence": Spellings(), "group": Spellings(GROUPS)}
    task = Spellings(TASKS)
    for row in read_rows(path, [*labels, "rating"], ["experiment", *TRAITS], aliases=_ALIASES):
        experiment = task(row, "experiment") if "experiment" in row else "ratings"
        rater, sentence, group = (label(row, column) for column, label in labels.items())
        key = rater, sentence, group
        if (first := lines.setdefault((experiment, *key), row.line)) != row.line:
            raise row.error(
                f"{rater} has already rated {sentence} in {group}, on line {first}. Remove one "
                "of the rows, or tell them apart in a column named experiment."
            )
        experiments.setdefault(experiment, {})[key] = _rating(row)
        for trait in TRAITS:
            if answer := _trait(row, trait):
                earlier = traits.setdefault(trait, {}).setdefault(rater, answer)
                if earlier != answer:
                    raise row.error(
                        f"{trait} is {answer!r} for {rater}, but was {earlier!r} above. "
                        "Correct one of them."
                    )
    kinds = {"experiment": set(experiments), "group": {key[3] for key in lines}}
    for column, found in (kinds | {t: set(a.values()) for t, a in traits.items()}).items():
        if len(found) > MAX_LABELS:
            raise AvttsError(
                f"{path} has {len(found)} different values of {column}, and the limit is "
                f"{MAX_LABELS}. Check that the header names the right column."
            )
    return Ratings(experiments, traits)


def _rating(row: Row) -> int | None:
    if row.missing("rating"):
        return None
    if row.number("rating") not in SCALE:
        raise row.error(f"rating is {row['rating']}. Write 1, 2, 3, 4 or 5, or leave it empty.")
    return int(row.number("rating"))


def _trait(row: Row, trait: str) -> str:
    answer = "" if row.missing(trait) else label_key(row[trait])
    if trait == "age" and answer.replace(".", "").replace(",", "").isdecimal():
        years = row.number(trait)
        return QUESTIONS[TRAITS.index(trait)].answers[(years >= 30) + (years >= 50)]
    return _SYNONYMS.get(answer, answer)
