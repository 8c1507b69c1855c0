"""Time the front end, in CPU seconds: loading, the first sentence, and words a second.

python tools/benchmark_frontend.py TEXT_FILE
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import typer

from avtts_frontend import read, read_text

_FRESH_PROCESS = """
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
_AWKWARD = (
    "word ",
    "1",
    "1,",
    "a.",
    "*a",
    "[",
    "(1)",
    "A ",
    "é",
    "😀",
    "\n",
    "- a\n",
    "$1-",
    "x" * 50,
)


def load_seconds(text: str) -> float:
    """Importing, opening the models and reading `text`: the median of five new processes."""
    command = [sys.executable, "-c", _FRESH_PROCESS, text]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(5))


def timed(text: str) -> tuple[int, float]:
    """The words in a text, and the seconds that it takes to read them."""
    start = time.process_time()
    words = sum(len(phrase.words) for sentence in read(text) for phrase in sentence.phrases)
    return words, time.process_time() - start


def main(file: Path, awkward_size: int = 5000) -> None:
    for name, text in _FIRST_TEXTS.items():
        print(f"Load and read a sentence with {name}: {load_seconds(text):.3f} s")
    text = read_text(file)
    for name in ("First pass", "Warm"):
        words, seconds = timed(text)
        print(f"{name}: {words / seconds:,.0f} words a second ({words:,} words)")
    book = text * (10_000_000 // len(text))
    start = time.process_time()
    next(read(book))
    print(f"First sentence of 10 MB: {1000 * (time.process_time() - start):.1f} ms")
    print(f"Seconds for {awkward_size:,} and {10 * awkward_size:,} characters that repeat:")
    for unit in _AWKWARD:
        small, large = (timed(unit * (n * awkward_size // len(unit)))[1] for n in (1, 10))
        print(f"  {unit[:8]!r:12} {small:.3f} {large:.3f}")


if __name__ == "__main__":
    typer.run(main)
