"""The one loop that encodes sound and frames, for files and for streams."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from avtts.media.formats import Audio, Format, Screen
from avtts.media.pcm import SYNTHETIC, WavEncoder
from avtts.render.passage import Passage
from avtts.scene.composition import Canvas, Frame, drawn
from avtts.scene.scene import Scene

if TYPE_CHECKING:  # WAV starts sooner without PyAV.
    from avtts.media.encode import Encoder
    from avtts.media.soundtrack import Soundtrack

_FRAMES_AT_ONCE, _RUNS_AHEAD = 8, 4
"""That one thread draws, and the runs of them that are begun before they are wanted. More would
leave the processor's cache before they were encoded."""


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
    """Encode as fast as can be: other threads draw frames while this one encodes earlier ones."""
    if not tracks.screen:
        deque(encode(tracks, path, format), maxlen=0)
        return
    from avtts.sink.ahead import map_ahead  # Sound alone starts sooner without threads.

    samples = round(_FRAMES_AT_ONCE * (tracks.sample_rate or 0) / tracks.screen.fps)
    runs = (run for chunk in tracks.chunks for run in _runs(chunk, samples))
    with closing(map_ahead(_drawn, runs, _RUNS_AHEAD)) as chunks:
        deque(encode(tracks._replace(chunks=chunks), path, format), maxlen=0)


def _drawn(chunk: Chunk) -> Chunk:
    return chunk._replace(frames=list(map(drawn, chunk.frames)))


def _runs(chunk: Chunk, samples: int) -> Iterator[Chunk]:
    """A chunk in runs of a few frames, each with so many samples. The last has all that is left."""
    frames, start, chapter = iter(chunk.frames), 0, chunk.chapter
    while len(run := list(islice(frames, _FRAMES_AT_ONCE))) == _FRAMES_AT_ONCE:
        yield Chunk(chunk.sound[start : start + samples], run, chapter)
        start, chapter = start + samples, None
    yield Chunk(chunk.sound[start:], run, chapter)
