"""The benchmark's table, in Markdown, as `docs/research/results.md` holds it."""

import math
from typing import NamedTuple

HEADER = "| Work | avtts | Beside | Ratio | Target |\n|---|---|---|---|---|"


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
        ours, theirs = (f"{_figure(each)} {self.unit}".strip() for each in self[1:3])
        ratio = self.ours / self.theirs
        return f"| {self.work} | {ours} | {self.beside}: {theirs} | {ratio:.2f} | {self._target} |"

    @property
    def _target(self) -> str:
        ratio = self.ours / self.theirs
        if self.at_least is not None:
            return f"≥ {self.at_least:g}, {'met' if ratio >= self.at_least else '**missed**'}"
        if self.at_most is not None:
            return f"≤ {self.at_most:g}, {'met' if ratio <= self.at_most else '**missed**'}"
        return ""


def within(work: str, ours: float, limit: float, unit: str) -> Row:
    return Row(work, ours, limit, unit, "limit", at_most=1)


def _figure(value: float) -> str:
    """Three significant digits, or every digit before the point."""
    places = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(places, 0)}f}"
