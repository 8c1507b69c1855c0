"""The one loop that encodes sound and frames, for files and for streams."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from avtts.media.formats import Audio, Format, Screen
from avtts.media.pcm import SYNTHETIC, WavEncoder
from avtts.render.passage import Passage
from avtts.scene.composition import Canvas, Frame
from avtts.scene.scene import Scene

if TYPE_CHECKING:  # WAV starts sooner without PyAV.
    from concurrent.futures import Executor, Future

    from avtts.media.encode import Encoder
    from avtts.media.soundtrack import Soundtrack

_THREADS = 2
"""That draw. More would only wait for Python's lock."""
_FRAMES_AT_ONCE = 8
"""Drawing and encoding each run faster while the other leaves the processor's cache alone."""
_PIXELS_AHEAD, _BATCHES_AHEAD = 1 << 24, (2, 8)
"""That a thread draws before they are wanted, within these limits."""


class Chunk(NamedTuple):
    """Sound, and the frames of the same stretch of time."""

    sound: Audio = np.zeros(0, np.float32)
    frames: Iterable[Frame] = ()
    chapter: str | None = None
    """The title of one that starts here."""


class Tracks(NamedTuple):
    """What is to be encoded. A track that is None is left out."""

    chunks: Iterable[Chunk]
    sample_rate: int | None
    screen: Screen | None
    soundtrack: "Soundtrack | None" = None
    """A sound that exists already, in place of that of the chunks."""
    comment: str = SYNTHETIC


def tracks_of(passages: Iterable[Passage], sample_rate: int, scene: Scene | None) -> Tracks:
    chunks = (Chunk(p.sound, scene.compositions(p.timeline) if scene else ()) for p in passages)
    return tracks_in(chunks, sample_rate, scene)


def tracks_in(chunks: Iterable[Chunk], sample_rate: int, scene: Scene | None) -> Tracks:
    if scene is None:
        return Tracks(chunks, sample_rate, None)
    return Tracks(chunks, None if scene.mute else sample_rate, scene.screen)


def encode(tracks: Tracks, target: Path | BinaryIO, format: Format) -> Iterator[None]:
    """Encode in short steps: a frame, or a little of sound alone. The last completes `target`."""
    canvas = Canvas()
    with _encoder(tracks, target, format) as encoder:
        for sound, frames, chapter in tracks.chunks:
            if chapter is not None:
                encoder.begin_chapter(chapter)
            yield from encoder.steps(sound, map(canvas.show, frames))


@contextmanager
def _encoder(
    tracks: Tracks, target: Path | BinaryIO, format: Format
) -> Iterator["WavEncoder | Encoder"]:
    if format.container == "wav" and tracks.sample_rate and isinstance(target, Path):
        with target.open("wb") as file, WavEncoder(file, tracks.sample_rate) as wav:
            yield wav
    else:
        from avtts.media.encode import Encoder

        _, sample_rate, screen, sound, comment = tracks
        with Encoder(
            target, format, sample_rate, screen, soundtrack=sound, comment=comment
        ) as encoder:
            yield encoder


def encode_file(tracks: Tracks, path: Path, format: Format) -> None:
    """Encode as fast as can be: drawing is the slowest step, so it has threads of its own."""
    chunks = _drawn_ahead(tracks.chunks, tracks.screen) if tracks.screen else tracks.chunks
    deque(encode(tracks._replace(chunks=chunks), path, format), maxlen=0)


def _drawn_ahead(chunks: Iterable[Chunk], screen: Screen) -> Iterator[Chunk]:
    """The same chunks. Threads take them in turn, and draw each while earlier ones are encoded."""
    from concurrent.futures import ThreadPoolExecutor

    pixels = _FRAMES_AT_ONCE * screen.width * max(screen.height - screen.still_rows, 1)
    batches = int(np.clip(_PIXELS_AHEAD // pixels, *_BATCHES_AHEAD))
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(_THREADS)]
        begun: deque[Chunk] = deque()
        for chunk, thread in zip(chunks, cycle(threads)):
            if len(begun) == _THREADS:
                yield begun.popleft()
            begun.append(chunk._replace(frames=_drawn_by(thread, iter(chunk.frames), batches)))
        yield from begun


def _drawn_by(thread: "Executor", frames: Iterator[Frame], batches: int) -> Iterator[Frame]:
    """The same frames. The thread begins at once, and keeps some batches ahead of their use."""

    def batch() -> "Future[list[Frame]]":
        return thread.submit(list, islice(frames, _FRAMES_AT_ONCE))

    def taken() -> Iterator[Frame]:
        while drawn := ready.popleft().result():
            ready.append(batch())
            yield from drawn

    ready = deque(batch() for _ in range(batches))
    return taken()
