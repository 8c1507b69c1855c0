"""A file of syllable identification trials, read into counts of responses."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from avtts.errors import AvttsError
from avtts.lab.perception.attendance import EVERYONE_COMPLETE, Attendance, Inclusion, read_answered
from avtts.lab.perception.columns import check_levels, parse_column
from avtts.lab.perception.mcgurk.model import Condition
from avtts.tables import Row

COLUMNS = ("participant", *Condition._fields, "response")
FAMILIES = (("ba", "da", "ga"), ("pa", "ta", "ka"), ("ma", "na", "nga"))
"""Sets of responses that need not be named, from the front of the mouth to the back."""
NOISE_WORDS = ("none", "clear", "low", "mid", "high", "noisy")
"""From the least noise to the most."""
MAX_LEVELS = 16
MAX_RESPONSES = 8
MAX_CONDITIONS = 500

_ABSENT = {"still", "silent", "silence", "absent"}
_SYNONYMS = {"medium": "mid", "med": "mid", "middle": "mid", "clean": "clear"}
_LEVEL = re.compile(r"([+-]?\d+(?:\.\d+)?)\s*db")


@dataclass(frozen=True, eq=False)
class Participant:
    name: str
    conditions: tuple[Condition, ...]
    counts: np.ndarray  # (conditions, responses)


@dataclass(frozen=True)
class Experiment:
    responses: tuple[str, ...]
    conditions: tuple[Condition, ...]  # All that anyone met.
    participants: tuple[Participant, ...]
    attendance: Attendance


def read_experiment(
    path: Path, responses: Sequence[str] = (), inclusion: Inclusion = EVERYONE_COMPLETE
) -> Experiment:
    """`responses` are the choices in their order along the axis; by default, one of `FAMILIES`."""
    rows, names, attendance = read_answered(path, COLUMNS, inclusion)
    responses = _checked(responses) if responses else _family(rows)
    syllable = partial(_syllable, responses)
    auditory, auditory_noise = _modality(rows, "auditory", responses)
    visual, visual_noise = _modality(rows, "visual", responses)
    both = [row for row, *cues in zip(rows, auditory, visual, strict=True) if all(cues)]
    offsets = parse_column(both, "asynchrony", _asynchrony)
    check_levels("asynchrony", zip(both, offsets, strict=True), MAX_LEVELS)
    asynchrony = {row.line: offset for row, offset in zip(both, offsets, strict=True)}

    answers: dict[str, Counter[tuple[Condition, str]]] = defaultdict(Counter)
    kinds = zip(auditory, visual, auditory_noise, visual_noise, strict=True)
    chosen = parse_column(rows, "response", syllable)
    for row, name, kind, response in zip(rows, names, kinds, chosen, strict=True):
        if not any(kind):
            raise row.error("auditory and visual are both empty. Name at least one syllable.")
        answers[name][Condition(*kind, asynchrony.get(row.line, 0.0)), response] += 1

    met = {condition for own in answers.values() for condition, _ in own}
    if len(met) > MAX_CONDITIONS:
        raise AvttsError(f"{path} has over {MAX_CONDITIONS} conditions, the limit. Split it.")
    conditions = tuple(sorted(met, key=partial(_order, responses)))
    participants = tuple(
        _participant(name, own, conditions, responses) for name, own in answers.items()
    )
    return Experiment(responses, conditions, participants, attendance)


def noise_rank(level: str) -> tuple[int, float]:
    """Sorts levels from the least noise to the most."""
    if level in NOISE_WORDS:
        return 0, NOISE_WORDS.index(level)
    return (1, float(level)) if level else (-1, 0)


def _order(responses: tuple[str, ...], condition: Condition) -> tuple[object, ...]:
    heard, seen = (("", *responses).index(syllable) for syllable in condition[:2])
    noise = map(noise_rank, (condition.auditory_noise, condition.visual_noise))
    return (
        condition.audiovisual,
        not heard,
        heard != seen,
        heard,
        seen,
        *noise,
        condition.asynchrony,
    )


def _participant(
    name: str,
    answers: Counter[tuple[Condition, str]],
    conditions: tuple[Condition, ...],
    responses: tuple[str, ...],
) -> Participant:
    counts = np.array([[answers[c, response] for response in responses] for c in conditions])
    met = np.flatnonzero(counts.any(axis=1))
    if len(met) < 2:
        raise AvttsError(
            f"Participant {name!r} has trials of one condition only, so none can be left out "
            "for testing. Check the name, or use --exclude."
        )
    return Participant(name, tuple(conditions[number] for number in met), counts[met])


def _modality(
    rows: list[Row], column: str, responses: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """Each row's syllable and level of noise; both are empty where the modality is absent."""

    def stimulus(row: Row, column: str) -> str:
        absent = row.missing(column) or row[column].casefold() in _ABSENT
        return "" if absent else _syllable(responses, row, column)

    syllables = parse_column(rows, column, stimulus)
    present = [row for row, syllable in zip(rows, syllables, strict=True) if syllable]
    check_levels(column, zip(present, filter(None, syllables), strict=True), MAX_RESPONSES)
    levels = parse_column(present, f"{column}_noise", _noise)
    check_levels(f"{column}_noise", zip(present, levels, strict=True), MAX_LEVELS)
    each = iter(levels)
    return syllables, [syllable and next(each) for syllable in syllables]


def _spellings(syllable: str) -> set[str]:
    """Such as "ba": it may be written as its consonant, or with an open vowel on either side."""
    consonant = syllable.strip("a")
    return {before + consonant + after for before in ("", "a") for after in ("", "a", "aa", "ah")}


def _bare(label: str) -> str:
    return label.casefold().strip("/[]'\"“” ")


def _syllable(responses: tuple[str, ...], row: Row, column: str) -> str:
    label = _bare(row[column])
    found = [label] if label in responses else [r for r in responses if label in _spellings(r)]
    if len(found) != 1:
        raise row.error(
            f"{column} is {row[column][:40]!r}, which is not one of {', '.join(responses)}. "
            "Correct it, or list the choices with --responses, from the front of the mouth back."
        )
    return found[0]


def _family(rows: list[Row]) -> tuple[str, ...]:
    labels = Counter(row["response"] for row in rows)

    def votes(family: tuple[str, ...]) -> int:
        spellings = set().union(*map(_spellings, family))
        return sum(count for label, count in labels.items() if _bare(label) in spellings)

    return max(FAMILIES, key=votes)


def _checked(responses: Sequence[str]) -> tuple[str, ...]:
    bare = tuple(map(_bare, responses))
    if not all(bare) or len(set(bare)) < len(bare) or not 2 <= len(bare) <= MAX_RESPONSES:
        raise AvttsError(
            f"--responses needs 2 to {MAX_RESPONSES} different syllables, such as ba,da,ga."
        )
    return bare


def _noise(row: Row, column: str) -> str:
    word = "none" if row.missing(column) else row[column].casefold()
    if (word := _SYNONYMS.get(word, word)) in NOISE_WORDS:
        return word
    if decibels := _LEVEL.fullmatch(word):
        return f"{float(decibels[1]) + 0.0:g}"
    if word[0].isalpha():
        raise row.error(
            f"{column} is {row[column][:40]!r}. Write a number, or one of {', '.join(NOISE_WORDS)}."
        )
    return f"{row.number(column) + 0.0:g}"


def _asynchrony(row: Row, column: str) -> float:
    return 0.0 if row.missing(column) else round(row.number(column), 1) + 0.0
