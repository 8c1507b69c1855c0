"""Voices built from the data, for the sections that time a build or need one."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np

from avtts.media.decode_sound import read_sound
from tools.benchmark.bench import Bench
from tools.benchmark.processes import Command, Run, run

_CLIP_SECONDS, _SAMPLE_RATE = 3, 48_000
_TO_1080P = "setpts=PTS-STARTPTS,fps=25,scale=1350:1080,pad=1920:1080:284:0,setsar=1"
_AS_A_CAMERA = "-c:v libx264 -preset superfast -crf 21 -g 50"
"""H.264's High profile, with a key frame every two seconds."""


def corpus(bench: Bench, name: str) -> Path:
    """That of "grid", "arctic", a "tenth" of ARCTIC, a "grid-tenth", or a 1080p "take" of GRID."""
    grid, arctic = bench.data / "grid/clips", bench.data / "arctic-slt/clips"
    match name:
        case "tenth":
            return _tenth(arctic / "txt.done.data", "*.flac", bench.work / "tenth-clips")
        case "grid-tenth":
            return _tenth(grid / "transcripts.tsv", "*.mp4", bench.work / "grid-tenth-clips")
        case "take":
            return _take(grid, bench.take_minutes, bench.work / f"take-{bench.take_minutes:g}-min")
    return grid if name == "grid" else arctic


def _tenth(texts: Path, pattern: str, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / texts.name).write_text("\n".join(texts.read_text().splitlines()[::10]))
    for clip in sorted(texts.parent.glob(pattern))[::10]:
        shutil.copyfile(clip, folder / clip.name)
    return folder


def _take(grid: Path, minutes: float, folder: Path) -> Path:
    """Clips from all over GRID, end to end in one video with one text. An earlier run's will do."""
    if (script := folder / "take.txt").exists():
        return folder
    lines = (grid / "transcripts.tsv").read_text().splitlines()
    places = np.linspace(0, len(lines) - 1, round(60 * minutes / _CLIP_SECONDS)).astype(int)
    names, texts = zip(*(lines[place].split("\t") for place in places), strict=True)
    clips = [grid / f"{name}.mp4" for name in names]

    folder.mkdir(exist_ok=True)
    pictures, sound = folder / "pictures.ffconcat", folder / "sound.raw"
    pictures.write_text("".join(f"file '{clip}'\nduration {_CLIP_SECONDS}\n" for clip in clips))
    with sound.open("wb") as file:  # FFmpeg would let the sound drift by each clip's padding.
        for clip in clips:
            samples = read_sound(clip, _SAMPLE_RATE, end=_CLIP_SECONDS)
            np.pad(0.8 * samples, (0, _CLIP_SECONDS * _SAMPLE_RATE - len(samples))).tofile(file)
    run(
        *("ffmpeg", "-v", "error", "-y", "-f", "concat", "-safe", 0, "-i", pictures),
        *("-f", "f32le", "-ar", _SAMPLE_RATE, "-i", sound, "-map", "0:v", "-map", "1:a"),
        *("-vf", _TO_1080P, *_AS_A_CAMERA.split(), "-aac_coder", "fast", folder / "take.mp4"),
    )
    pictures.unlink()
    sound.unlink()
    script.write_text("\n".join(texts))
    return folder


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
