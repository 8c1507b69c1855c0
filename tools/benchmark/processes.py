"""Timing commands in processes of their own."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
import psutil

Command = Sequence[object]


class Run(NamedTuple):
    wall: float
    cpu: float
    """Seconds, with those of the processes that it waited for."""
    megabytes: float
    """The peak of its largest process, apart from mapped files; 0 unless it was asked for."""


def run(*command: object, watch_memory: bool = False) -> Run:
    """Run a command to its end. Watching its memory blurs the wall time by up to 0.1 s."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG if watch_memory else 0))[0]:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            for member in (parent, *parent.children(recursive=True)):
                memory = member.memory_info()
                peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.1)
    wall, (_, status, usage) = time.perf_counter() - start, ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return Run(wall, usage.ru_utime + usage.ru_stime, peak / 1e6)


def best_of(count: int, *commands: Command) -> list[Run]:
    """The least of each command's figures. They take turns, so a busy spell falls on all alike."""
    rounds = [[run(*command) for command in commands] for _ in range(count)]
    return [Run(*map(min, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def seconds_of(path: Path) -> float:
    with av.open(path) as file:
        return (file.duration or 0) / av.time_base
