"""Time avtts beside flite, Piper and the bare encoder, and print each figure with its ratio.

    python tools/benchmark.py DATA WORK [--only SECTION ...] [--hours H]

DATA holds `arctic-slt/clips`, `grid/clips` and `text/harvard-sentences.txt`. Voices are built in
WORK, and later runs use them. It needs Linux, Debian's flite, and `pip install piper-tts
huggingface_hub`. Run it on an idle machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import av
import cv2
import numpy as np
import psutil

from avtts import Voice
from avtts.speak.settings import make_settings

AVTTS = [sys.executable, "-m", "avtts"]
SENTENCE = "Hello there, how are you today?"
PORTRAIT = Path(__file__).parent / "default_voice/portrait.png"
SECTIONS = ("build", "sound", "cold", "photo", "video", "stream", "memory", "scale", "commands")


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process, apart from mapped files."""


def run(*command: object, cache: Path | None = None) -> Run:
    """Run a command to its end, in a new process."""
    before, start, peak = os.times(), time.perf_counter(), 0
    environment = os.environ | ({"AVTTS_CACHE": str(cache)} if cache else {})
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment)
    while process.poll() is None:
        with suppress(psutil.Error):
            long = (
                time.perf_counter() - start > 3
            )  # Listing children is slow; only builds have any.
            for member in [process, *(process.children(recursive=True) if long else ())]:
                memory = member.memory_info()
                peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.2 if long else 0.005)
    if process.returncode:
        raise SystemExit(f"Failed: {command}")
    wall, after = time.perf_counter() - start, os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Run(wall, cpu, peak / 1e6)


def best_of(count: int, *command: object) -> Run:
    return Run(*map(min, zip(*(run(*command) for _ in range(count)), strict=True)))


def seconds_of(path: Path) -> float:
    with av.open(path) as file:
        return (file.duration or 0) / av.time_base


def row(work: str, ours: float, other: float, unit: str, beside: str, target: str) -> None:
    figures = f"{ours:.4g} {unit} | {other:.4g} ({beside}) | {ours / other:.2f}"
    print(f"| {work} | {figures} | {target} |", flush=True)


def ssim(first: np.ndarray, second: np.ndarray) -> float:
    """Structural similarity (Wang et al. 2004) of two planes."""
    a, b = first.astype(np.float32), second.astype(np.float32)
    ma, mb, aa, bb, ab = (cv2.GaussianBlur(x, (11, 11), 1.5) for x in (a, b, a * a, b * b, a * b))
    means = (2 * ma * mb + 6.5025) / (ma * ma + mb * mb + 6.5025)
    return float(
        np.mean(means * (2 * (ab - ma * mb) + 58.5225) / (aa + bb - ma**2 - mb**2 + 58.5225))
    )


class Benchmark:
    def __init__(self, data: Path, work: Path, hours: float) -> None:
        self.data, self.work, self.hours = data, work, hours
        self.sentences = (data / "text/harvard-sentences.txt").read_text().splitlines()
        work.mkdir(parents=True, exist_ok=True)

    def text(self, count: int) -> Path:
        lines = (self.sentences[number % len(self.sentences)] for number in range(count))
        (path := self.work / f"{count}.txt").write_text("\n".join(lines))
        return path

    def piper(self, text: Path) -> list[object]:
        from huggingface_hub import hf_hub_download

        name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
        model, _ = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
        return [
            sys.executable,
            "-m",
            "piper",
            "-m",
            model,
            "-i",
            text,
            "-f",
            self.work / "peer.wav",
        ]

    def built(self, name: str) -> tuple[Run, float]:
        """Build "grid", "arctic" or a "tenth" of it, once: that run, and the corpus length."""
        corpus = self.data / ("grid/clips" if name == "grid" else "arctic-slt/clips")
        clips = sorted(corpus.glob("*.mp4" if name == "grid" else "*.flac"))
        record = self.work / f"{name}.json"
        if not record.exists():
            if name == "tenth":
                lines = (corpus / "txt.done.data").read_text().splitlines()[::10]
                (corpus := self.work / "tenth-clips").mkdir(exist_ok=True)
                (corpus / "txt.done.data").write_text("\n".join(lines))
                clips = [Path(shutil.copyfile(clip, corpus / clip.name)) for clip in clips[::10]]
            shutil.rmtree(cache := self.work / f"{name}.cache", ignore_errors=True)
            result = run(*AVTTS, "build", corpus, "-o", self.work / name, cache=cache)
            record.write_text(json.dumps([result, sum(map(seconds_of, clips))]))
        result, seconds = json.loads(record.read_text())
        return Run(*result), seconds

    def build(self) -> None:
        for name, target in (("arctic", 25), ("grid", 10)):
            result, seconds = self.built(name)
            row(f"Build, {name}", seconds, result.wall, "s of corpus", "s taken", f"≥ {target}")

    def sound(self) -> None:
        text, ours, theirs = self.text(100), self.work / "ours.wav", self.work / "peer.wav"
        self.built("arctic")
        flite = ["flite", "-voice", "slt", "-f", text, "-o", theirs]
        for name, voice, peer, command, count, target in (
            ("ARCTIC", ["--voice", self.work / "arctic"], "flite slt", flite, 3, 2.5),
            ("default", [], "Piper", self.piper(text), 1, 6),
        ):
            cpu = best_of(3, *AVTTS, "say", "-f", text, *voice, "-o", ours).cpu
            peer_cpu = best_of(count, *command).cpu
            speeds = seconds_of(ours) / cpu, seconds_of(theirs) / peer_cpu
            row(f"Speech per CPU second, {name} voice", *speeds, "s", peer, f"≥ {target}")

    def cold(self) -> None:
        (text := self.work / "one.txt").write_text(SENTENCE)
        piper = best_of(3, *self.piper(text)).wall
        for format, target in (("wav", 0.4), ("mp4", 0.7)):
            ours = best_of(5, *AVTTS, "say", SENTENCE, "-o", self.work / f"ours.{format}").wall
            row(f"One sentence to {format.upper()}", ours, piper, "s", "Piper", f"≤ {target}")

    def photo(self) -> None:
        """Nothing is kept of a photo between processes, so it is new to each."""
        phone = self.work / "phone.jpg"
        large = cv2.resize(cv2.imread(str(PORTRAIT)), (2000, 2000))
        cv2.imwrite(str(phone), np.pad(large, ((500, 1532), (512, 512), (0, 0)), "edge"))
        for name, photo in (("1024x1024", PORTRAIT), ("12 megapixels", phone)):
            command = *AVTTS, "say", SENTENCE, "--face", photo, "-o", self.work / "ours.mp4"
            wall = best_of(5, *command).wall
            row(f"One sentence from a new photo, {name}", wall, 1.5, "s", "limit", "≤ 1")
        cv2.imwrite(str(small := self.work / "small.png"), cv2.resize(large, (512, 512)))
        voice = Voice.load()
        scene, speech = voice.scene(make_settings(face=small)), voice.say(self.text(10).read_text())
        start = time.process_time()
        count = sum(1 for each in speech.passages for _ in scene.frames(each.timeline))
        speed = count / (time.process_time() - start)
        row("Drawing a photo, 512x512", speed, 25, "frames a CPU second", "real time", "≥ 8")

    def video(self) -> None:
        text, path, voice = self.text(40), self.work / "ours.mp4", Voice.load()
        whole = best_of(2, *AVTTS, "say", "-f", text, "-o", path).wall
        scene, speech = voice.scene(make_settings()), voice.say(text.read_text())
        frames = [frame for each in speech.passages for frame in scene.frames(each.timeline)]
        bare = min(self._bare_encoder(frames) for _ in range(2))
        start = time.perf_counter()
        Voice.load().write(text.read_text(), path)
        warm = time.perf_counter() - start
        row("MP4, the whole command", speech.duration, whole, "s of video", "s taken", "≥ 15")
        row("MP4, text to file in Python", warm, bare, "s", "x264 alone", "≤ 1.5")
        with av.open(path) as file:
            pairs = islice(zip(frames, file.decode(video=0), strict=True), 0, None, 7)
            quality = np.mean([ssim(a[:512], b.to_ndarray()[:512]) for a, b in pairs])
        row("MP4, SSIM of luma", float(quality), 0.98, "", "target", "≥ 1")
        rate = path.stat().st_size * 8 / 1000 / speech.duration
        row("MP4, bit rate with sound", rate, 600, "kbit/s", "limit", "≤ 1")

    def _bare_encoder(self, frames: list[np.ndarray]) -> float:
        start = time.perf_counter()
        with av.open(self.work / "peer.mp4", "w") as file:
            stream = file.add_stream("libx264", 25, {"preset": "veryfast", "crf": "18"})
            stream.width = stream.height = 512
            stream.codec_context.thread_type = "FRAME"
            for frame in frames:
                file.mux(stream.encode(av.VideoFrame.from_numpy_buffer(frame, "yuv420p")))
            file.mux(stream.encode())
        return time.perf_counter() - start

    def stream(self) -> None:
        voice = Voice.load()
        voice.say(SENTENCE)
        book = self.text(20_000).read_text()

        def waits(text: str) -> Iterator[float]:
            for _ in range(7):
                start = time.perf_counter()
                next(voice.stream(text))
                yield 1000 * (time.perf_counter() - start)

        endless = book.replace(".", "").replace("\n", " ").lower()
        for name, text in (("a sentence", SENTENCE), ("a book", book), ("no punctuation", endless)):
            row(f"First chunk, {name}", median(waits(text)), 50, "ms", "limit", "≤ 1")

    def memory(self) -> None:
        for format, limit in (("wav", 150), ("mp4", 300)):
            for count in (1, round(self.hours * 3600 / 2.9)):
                path = self.work / f"long.{format}"
                peak = run(*AVTTS, "say", "-f", self.text(count), "-o", path).megabytes
                name = f"Memory, {format.upper()} of {seconds_of(path):.0f} s"
                row(name, peak, limit, "MB", "limit", "≤ 1")

    def scale(self) -> None:
        def sentence_time(name: str) -> float:
            voice = Voice.load(self.work / name)
            start = time.process_time()
            voice.say(" ".join(self.sentences[:200]), approximate=True)
            return (time.process_time() - start) * 1000 / 200

        (large, _), (small, _) = self.built("arctic"), self.built("tenth")
        times = sentence_time("arctic"), sentence_time("tenth")
        row("Ten times the voice: a sentence", *times, "ms", "a tenth", "≤ 2")
        row("Ten times the voice: build", large.wall, small.wall, "s", "a tenth", "≤ 10")
        row(
            "Ten times the voice: memory", large.megabytes, small.megabytes, "MB", "a tenth", "flat"
        )

    def commands(self) -> None:
        python = best_of(3, sys.executable, "-c", "import numpy").wall
        self.built("tenth")
        script = f"import avtts; avtts.Voice.load().say({SENTENCE!r})"
        for name, command in {
            "--help": [*AVTTS, "--help"],
            "phonemes": [*AVTTS, "phonemes", SENTENCE],
            "prompts": [*AVTTS, "prompts", "--minutes", 20],
            "inspect": [*AVTTS, "inspect"],
            "check, GRID": [*AVTTS, "check", self.data / "grid/clips"],
            "reindex, 6 minutes": [*AVTTS, "reindex", self.work / "tenth"],
            "dub, one sentence": [
                *AVTTS,
                "dub",
                self._spoken(),
                SENTENCE,
                "-o",
                self.work / "d.mp4",
            ],
            "Python, one sentence": [sys.executable, "-c", script],
        }.items():
            row(f"`{name}`", best_of(2, *command).wall, python, "s", "importing numpy", "")

    def _spoken(self) -> Path:
        run("flite", "-voice", "slt", "-t", SENTENCE, "-o", path := self.work / "flite.wav")
        return path


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--hours", type=float, default=2, help="the length of the long speech")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.data, arguments.work, arguments.hours)
    print("| Work | avtts | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for section in arguments.only:
        getattr(benchmark, section)()


if __name__ == "__main__":
    main()
