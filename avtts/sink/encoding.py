"""The one loop that encodes sound and frames, for files and for streams."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.media.formats import Audio, Format, Screen
from avtts.media.pcm import WavEncoder
from avtts.render.passage import Passage
from avtts.scene.scene import Scene

_FRAMES_AHEAD = 16


class Segment(NamedTuple):
    """Sound, and the yuv420p frames of the same stretch of time."""

    sound: Audio = np.zeros(0, np.float32)
    frames: Iterable[NDArray[np.uint8]] = ()


class Tracks(NamedTuple):
    """What is to be encoded. A track that is None is left out."""

    segments: Iterable[Segment]
    sample_rate: int | None
    screen: Screen | None


def tracks_of(passages: Iterable[Passage], sample_rate: int, scene: Scene | None) -> Tracks:
    segments = (Segment(p.sound, scene.frames(p.timeline) if scene else ()) for p in passages)
    return Tracks(segments, sample_rate, scene.screen if scene else None)


def encode(tracks: Tracks, target: Path | BinaryIO, format: Format) -> Iterator[None]:
    """Encode in short steps: a frame, or a little of sound alone. The last completes `target`."""
    with ExitStack() as stack:
        if format.container == "wav" and tracks.sample_rate and isinstance(target, Path):
            file = stack.enter_context(target.open("wb"))
            steps = stack.enter_context(WavEncoder(file, tracks.sample_rate)).steps
        else:
            from avtts.media.encode import Encoder

            encoder = Encoder(target, format, tracks.sample_rate, tracks.screen)
            steps = stack.enter_context(encoder).steps  # type: ignore[assignment]
        for segment in tracks.segments:
            yield from steps(*segment)


def encode_file(tracks: Tracks, path: Path, format: Format) -> None:
    """Encode as fast as can be: drawing is the slowest step, so it has a thread of its own."""
    segments = _drawn_ahead(tracks.segments) if tracks.screen else tracks.segments
    deque(encode(tracks._replace(segments=segments), path, format), maxlen=0)


def _drawn_ahead(segments: Iterable[Segment]) -> Iterator[Segment]:
    """The same segments. A thread begins to draw each while the next is being selected."""
    from concurrent.futures import Future, ThreadPoolExecutor

    def taken(frames: Iterator[NDArray], ready: deque[Future]) -> Iterator[NDArray]:
        while (frame := ready.popleft().result()) is not None:
            ready.append(thread.submit(next, frames, None))
            yield frame

    with ThreadPoolExecutor(1) as thread:
        waiting = Segment()
        for sound, pictures in segments:
            yield waiting
            frames = iter(pictures)
            ready = deque(thread.submit(next, frames, None) for _ in range(_FRAMES_AHEAD))
            waiting = Segment(sound, taken(frames, ready))
        yield waiting
