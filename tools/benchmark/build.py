"""Building a voice."""

from collections.abc import Iterator

from tools.benchmark.bench import RELEASE, Bench
from tools.benchmark.corpora import build_afresh, built, corpus
from tools.benchmark.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    theirs = build_afresh(bench.released, corpus(bench, "grid"), bench.work / "released-grid")
    yield Row("Building GRID", built(bench, "grid").wall, theirs.wall, "s", RELEASE, at_most=0.67)
    peaks = (built(bench, name).megabytes for name in ("arctic", "tenth"))
    yield Row("A build's memory, ARCTIC", *peaks, "MB", "a tenth of it", at_most=1.25)
