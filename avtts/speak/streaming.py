"""Speech, marks and subtitles as bytes that are made a little at a time, as they are asked for.

Each step of these generators is short, and yields what it has finished: often nothing. So a caller
can share its time among many, or stop one. A fault in the text is raised before any bytes come.
"""

import io
from collections.abc import Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

from avtts.errors import AvttsError
from avtts.export.marks import MarksWriter
from avtts.export.records import TimedWord
from avtts.export.subtitles import subtitles
from avtts.media.encode import FORMATS
from avtts.speak.output import open_encoder, with_offsets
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
    if FORMATS[format].picture_codec and not voice.media.pictures:
        raise AvttsError("This voice has no face. Ask for a format of sound, such as wav or mp3.")
    yield from _checked(voice, text, settings)
    if stream and format not in _NEVER_STREAMED:
        pipe, live = _Pipe(), "fragmented-mp4" if format == "mp4" else format
        for _ in _encoded(voice, text, settings, pipe, live):
            yield pipe.take()
        yield pipe.take()
        return
    with TemporaryDirectory() as folder:
        path = Path(folder, "speech")
        yield from (b"" for _ in _encoded(voice, text, settings, path, format))
        yield from _content(path)


def marks_bytes(voice: Voice, text: str, settings: Settings) -> Pieces:
    """The marks file of the speech."""
    yield from _checked(voice, text, settings)
    pictures = voice.media.pictures
    with TemporaryDirectory() as folder:
        with MarksWriter(path := Path(folder, "marks"), pictures.fps if pictures else None) as out:
            for part, at in with_offsets(voice.passages(text, settings)):
                out.add(at + part.duration, *part.timings(at))
                yield b""
        yield from _content(path)


def subtitle_bytes(
    voice: Voice, text: str, settings: Settings, format: Literal["srt", "vtt"]
) -> Pieces:
    """The subtitles of the speech, in UTF-8."""
    yield from _checked(voice, text, settings)
    words: list[TimedWord] = []
    for passage, offset in with_offsets(voice.passages(text, settings)):
        words += passage.words(offset)
        yield b""
    yield "".join(subtitles(text, words, format)).encode()


def _checked(voice: Voice, text: str, settings: Settings) -> Iterator[bytes]:
    paused = 0.0
    for sentence in voice.sentences(text, settings):
        paused += sentence.pause_before + sum(phrase.pause or 0 for phrase in sentence.phrases)
        if paused > MAX_PAUSES:
            message = f"The breaks add up to over {MAX_PAUSES} seconds. Send the text in parts."
            raise TextError(message, sentence.span)
        yield b""


def _encoded(
    voice: Voice, text: str, settings: Settings, target: Path | BinaryIO, format: str
) -> Iterator[None]:
    encoder, painter = open_encoder(voice.media, target, format)
    with encoder:
        for passage in voice.passages(text, settings):
            frames = painter.frames(passage) if painter else ()
            yield from encoder.steps(passage.sound.samples, frames)


def _content(path: Path) -> Iterator[bytes]:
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
