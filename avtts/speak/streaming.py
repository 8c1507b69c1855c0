"""Speech, marks and subtitles as bytes that are made a little at a time, as they are asked for.

Each step of these generators is short, and yields what it has finished: often nothing. So a caller
can share its time among many, or stop one. A fault in the text is raised before any bytes come.
"""

import json
from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from avtts.export.companions import Companions
from avtts.export.transcript import transcript
from avtts.media.formats import FORMATS, LIVE_MP4
from avtts.scene.scene import Scene
from avtts.sink.encoding import Chunk, tracks_in, tracks_of
from avtts.sink.streams import encoded_bytes, finished
from avtts.speak.moments import Event
from avtts.speak.session import Session
from avtts.speak.settings import Settings
from avtts.speak.voice import Voice
from avtts.store.media import Media
from avtts.timeline import Clock, Timeline
from avtts_frontend import TextError
from avtts_frontend.reading import Notify

Pieces = Generator[bytes, None, None]
SpeechFormat = Literal[
    "mp4", "webm", "mov", "wav", "flac", "mp3", "m4a", "ogg", "opus", "aac", "pcm"
]

MAX_PAUSES = 3600
"""Seconds of SSML breaks in a text. Without a limit, a few of its lines could last for days."""
SILENCE_SECONDS = 0.32
"""What a text gives if all of it is skipped."""
_SOUND_STEP = Fraction(1, 25)


class Bookmark(NamedTuple):
    """Where a passage of a speech begins."""

    passage: int = 0
    frame: int = 0


_START = Bookmark()


def speech_bytes(
    voice: Voice,
    text: str,
    settings: Settings,
    format: SpeechFormat,
    stream: bool = True,
    start: Bookmark = _START,
    notify: Notify | None = None,
) -> Pieces:
    """The speech in a format. Unless it is to `stream`, it comes as a finished file would.

    `notify` has been told all before the first bytes come.
    """
    settings.scene.check(FORMATS[format])
    scene = voice.scene(settings) if FORMATS[format].picture_codec else None
    yield from _checked(voice, text, settings, notify)
    passages = voice.passages(text, settings, first_frame=start.frame, skipped=start.passage)
    tracks = tracks_of(passages, voice.media.sample_rate, scene)
    chunks = _or_silence(iter(tracks.chunks), voice.media, voice.clock(settings), scene)
    yield from encoded_bytes(tracks._replace(chunks=chunks), FORMATS[format], stream)


def _or_silence(
    chunks: Iterator[Chunk], media: Media, clock: Clock, scene: Scene | None
) -> Iterator[Chunk]:
    idle = Timeline.idle(media, clock, round(SILENCE_SECONDS * clock.fps))
    yield next(chunks, None) or Chunk(
        np.zeros(idle.length, np.float32), scene.compositions(idle) if scene else ()
    )
    yield from chunks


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


def transcript_bytes(voice: Voice, text: str, settings: Settings) -> Pieces:
    """Lines of JSON in the order of their times, for a player: passages, written words and cues."""
    yield from _checked(voice, text, settings)
    lines = []
    for record in transcript(text, (each.timeline for each in voice.passages(text, settings))):
        lines.append(json.dumps(record) + "\n")
        if record["type"] == "passage":
            yield "".join(lines).encode()
            lines.clear()
    yield "".join(lines).encode()


def live_pieces(session: Session) -> Generator[tuple[list[Event], bytes], None, None]:
    """One endless MP4. Each step reads the session for a frame at most, and gives its events."""
    scene, events = session.scene, list[Event]()

    def chunks() -> Iterator[Chunk]:
        while True:
            moment = session.read(1 / scene.screen.fps if scene else _SOUND_STEP)
            events.extend(moment.events)
            yield Chunk(moment.audio, moment.compositions() if scene else ())

    for piece in encoded_bytes(tracks_in(chunks(), session.sample_rate, scene), LIVE_MP4):
        yield events.copy(), piece
        events.clear()


def _checked(
    voice: Voice, text: str, settings: Settings, notify: Notify | None = None
) -> Iterator[bytes]:
    paused = 0.0
    for seconds, span in voice.diction(settings, notify).breaks(text):
        if (paused := paused + seconds) > MAX_PAUSES:
            message = f"The breaks add up to over {MAX_PAUSES} seconds. Send the text in parts."
            raise TextError(message, span)
        yield b""
