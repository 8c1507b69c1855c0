"""Which trials are fitted: not missed ones, nor those of incomplete or excluded participants."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high

from avtts.errors import AvttsError
from avtts.lab.labels import Spellings, excluded
from avtts.lab.perception.columns import parse_column
from avtts.tables import Row, read_rows

MAX_PARTICIPANTS = 5000
MAX_STRAY_SHARE = 0.1
"""Of the responses. More than this are no slips of the finger, but another way of coding them."""

_MISSED = {"miss", "missed", "missing", "timeout", "no response", "[]", "."}
_MARKS = ("planned", "interrupted", "approximation")
_YES = {"1", "1.0", "1,0", "true", "yes"}
_COUNT = re.compile(r"\d+([.,]0)?")  # Statistics programs save whole numbers with a decimal.
_ALIASES = {
    "participant": ("subject", "participant_id", "subject_id"),
    "asynchrony": ("soa", "asynchrony_ms"),
    "auditory": ("auditory_stimulus",),
    "visual": ("visual_stimulus",),
}


@dataclass(frozen=True)
class Inclusion:
    """Who counts."""

    exclude: Sequence[str] = ()
    min_answered: float = 80
    """The least percentage of a whole session's trials that a participant must have answered."""


EVERYONE_COMPLETE = Inclusion()


@dataclass(frozen=True)
class Attendance:
    """How many trials each participant answered and missed, in the order of the file."""

    answered: Counter[str]
    missed: Counter[str]
    left_out: Mapping[str, str]
    """The reason, for each participant who is not fitted."""
    strays: tuple[str, ...]
    """The responses that meant nothing, and were counted as missed."""
    warnings: tuple[str, ...]
    """What a reader must know before the results."""

    @property
    def included(self) -> list[str]:
        return [name for name in self.answered if name not in self.left_out]

    def describe(self) -> str:
        strays = ", ".join(repr(stray[:20]) for stray in self.strays[:10])
        trials, missed = (sum(c[n] for n in self.included) for c in (self.answered, self.missed))
        return (
            f"Participants: {len(self.included)}. Trials: {trials}. "
            f"Missed responses left out: {missed}."
            + (f" These include stray responses, such as {strays}." if strays else "")
        )


def read_answered(
    path: Path,
    columns: Sequence[str],
    inclusion: Inclusion,
    parse: Callable[[Row, str], object] = Row.__getitem__,
) -> tuple[list[Row], list[str], Attendance]:
    """The rows to fit, the participant of each, and the count of what is fitted and what is not.

    A few responses that `parse` refuses are stray key presses, and count as missed.
    """
    rows = read_rows(path, columns, _MARKS, aliases=_ALIASES)
    rows = [row for row in rows if row["response"] or row["auditory"] or row["visual"]]  # No notes.
    trials = list(zip(rows, parse_column(rows, "participant", Spellings()), strict=True))
    people = dict.fromkeys(name for _, name in trials)
    if len(people) > MAX_PARTICIPANTS:
        raise AvttsError(f"{path} has over {MAX_PARTICIPANTS} participants, the limit. Split it.")
    unwanted = dict.fromkeys(excluded(inclusion.exclude, people, path), "excluded")
    given = [(row, name) for row, name in trials if not _is_missed(row)]
    strays = _strays([row for row, name in given if name not in unwanted], parse)
    given = [(row, name) for row, name in given if row["response"] not in strays]
    answered = Counter(name for _, name in given)
    missed = Counter(name for _, name in trials) - answered
    counts = {name: answered[name] for name in people if name not in unwanted}
    if not any(counts.values()):
        others = " once those are excluded" if unwanted else ". Check its response column"
        raise AvttsError(f"{path} has no trial with a response{others}.")

    incomplete, warnings = _incomplete(counts, _planned(trials), inclusion.min_answered)
    if unwanted:
        warnings.append(f"Left out by --exclude: {', '.join(unwanted)}.")
    left_out = incomplete | unwanted
    fitted = [(row, name) for row, name in given if name not in left_out]
    rows, names = map(list, zip(*fitted, strict=True))
    warnings += _marked(rows)
    return rows, names, Attendance(answered, missed, left_out, tuple(strays), tuple(warnings))


def _planned(trials: Sequence[tuple[Row, str]]) -> dict[str, float]:
    """Each participant's number of trials, where the file says it."""
    rows = {name: row for row, name in trials if _COUNT.fullmatch(row["planned"])}
    return {name: row.number("planned") for name, row in rows.items()}


def _incomplete(
    answered: Mapping[str, int], planned: Mapping[str, float], percent: float
) -> tuple[dict[str, str], list[str]]:
    """Those who answered too few trials, and the warnings that say so.

    A whole session is what was planned. Failing that, it is the median number answered, with each
    participant weighted by their trials so that many who quit early do not lower it.
    """
    usual = median_high(count for count in answered.values() for _ in range(count))

    def short(whole: Mapping[str, float]) -> dict[str, str]:
        return {
            name: f"{count} of {whole.get(name, usual):g}"
            for name, count in answered.items()
            if not count or 100 * count < percent * whole.get(name, usual)
        }

    warnings = []
    if len(found := short(planned)) == len(answered):
        found = short({})
        warnings.append(f"Nobody answered {percent:g}% of the planned trials, so this is partial.")
    if found:
        named = ", ".join(f"{name} ({share})" for name, share in found.items())
        warnings.append(f"Left out for answering under {percent:g}% of the trials: {named}.")
    return {name: f"answered {share}" for name, share in found.items()}, warnings


def _marked(rows: Sequence[Row]) -> list[str]:
    interrupted, approximate = (
        sum(row[mark].casefold() in _YES for row in rows) for mark in _MARKS[1:]
    )
    warnings = {
        f"The stimuli of {approximate} of the {len(rows)} trials are an approximation: they come "
        "from a synthetic face, which cannot bow its head as the paper's speaker did.": approximate,
        f"Trials that were interrupted, and answered from memory: {interrupted}.": interrupted,
    }
    return [warning for warning, count in warnings.items() if count]


def _is_missed(row: Row) -> bool:
    return row.missing("response") or row["response"].casefold() in _MISSED


def _strays(rows: Sequence[Row], parse: Callable[[Row, str], object]) -> dict[str, AvttsError]:
    """The responses that `parse` refuses, with its reasons. If they are many, it is an error."""
    strays: dict[str, AvttsError] = {}

    def is_stray(row: Row, column: str) -> bool:
        try:
            parse(row, column)
        except AvttsError as error:
            strays[row[column]] = error
        return row[column] in strays

    if sum(parse_column(rows, "response", is_stray)) > MAX_STRAY_SHARE * len(rows):
        raise next(iter(strays.values()))
    return strays
