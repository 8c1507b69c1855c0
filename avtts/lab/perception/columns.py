"""What the two kinds of trial file share: reading a column, and checks on its levels."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from avtts.tables import Row

Label = TypeVar("Label", bound=Hashable)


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
