"""The text front end, in CPU time."""

import subprocess
import time
from collections.abc import Iterator
from statistics import median

from avtts_frontend import read
from tools.benchmark.bench import Bench
from tools.benchmark.table import Row, within

_NEW_PROCESS = """
import sys, time
start = time.process_time()
from avtts_frontend import read
list(read(sys.argv[1]))
print(time.process_time() - start)
"""
_FIRST_TEXTS = {
    "plain words": "The wind blew, and she read the paper.",
    "numbers": "Dr. Lee paid $45 on May 5, 2021.",
}
_AWKWARD = [*"word |1|1,|a.|*a|[|(1)|A |é|😀|\n|- a\n|$1-".split("|"), "x" * 50]  # noqa: SIM905


def rows(bench: Bench) -> Iterator[Row]:
    for name, first in _FIRST_TEXTS.items():
        command = [*map(str, bench.python), "-c", _NEW_PROCESS, first]
        seconds = median(float(subprocess.check_output(command)) for _ in range(5))
        yield within(f"Loading the front end, and a sentence with {name}", seconds, 0.3, "s")

    text = " ".join(bench.sentences)
    words = len(text.split())
    new, known = (words / _seconds(text) for _ in range(2))
    yield Row("Words read a CPU second, when new", new, known, "", "when read again")

    book, start = text * (10_000_000 // len(text)), time.process_time()
    next(read(book))
    yield within("First sentence of 10 MB", 1000 * (time.process_time() - start), 50, "ms")

    pairs = ([_seconds(unit * (n // len(unit))) for n in (50_000, 5_000)] for unit in _AWKWARD)
    work = "The slowest 50,000 characters that repeat"
    yield Row(work, *max(pairs), "s", "a tenth of them", at_most=15)


def _seconds(text: str) -> float:
    start = time.process_time()
    list(read(text))
    return time.process_time() - start
