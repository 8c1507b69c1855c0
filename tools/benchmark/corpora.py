"""Voices built from the data, for the sections that time a build or need one."""

import shutil
from functools import cache
from pathlib import Path

from tools.benchmark.bench import Bench
from tools.benchmark.processes import Command, Run, run


def corpus(bench: Bench, name: str) -> Path:
    """That of "grid", "arctic" or a "tenth" of ARCTIC."""
    clips = bench.data / ("grid/clips" if name == "grid" else "arctic-slt/clips")
    if name != "tenth":
        return clips
    (tenth := bench.work / "tenth-clips").mkdir(exist_ok=True)
    lines = (clips / "txt.done.data").read_text().splitlines()
    (tenth / "txt.done.data").write_text("\n".join(lines[::10]))
    for clip in sorted(clips.glob("*.flac"))[::10]:
        shutil.copyfile(clip, tenth / clip.name)
    return tenth


def build_afresh(program: Command, source: Path, voice: Path) -> Run:
    """With nothing left of an earlier build."""
    cache_folder = voice.with_suffix(".cache")
    for folder in (voice, cache_folder):
        shutil.rmtree(folder, ignore_errors=True)
    command = *program, "build", source, "-o", voice
    return run("env", f"AVTTS_CACHE={cache_folder}", *command, watch_memory=True)


@cache
def built(bench: Bench, name: str) -> Run:
    """This checkout's build of a corpus, which is made once in a run of the benchmark."""
    return build_afresh(bench.avtts, corpus(bench, name), bench.work / name)


def voice(bench: Bench, name: str) -> Path:
    """An earlier run's will do."""
    if not (bench.work / name / "manifest.json").exists():
        built(bench, name)
    return bench.work / name
