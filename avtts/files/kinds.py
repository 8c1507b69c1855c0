"""The kinds of file that avtts writes, and how each is known by its first bytes."""

import re
from pathlib import Path
from typing import NamedTuple

_HEAD_BYTES = 512


class Kind(NamedTuple):
    name: str
    start: bytes
    """A regular expression."""

    def holds(self, path: Path) -> bool:
        """Whether a file is of this kind. An empty one is of any."""
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        return not head or re.match(self.start, head, re.DOTALL) is not None


_PAGE = Kind("a page that avtts made", rb'\s*<!doctype html>.*<link rel="icon" href="data:,">')
_TEXT = rb"(\xef\xbb\xbf)?\s*"

KINDS = {
    ".mp4": Kind("an MP4 video", rb"....ftyp"),
    ".mov": Kind("a QuickTime video", rb"....(ftyp|moov|mdat|wide)"),
    ".webm": Kind("a WebM video", rb"\x1a\x45\xdf\xa3"),
    ".wav": Kind("WAV sound", rb"(RIFF|RF64)....WAVE"),
    ".flac": Kind("FLAC sound", rb"fLaC"),
    ".mp3": Kind("MP3 sound", rb"ID3|\xff[\xe0-\xfb]"),
    ".m4a": Kind("M4A sound", rb"....ftyp"),
    ".ogg": Kind("Ogg sound", rb"OggS"),
    ".srt": Kind("SRT subtitles", _TEXT + rb"\d+\s+\d+:\d\d:\d\d"),
    ".vtt": Kind("WebVTT subtitles", _TEXT + rb"WEBVTT"),
    ".json": Kind("a file of marks", _TEXT + rb'\{\s*"duration":[^{\[]*"fps":'),
    ".html": _PAGE,
    ".htm": _PAGE,
}
"""By the ending of the name. A file whose ending is not here is never replaced."""


def kind_of(path: Path) -> Kind:
    """The kind of output that a name asks for."""
    return KINDS.get(path.suffix.lower(), Kind("a file that avtts knows", rb"\Z"))
