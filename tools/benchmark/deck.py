"""`present`, beside the release's `say` followed by an FFmpeg overlay.

Both sides get the same slides and words, and show the face at the same size and place.
"""

from collections.abc import Iterator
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
from tools.benchmark.bench import RELEASE, Bench
from tools.benchmark.processes import Run, run, seconds_of
from tools.benchmark.table import Row

SLIDES = 4
SENTENCES = 6
"""On each slide, and in its notes."""
FACE = 2 * round(1080 * CORNER / 2)


def rows(bench: Bench) -> Iterator[Row]:
    (slides := bench.work / "slides").mkdir(exist_ok=True)
    notes = write_deck(bench.sentences, SLIDES, deck := bench.work / "deck.md")
    read_deck(deck, None, Easel(slides, (1920, 1080), FACE))
    videos = ours, theirs = bench.work / "present.mp4", bench.work / "overlay.mp4"
    runs = run(*bench.avtts, "present", deck, "-o", ours), by_hand(bench, notes, slides, theirs)
    peer, lengths = f"{RELEASE} and FFmpeg", list(map(seconds_of, videos))
    for clock, unit in (("wall", "second"), ("cpu", "CPU second")):
        speeds = (length / getattr(each, clock) for length, each in zip(lengths, runs, strict=True))
        yield Row(f"`present` at 1080p, video a {unit}", *speeds, "s", peer, at_least=2)
    sharpness = (text_psnr(video, slides) for video in videos)
    yield Row("Its slides' PSNR", *sharpness, "dB", peer, at_least=1)
    yield Row("Its picture's bit rate", *map(picture_rate, videos), "kbit/s", peer, at_most=1.5)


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


def by_hand(bench: Bench, notes: list[str], slides: Path, video: Path) -> Run:
    """FFmpeg decodes each slide once, which is its quickest way."""
    (text := video.with_suffix(".txt")).write_text("\n\n".join(notes))
    said = run(*bench.released, "say", "-f", text, "-o", face := video.with_name("face.mp4"))
    graph = (
        "[0:v]scale=out_color_matrix=bt709,format=yuv420p,fps=25[slides];"
        f"[1:v]scale={FACE}:{FACE}[face];[slides][face]overlay=W-w:H-h:shortest=1"
    )
    laid = run(
        *("ffmpeg", "-v", "error", "-y", "-framerate", len(notes) / seconds_of(face)),
        *("-i", slides / "%d.png", "-i", face, "-filter_complex", graph),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", 20, "-c:a", "copy", video),
    )
    return Run(said.wall + laid.wall, said.cpu + laid.cpu, 0)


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
