"""Whether memory stays flat: each long job beside one of a tenth its length."""

from collections.abc import Iterator

from tools.benchmark.bench import Bench
from tools.benchmark.deck import write_deck
from tools.benchmark.processes import Run, run
from tools.benchmark.table import Row, within

SENTENCES_A_MINUTE = 21
SLIDES_A_MINUTE = 3
FLAT = 1.25
_IDLE = """
import sys, avtts
from avtts.speak.streaming import live_pieces
with avtts.Voice.load().session() as live:
    pieces = live_pieces(live)
    while live.time < float(sys.argv[1]):
        next(pieces)
"""
"""The server's own loop, run as fast as it can go."""


def rows(bench: Bench) -> Iterator[Row]:
    def say(minutes: float, ending: str) -> float:
        text = bench.text(round(minutes * SENTENCES_A_MINUTE))
        job = "say", "-f", text, "-o", bench.work / f"long.{ending}"
        return run(*bench.avtts, *job, watch_memory=True).megabytes

    def present(minutes: float, ending: str) -> float:
        count = max(round(minutes * SLIDES_A_MINUTE), 1)
        write_deck(bench.sentences, count, deck := bench.work / "long.md")
        job = "present", deck, "-o", bench.work / f"long.{ending}"
        return run(*bench.avtts, *job, watch_memory=True).megabytes

    minutes = bench.long_minutes
    for job, ending in ((say, "wav"), (say, "mp4"), (present, "mp4")):
        work = f"Memory, `{job.__name__}` of {minutes:g} minutes to {ending.upper()}"
        peaks = job(minutes, ending), job(minutes / 10, ending)
        yield Row(work, *peaks, "MB", "a tenth", at_most=FLAT)
    long, short = (_idling(bench, each) for each in (minutes, minutes / 10))
    work = f"Memory, a session idle for {minutes:g} minutes"
    yield Row(work, long.megabytes, short.megabytes, "MB", "a tenth", at_most=FLAT)
    yield within("That session's CPU", long.cpu / (60 * minutes), 0.2, "cores")


def _idling(bench: Bench, minutes: float) -> Run:
    return run(*bench.python, "-c", _IDLE, 60 * minutes, watch_memory=True)
