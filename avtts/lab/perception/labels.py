"""What the two kinds of trial file share: reading labels, and checks on them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from avtts.tables import Row

Label = TypeVar("Label", bound=Hashable)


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
