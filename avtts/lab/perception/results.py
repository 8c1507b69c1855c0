"""What both analyses do around their models: share out participants, and hold the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from avtts.errors import AvttsError
from avtts.jobs import Crashed, open_workers
from avtts.lab.perception.attendance import Attendance
from avtts.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

Table = list[dict[str, Any]]
"""Rows by the names of their columns. A row may lack some."""


@dataclass(frozen=True)
class Results:
    """`tables` by the names of their files, and a note on the trials that were used."""

    tables: dict[str, Table]
    note: str
    warnings: tuple[str, ...] = ()
    """Such as who was left out."""

    def summary(self) -> str:
        """The comparison of the models, as aligned text."""
        rows = self.tables["comparison"]
        lines = [columns_of(rows), *([_brief(value) for value in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def columns_of(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table for column in row))


def attendance_table(attendance: Attendance) -> Table:
    return [
        {
            "participant": name,
            "trials": attendance.answered[name],
            "missed": attendance.missed[name],
            "left_out": attendance.left_out.get(name, ""),
        }
        for name in attendance.answered | attendance.missed
    ]


def fit_each(
    fit: Callable[[Item], Result], items: Sequence[Item], jobs: int | None, progress: Progress
) -> list[Result]:
    """Fit every participant, on all cores. The results keep the order of `items`."""

    def numbered(pair: tuple[int, Item]) -> Result:
        return fit(pair[1])

    found = {}
    with open_workers(1 if len(items) == 1 else jobs) as workers:
        for (number, _), result in workers.run(numbered, enumerate(items)):
            if isinstance(result, Crashed):
                raise AvttsError(f"A fit failed: {result.reason}. Try again with --jobs 1.")
            found[number] = result
            progress("Fitting participants", len(found), len(items))
    return [found[number] for number in range(len(items))]


def _brief(value: object) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.1f}" if abs(value) >= 100 else f"{value:.4f}"
    return str(value)
