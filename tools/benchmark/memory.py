"""Whether memory stays flat: each long job beside one of a tenth its length."""

import time
from collections.abc import Iterator

import psutil

from avtts import Voice
from avtts.speak.streaming import live_pieces
from tools.benchmark.bench import Bench
from tools.benchmark.deck import write_deck
from tools.benchmark.processes import run
from tools.benchmark.table import Row, within

SENTENCES_A_MINUTE = 21
SLIDES_A_MINUTE = 3
FLAT = 1.25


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
    yield from _idling(minutes)


def _idling(minutes: float) -> Iterator[Row]:
    """The server's own loop, run as fast as it can go."""
    megabytes, began = [], time.process_time()
    with Voice.load().session() as live:
        pieces = live_pieces(live)
        for end in (minutes / 10, minutes):
            while live.time < 60 * end:
                next(pieces)
            megabytes.append(psutil.Process().memory_info().rss / 1e6)
        share = (time.process_time() - began) / live.time
    work = f"Memory, a session idle for {minutes:g} minutes"
    yield Row(work, *megabytes[::-1], "MB", "a tenth", at_most=FLAT)
    yield within("Its CPU", share, 0.2, "cores")
