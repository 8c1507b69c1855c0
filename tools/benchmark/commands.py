"""The small commands, each in a new process."""

import sys
from collections.abc import Iterator

from tools.benchmark import corpora
from tools.benchmark.bench import SENTENCE, Bench
from tools.benchmark.processes import best_of
from tools.benchmark.table import Row


def rows(bench: Bench) -> Iterator[Row]:
    script = f"import avtts; avtts.Voice.load().say({SENTENCE!r})"
    avtts = bench.avtts
    for name, command in {
        "`--help`": (*avtts, "--help"),
        "`phonemes`": (*avtts, "phonemes", SENTENCE),
        "`prompts`": (*avtts, "prompts", "--minutes", 20),
        "`inspect`": (*avtts, "inspect"),
        "`check`, GRID": (*avtts, "check", corpora.corpus(bench, "grid")),
        "`reindex`, 6 minutes": (*avtts, "reindex", corpora.voice(bench, "tenth")),
        "Python, one sentence": (*bench.python, "-c", script),
    }.items():
        ours, numpy = best_of(2, command, (sys.executable, "-c", "import numpy"))
        yield Row(name, ours.wall, numpy.wall, "s", "importing NumPy")
