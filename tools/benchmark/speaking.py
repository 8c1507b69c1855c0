"""`say`, `dub` and `Voice.stream`."""

import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import av
import cv2
import numpy as np

from avtts import Voice
from avtts.speak.settings import make_settings
from tools.benchmark import corpora
from tools.benchmark.bench import RELEASE, SENTENCE, Bench
from tools.benchmark.processes import best_of, run, seconds_of
from tools.benchmark.table import Row, within


def video(bench: Bench) -> Iterator[Row]:
    text = bench.text(20)
    speeds = _times_real_time(bench, "say", "-f", text)
    yield Row("MP4 at 512x512, video a second", *speeds, "s", f"{RELEASE}, head still", at_least=1)
    path = bench.work / "ours.mp4"
    yield Row("Its SSIM, of luma", _likeness(text, path), 0.98, "", "floor", at_least=1)
    rate = path.stat().st_size * 8 / 1000 / seconds_of(path)
    yield within("Its bit rate, with sound", rate, 600, "kbit/s")


def cold(bench: Bench) -> Iterator[Row]:
    for name in ("wav", "mp4"):
        job = "say", SENTENCE, "-o", bench.work / f"one.{name}"
        ours, theirs = best_of(9, (*bench.avtts, *job), (*bench.released, *job))
        work = f"One sentence, new process, to {name.upper()}"
        yield Row(work, ours.wall, theirs.wall, "s", RELEASE, at_most=1)


def sound(bench: Bench) -> Iterator[Row]:
    text, ours, theirs = bench.text(100), bench.work / "ours.wav", bench.work / "flite.wav"
    flite = "flite", "-voice", "slt", "-f", text, "-o", theirs
    for name in ("default", "man", "ARCTIC"):
        voice = corpora.voice(bench, "arctic") if name == "ARCTIC" else name
        say = *bench.avtts, "say", "-f", text, "--voice", voice, "-o", ours
        said, peer = best_of(3, say, flite)
        speeds = seconds_of(ours) / said.cpu, seconds_of(theirs) / peer.cpu
        yield Row(f"Speech a CPU second, voice {name}", *speeds, "s", "flite slt", at_least=2.5)


def dub(bench: Bench) -> Iterator[Row]:
    text, speech = bench.text(20), bench.work / "speech.wav"
    run(*bench.avtts, "say", "-f", text, "--voice", "man", "-o", speech)
    speeds = _times_real_time(bench, "dub", speech, "-f", text)
    yield Row("`dub` at 512x512, video a second", *speeds, "s", RELEASE, at_least=2)


def stream(bench: Bench) -> Iterator[Row]:
    voice = Voice.load()
    voice.say(SENTENCE)
    book = bench.text(20_000).read_text()

    def wait(text: str) -> float:
        start = time.perf_counter()
        next(voice.stream(text))
        return 1000 * (time.perf_counter() - start)

    endless = book.replace(".", "").replace("\n", " ").lower()
    for name, text in (("a sentence", SENTENCE), ("a book", book), ("no punctuation", endless)):
        waits = (wait(text) for _ in range(7))
        yield within(f"First part of `stream`, {name}", median(waits), 50, "ms")


def piper(bench: Bench) -> Iterator[Row]:
    from huggingface_hub import hf_hub_download

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    model, _ = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
    ours, theirs = bench.work / "ours.wav", bench.work / "piper.wav"
    say = *bench.avtts, "say", "-o", ours, "-f"
    peer = sys.executable, "-m", "piper", "-m", model, "-f", theirs, "-i"
    said, other = best_of(3, (*say, bench.text(1)), (*peer, bench.text(1)))
    yield Row("One sentence to WAV, by Piper too", said.wall, other.wall, "s", "Piper", at_most=0.4)
    said, other = best_of(1, (*say, bench.text(100)), (*peer, bench.text(100)))
    speeds = seconds_of(ours) / said.cpu, seconds_of(theirs) / other.cpu
    yield Row("Speech a CPU second, by Piper too", *speeds, "s", "Piper", at_least=6)


def _times_real_time(bench: Bench, *job: object) -> tuple[float, float]:
    """Of this checkout, which writes `ours.mp4`, and of the release."""
    ours, theirs = bench.work / "ours.mp4", bench.work / "theirs.mp4"
    now, then = best_of(3, (*bench.avtts, *job, "-o", ours), (*bench.released, *job, "-o", theirs))
    return seconds_of(ours) / now.wall, seconds_of(theirs) / then.wall


def _likeness(text: Path, video: Path) -> float:
    """The mean SSIM between the frames that were drawn for a text and those of its file."""
    voice = Voice.load()
    scene, speech = voice.scene(make_settings()), voice.say(text.read_text())
    drawn = (frame for each in speech.passages for frame in scene.frames(each.timeline))
    with av.open(video) as file:
        pairs = islice(zip(drawn, file.decode(video=0), strict=True), 0, None, 25)
        return float(np.mean([_ssim(a[:512], b.to_ndarray()[:512]) for a, b in pairs]))


def _ssim(first: np.ndarray, second: np.ndarray) -> float:
    """Structural similarity (Wang et al. 2004) of two planes."""
    a, b = first.astype(np.float32), second.astype(np.float32)
    ma, mb, aa, bb, ab = (cv2.GaussianBlur(x, (11, 11), 1.5) for x in (a, b, a * a, b * b, a * b))
    means = (2 * ma * mb + 6.5025) / (ma * ma + mb * mb + 6.5025)
    return float(
        np.mean(means * (2 * (ab - ma * mb) + 58.5225) / (aa + bb - ma**2 - mb**2 + 58.5225))
    )
