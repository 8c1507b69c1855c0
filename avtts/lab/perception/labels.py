"""What the two kinds of trial file share: participants, missed responses and checks on labels."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from avtts.errors import AvttsError
from avtts.tables import Row, read_rows

Label = TypeVar("Label", bound=Hashable)

MAX_PARTICIPANTS = 5000
MAX_STRAY_SHARE = 0.1
"""Of the responses. More than this are no slips of the finger, but another way of coding them."""

_MISSED = {"miss", "missed", "missing", "timeout", "no response", "[]", "."}
_ALIASES = {
    "participant": ("subject", "participant_id", "subject_id"),
    "asynchrony": ("soa", "asynchrony_ms"),
    "auditory": ("auditory_stimulus",),
    "visual": ("visual_stimulus",),
}


@dataclass(frozen=True)
class Attendance:
    """How many trials each participant answered and missed, in the order of the file."""

    answered: Counter[str]
    missed: Counter[str]
    strays: tuple[str, ...] = ()
    """The responses that meant nothing, and were counted as missed."""

    def describe(self) -> str:
        silent = [name for name in self.missed if name not in self.answered]
        strays = ", ".join(repr(stray[:20]) for stray in self.strays[:10])
        return (
            f"Participants: {len(self.answered)}. Trials: {self.answered.total()}. "
            f"Missed responses left out: {self.missed.total()}."
            + (f" These include stray responses, such as {strays}." if strays else "")
            + (f" Left out for giving no response: {', '.join(silent)}." if silent else "")
        )


def read_answered(
    path: Path, columns: Sequence[str], parse: Callable[[Row, str], object] = Row.__getitem__
) -> tuple[list[Row], list[str], Attendance]:
    """The rows that have a response, the participant of each, and the count of both kinds.

    A few responses that `parse` refuses are stray key presses, and count as missed.
    """
    rows = read_rows(path, columns, aliases=_ALIASES)
    rows = [row for row in rows if row["response"] or row["auditory"] or row["visual"]]  # No notes.
    names = names_in(rows, "participant")
    if len(set(names)) > MAX_PARTICIPANTS:
        raise AvttsError(f"{path} has over {MAX_PARTICIPANTS} participants, the limit. Split it.")
    strays = _strays([row for row in rows if not _is_missed(row)], parse)
    answered, participants, missed = [], [], Counter[str]()
    for row, name in zip(rows, names, strict=True):
        if _is_missed(row) or row["response"] in strays:
            missed[name] += 1
        else:
            answered.append(row)
            participants.append(name)
    if not answered:
        raise AvttsError(f"{path} has no trial with a response. Check its response column.")
    return answered, participants, Attendance(Counter(participants), missed, tuple(strays))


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


def names_in(rows: Sequence[Row], column: str) -> list[str]:
    """Free labels. Those that differ only in case or spacing take their first spelling."""
    spellings: dict[str, str] = {}

    def name(row: Row, column: str) -> str:
        if not (words := " ".join(unicodedata.normalize("NFC", row[column]).split())):
            raise row.error(f"{column} is empty. Fill it in on every row.")
        return spellings.setdefault(words.casefold(), words)

    return parse_column(rows, column, name)


def parse_column(
    rows: Sequence[Row], column: str, parse: Callable[[Row, str], Label]
) -> list[Label]:
    """Each row's value. A column has few distinct texts, and each is parsed once."""
    known: dict[str, Label] = {}
    values = []
    for row in rows:
        if (text := row[column]) not in known:
            known[text] = parse(row, column)
        values.append(known[text])
    return values


def check_levels(column: str, levels: Iterable[tuple[Row, Hashable]], limit: int) -> None:
    """Refuse too many levels of a factor, and one so rare that it must be a slip.

    Either would quietly give the models more parameters, or more responses.
    """
    counts, first = Counter[Hashable](), dict[Hashable, Row]()
    for row, level in levels:
        counts[level] += 1
        first.setdefault(level, row)
        if len(counts) > limit:
            raise row.error(
                f"{column} has over {limit} different values, the limit. "
                "Write the planned level of each trial, not a measured one."
            )
    for level, count in counts.items():
        if count <= 3 and max(counts.values()) >= 20 * count:
            usual = ", ".join(repr(first[other][column]) for other in counts if other != level)
            raise first[level].error(
                f"{column} is {first[level][column][:40]!r}, which only {count} of the trials "
                f"have. The others have {usual[:200]}. Correct it, or delete the row."
            )
