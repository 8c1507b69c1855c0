"""Speech, marks and subtitles as bytes that are made a little at a time, as they are asked for.

Each step of these generators is short, and yields what it has finished: often nothing. So a caller
can share its time among many, or stop one. A fault in the text is raised before any bytes come.
"""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Literal

from avtts.export.companions import Companions
from avtts.media.formats import FORMATS
from avtts.sink.encoding import tracks_of
from avtts.sink.streams import encoded_bytes, finished
from avtts.speak.settings import Settings
from avtts.speak.voice import Voice
from avtts_frontend import TextError

Pieces = Generator[bytes, None, None]
SpeechFormat = Literal[
    "mp4", "webm", "mov", "wav", "flac", "mp3", "m4a", "ogg", "opus", "aac", "pcm"
]

MAX_PAUSES = 3600
"""Seconds of SSML breaks in a text. Without a limit, a few of its lines could last for days."""


def speech_bytes(
    voice: Voice, text: str, settings: Settings, format: SpeechFormat, stream: bool = True
) -> Pieces:
    """The speech in a format. Unless it is to `stream`, it comes as a finished file would."""
    settings.scene.check(FORMATS[format])
    scene = voice.scene(settings) if FORMATS[format].picture_codec else None
    yield from _checked(voice, text, settings)
    tracks = tracks_of(voice.passages(text, settings), voice.media.sample_rate, scene)
    yield from encoded_bytes(tracks, FORMATS[format], stream)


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
    yield from finished(write)


def _checked(voice: Voice, text: str, settings: Settings) -> Iterator[bytes]:
    paused = 0.0
    for sentence in voice.sentences(text, settings):
        paused += sentence.pause_before + sum(phrase.pause or 0 for phrase in sentence.phrases)
        if paused > MAX_PAUSES:
            message = f"The breaks add up to over {MAX_PAUSES} seconds. Send the text in parts."
            raise TextError(message, sentence.span)
        yield b""
