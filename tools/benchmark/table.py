"""The benchmark's table, in Markdown, as `docs/research/results.md` holds it."""

import math
from pathlib import Path
from typing import NamedTuple

HEADER = "| Work | avtts | Beside | Ratio | Target |\n|---|---|---|---|---|"
_VERDICTS = {True: "met", False: "**missed**"}


class Row(NamedTuple):
    """Our figure, beside a peer's or a limit in the same unit. The target bounds their ratio."""

    work: str
    ours: float
    theirs: float
    unit: str
    beside: str
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        ours, theirs = (f"{_figure(each)} {self.unit}".strip() for each in (self.ours, self.theirs))
        ratio, target = self.ours / self.theirs, ""
        if self.at_least is not None:
            target = f"≥ {self.at_least:g}, {_VERDICTS[ratio >= self.at_least]}"
        elif self.at_most is not None:
            target = f"≤ {self.at_most:g}, {_VERDICTS[ratio <= self.at_most]}"
        return f"| {self.work} | {ours} | {self.beside}: {theirs} | {_figure(ratio)} | {target} |"


def within(work: str, ours: float, limit: float, unit: str) -> Row:
    return Row(work, ours, limit, unit, "limit", at_most=1)


def record(rows: list[Row], page: Path, first: bool) -> None:
    """Put rows into a page's table, in place of those of the same work. Others stay.

    With `first`, these rows lead the table. Otherwise a new row goes at its end.
    """
    before, _, rest = page.read_text(encoding="utf-8").partition(f"{HEADER}\n")
    table, _, after = rest.partition("\n\n")
    old, new = (_by_work(lines) for lines in (table.splitlines(), [*map(str, rows)]))
    lines = "\n".join(((new if first else {}) | old | new).values())
    page.write_text(f"{before}{HEADER}\n{lines}\n\n{after}", encoding="utf-8")


def _by_work(lines: list[str]) -> dict[str, str]:
    return {line.split("|")[1]: line for line in lines}


def _figure(value: float) -> str:
    """Three significant digits, or every digit before the point. A whole number has no point."""
    places = 2 - math.floor(math.log10(abs(value))) if value and isinstance(value, float) else 0
    return f"{value:,.{max(places, 0)}f}"
