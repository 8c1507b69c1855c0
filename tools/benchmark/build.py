"""Building a voice."""

from collections.abc import Iterator

from tools.benchmark.bench import RELEASE, Bench
from tools.benchmark.corpora import build_afresh, built, corpus
from tools.benchmark.processes import seconds_of
from tools.benchmark.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    yield _speed(bench, "Building GRID", "grid", at_least=1.5)
    if minutes := bench.take_minutes:
        yield _speed(bench, f"Building a {minutes:g}-minute 1080p take", "take", at_least=2)
    for title, whole, tenth in ("ARCTIC", "arctic", "tenth"), ("GRID", "grid", "grid-tenth"):
        peaks = (built(bench, name).megabytes for name in (whole, tenth))
        yield Row(f"A build's memory, {title}", *peaks, "MB", "a tenth of it", at_most=1.25)


def _speed(bench: Bench, work: str, name: str, at_least: float) -> Row:
    source = corpus(bench, name)
    runs = built(bench, name), build_afresh(bench.released, source, bench.work / f"released-{name}")
    seconds = sum(map(seconds_of, source.glob("*.mp4")))
    return Row(work, *(seconds / run.wall for run in runs), "times real time", RELEASE, at_least)
