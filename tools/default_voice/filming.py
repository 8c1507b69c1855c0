"""Write the corpus: a clip of each take, with its words beside it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from scipy.io import wavfile

from avtts.files import whole_file
from tools.default_voice.background import FRAMES, background_frames
from tools.default_voice.face import Face
from tools.default_voice.portrait import SIZE, Portrait
from tools.default_voice.poses import FPS, poses
from tools.default_voice.speaker import RATE
from tools.default_voice.takes import Take

X264 = {"preset": "ultrafast", "qp": "14", "threads": "1"}
"""Nearly lossless and very fast: these files only carry the frames to the build."""


def write_clip(path: Path, frames: Iterable[np.ndarray], pcm: np.ndarray) -> None:
    """Write yuv420p frames and 16-bit samples as an MP4. The sound is lossless."""
    with whole_file(path) as draft, av.open(str(draft), "w", "mp4") as file:
        stream = file.add_stream("libx264", FPS, dict(X264), width=SIZE, height=SIZE)
        context = stream.codec_context
        context.color_range, context.colorspace = ColorRange.MPEG, Colorspace.ITU709
        sound = file.add_stream("flac", RATE, layout="mono", format="s16")
        samples = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
        samples.sample_rate, samples.pts = RATE, 0
        file.mux([*sound.encode(samples), *sound.encode()])
        for number, planes in enumerate(frames):
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def film(take: Take, takes: Path, corpus: Path, portraits: tuple[Path, Path]) -> None:
    """Put a take from the folder `takes` into the corpus, with a face that says it."""
    stem = corpus / take.name
    frames = map(_face(portraits).draw, poses(take.phones, take.bounds))
    write_clip(stem.with_suffix(".mp4"), frames, wavfile.read(take.sound(takes))[1])
    stem.with_suffix(".txt").write_text(take.text + "\n", encoding="utf-8")


def film_background(path: Path, portrait: Path) -> None:
    """Write the loop for `avtts build --background`."""
    silence = np.zeros(FRAMES * RATE // FPS, np.int16)
    write_clip(path, background_frames(Portrait.load(portrait)), silence)


@cache
def _face(portraits: tuple[Path, Path]) -> Face:
    return Face(*map(Portrait.load, portraits))
