"""What both analyses do around their models: share out participants, and write the results."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from avtts.errors import AvttsError
from avtts.files import output_folder
from avtts.jobs import Crashed, open_workers
from avtts.lab.perception.attendance import Attendance
from avtts.pages import render_page
from avtts.progress import Progress
from avtts.tables import write_table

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


def results_folder(output: Path, kind: str, source: object) -> AbstractContextManager[Path]:
    """A draft of `output`. Results replace only those of the same experiment and sort of data."""
    simulated = "" if isinstance(source, Path) else " of simulated observers"
    return output_folder(output, kind + simulated, [source])


def write_results(
    folder: Path, results: Results, template: str, values: Mapping[str, object]
) -> None:
    """Write each table as CSV, and the report. A table with no rows becomes an empty file."""
    for name, table in results.tables.items():
        write_table(folder / f"{name}.csv", columns_of(table), table)
    page = render_page(
        template, tables=results.tables, note=results.note, warnings=results.warnings, **values
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _brief(value: object) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:.1f}" if abs(value) >= 100 else f"{value:.4f}"
    return str(value)
