"""Time `avtts present` beside release 0.1.0 followed by an FFmpeg overlay, and compare the videos.

    python -m tools.benchmark_deck DATA WORK RELEASE [--slides N] [--minutes M]

DATA holds `text/harvard-sentences.txt`, and RELEASE is a checkout of 0.1.0. It needs Linux and
FFmpeg. Both sides get the same slides and words, and show the face at the same size and place.
"""

import argparse
import json
import os
import sys
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from avtts.deck.reading import read_deck
from avtts.deck.records import Easel
from avtts.media.colour import to_yuv
from avtts.scene.layout import CORNER
from tools.benchmark import AVTTS, Run, row, run, seconds_of

SENTENCES = 6
"""On each slide, and in its notes."""
FACE = 2 * round(1080 * CORNER / 2)


def write_deck(sentences: list[str], count: int, path: Path) -> list[str]:
    """Marp Markdown. Returns the notes of each slide."""
    lines = cycle(sentences)
    slides = [list(islice(lines, SENTENCES)) for _ in range(count)]
    pages = (
        f"## Part {number}\n\n- " + "\n- ".join(slide) + f"\n\n<!-- {' '.join(slide)} -->"
        for number, slide in enumerate(slides, 1)
    )
    path.write_text("\n\n---\n\n".join(pages))
    return [" ".join(slide) for slide in slides]


def by_hand(release: Path, notes: list[str], slides: Path, video: Path) -> Run:
    """FFmpeg decodes each slide once, which is its quickest way."""
    (text := video.with_suffix(".txt")).write_text("\n\n".join(notes))
    face, folders = video.with_name("face.mp4"), (release, release / "frontend", release / "voices")
    path = f"PYTHONPATH={os.pathsep.join(map(str, folders))}"
    said = run("env", path, sys.executable, "-P", "-m", "avtts", "say", "-f", text, "-o", face)
    graph = (
        "[0:v]scale=out_color_matrix=bt709,format=yuv420p,fps=25[slides];"
        f"[1:v]scale={FACE}:{FACE}[face];[slides][face]overlay=W-w:H-h:shortest=1"
    )
    laid = run(
        *("ffmpeg", "-v", "error", "-y", "-framerate", len(notes) / seconds_of(face)),
        *("-i", slides / "%d.png", "-i", face, "-filter_complex", graph),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", 20, "-c:a", "copy", video),
    )
    return Run(said.wall + laid.wall, said.cpu + laid.cpu, max(said.megabytes, laid.megabytes))


def text_psnr(video: Path, slides: Path) -> float:
    """Of the luma left of the face, each second, against the slide that it is nearest to."""
    clear = np.s_[:1080, : 1920 - FACE - 16]
    sources = [to_yuv(np.asarray(Image.open(p)))[clear] for p in slides.glob("*.png")]
    with av.open(video) as file:
        shown = (frame.to_ndarray()[clear] for frame in islice(file.decode(video=0), 0, None, 25))
        return float(np.mean([max(cv2.PSNR(luma, each) for each in sources) for luma in shown]))


def picture_rate(video: Path) -> float:
    with av.open(video) as file:
        return (file.streams.video[0].bit_rate or 0) / 1000


def compare(sentences: list[str], work: Path, release: Path, count: int) -> None:
    (slides := work / f"slides-{count}").mkdir(parents=True, exist_ok=True)
    notes = write_deck(sentences, count, deck := work / "deck.md")
    read_deck(deck, None, Easel(slides, (1920, 1080), FACE))
    videos = ours, theirs = work / "present.mp4", work / "overlay.mp4"
    runs = run(*AVTTS, "present", deck, "-o", ours), by_hand(release, notes, slides, theirs)
    peer, lengths = "say, then FFmpeg", list(map(seconds_of, videos))
    for clock, unit in (("cpu", "CPU second"), ("wall", "second")):
        speeds = (length / getattr(each, clock) for length, each in zip(lengths, runs, strict=True))
        row(f"Deck at 1080p, video per {unit}", *speeds, "s", peer, "≥ 2")
    row("Deck, PSNR of the slides", *(text_psnr(v, slides) for v in videos), "dB", peer, "≥ 1")
    row("Deck, bit rate of the picture", *map(picture_rate, videos), "kbit/s", peer, "≤ 1.5")


def memory(sentences: list[str], work: Path, minutes: float) -> None:
    peaks = []
    for count in (round(minutes * 3), 3):
        write_deck(sentences, count, deck := work / "long.md")
        outputs = "-o", work / "long.mp4", "--marks", (marks := work / "long.json")
        peak = run(*AVTTS, "present", deck, *outputs).megabytes
        peaks.append((peak, json.loads(marks.read_text())["duration"] / 60))
    (long, length), (short, brief) = peaks
    row(f"Deck, memory for {length:.0f} minutes", long, short, "MB", f"{brief:.0f} minute", "flat")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("data", "work", "release"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--slides", type=int, default=8, help="of the deck that is compared")
    parser.add_argument("--minutes", type=float, default=60, help="of the long deck; 0 for none")
    arguments = parser.parse_args()
    sentences = (arguments.data / "text/harvard-sentences.txt").read_text().splitlines()
    print("| Work | avtts | Beside | Ratio | Target |\n|---|---|---|---|---|")
    compare(sentences, arguments.work, arguments.release.resolve(), arguments.slides)
    if arguments.minutes:
        memory(sentences, arguments.work, arguments.minutes)


if __name__ == "__main__":
    main()
