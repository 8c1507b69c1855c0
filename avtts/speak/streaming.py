"""Speech, marks and subtitles as bytes that are made a little at a time, as they are asked for.

Each step of these generators is short, and yields what it has finished: often nothing. So a caller
can share its time among many, or stop one. A fault in the text is raised before any bytes come.
"""

import io
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from avtts.export.companions import Companions
from avtts.media.formats import FORMATS
from avtts.sink.encoding import encode, tracks_of
from avtts.speak.settings import Settings
from avtts.speak.voice import Voice
from avtts_frontend import TextError

Pieces = Generator[bytes, None, None]
SpeechFormat = Literal["mp4", "webm", "wav", "flac", "mp3", "opus", "aac", "pcm"]

MAX_PAUSES = 3600
"""Seconds of SSML breaks in a text. Without a limit, a few of its lines could last for days."""
_NEVER_STREAMED = ("wav", "flac")
"""Their headers give their length, and many readers rely on it."""
_PIECE = 1 << 18


def speech_bytes(
    voice: Voice, text: str, settings: Settings, format: SpeechFormat, stream: bool = True
) -> Pieces:
    """The speech in a format. Unless it is to `stream`, it comes as a finished file would."""
    scene = voice.scene(settings) if FORMATS[format].picture_codec else None
    yield from _checked(voice, text, settings)
    tracks = tracks_of(voice.passages(text, settings), voice.media.sample_rate, scene)
    if stream and format not in _NEVER_STREAMED:
        pipe, live = _Pipe(), "fragmented-mp4" if format == "mp4" else format
        for _ in encode(tracks, pipe, FORMATS[live]):
            yield pipe.take()
        yield pipe.take()
    else:
        yield from _finished(lambda path: encode(tracks, path, FORMATS[format]))


def timing_bytes(
    voice: Voice, text: str, settings: Settings, format: Literal["json", "srt", "vtt"]
) -> Pieces:
    """The marks file of the speech, or its subtitles in UTF-8."""

    def write(path: Path) -> Iterator[object]:
        marks, subtitles = (path, None) if format == "json" else (None, path)
        with Companions(
            text, voice.frame_rate(settings), marks, subtitles, vtt=format == "vtt"
        ) as companions:
            yield from (companions.note(each.timeline) for each in voice.passages(text, settings))

    yield from _checked(voice, text, settings)
    yield from _finished(write)


def _checked(voice: Voice, text: str, settings: Settings) -> Iterator[bytes]:
    paused = 0.0
    for sentence in voice.sentences(text, settings):
        paused += sentence.pause_before + sum(phrase.pause or 0 for phrase in sentence.phrases)
        if paused > MAX_PAUSES:
            message = f"The breaks add up to over {MAX_PAUSES} seconds. Send the text in parts."
            raise TextError(message, sentence.span)
        yield b""


def _finished(write: Callable[[Path], Iterator[object]]) -> Iterator[bytes]:
    """Nothing for each step of writing a file, and then its content."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "speech")
        yield from (b"" for _ in write(path))
        with path.open("rb") as file:
            while piece := file.read(_PIECE):
                yield piece


class _Pipe(io.BytesIO):
    """A file in which an encoder cannot go back, so what it has written can be taken away."""

    def seekable(self) -> bool:
        return False

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
