"""Time avtts beside a checkout of release 0.1.0, and beside flite, each with its default voice.

    python -m tools.benchmark_release DATA WORK RELEASE

Both run in this environment, which must also have what the release needs. Use an idle machine.
"""

import argparse
import os
from pathlib import Path

from tools.benchmark import AVTTS, SENTENCE, Benchmark, best_of, row, run, seconds_of


def compare(benchmark: Benchmark, release: Path) -> None:
    folders = os.pathsep.join(str(release / name) for name in ("", "frontend", "voices"))
    earlier = "env", "-C", release, f"PYTHONPATH={folders}", *AVTTS
    work, text = benchmark.work, benchmark.text(20)
    for name in ("wav", "mp4"):
        job = "say", SENTENCE, "-o", work / f"one.{name}"
        times = (best_of(5, *program, *job).wall for program in (AVTTS, earlier))
        row(f"One sentence, new process, to {name.upper()}", *times, "s", "0.1.0", "≤ 1")

    run(*AVTTS, "say", "-f", text, "-o", sound := work / "long.wav")
    for name, job, target in (("MP4", ["say"], "≥ 1"), ("dub", ["dub", sound], "≥ 2")):
        speeds = []
        for program in (AVTTS, earlier):
            wall = best_of(2, *program, *job, "-f", text, "-o", video := work / "long.mp4").wall
            speeds.append(seconds_of(video) / wall)
        row(f"{name} at 512x512", *speeds, "times real time", "0.1.0", target)

    text = benchmark.text(100)
    flite = best_of(3, "flite", "-voice", "slt", "-f", text, "-o", sound).cpu
    peer = seconds_of(sound) / flite
    for voice in ("default", "man"):
        cpu = best_of(3, *AVTTS, "say", "-f", text, "--voice", voice, "-o", sound).cpu
        name = f"Speech per CPU second, {voice}"
        row(name, seconds_of(sound) / cpu, peer, "s", "flite slt", "≥ 2.5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "release"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    arguments = parser.parse_args()
    compare(Benchmark(arguments.data, arguments.work, hours=0), arguments.release)


if __name__ == "__main__":
    main()
