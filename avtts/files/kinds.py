"""Telling whether a file is of the kind that an output is.

An ending such as .mp4 or .srt names one kind, so a new format needs nothing here. Where an ending
is shared by many kinds, or there is none, the first bytes of the file decide.
"""

import re
from pathlib import Path
from typing import NamedTuple

from avtts.files.drafts import real_path

_HEAD_BYTES = 512


class Kind(NamedTuple):
    name: str
    start: bytes | None = None
    """A regular expression for the first bytes, if the ending is not enough."""

    def holds(self, path: Path) -> bool:
        """Whether the file that `path` leads to is of this kind. An empty one is of any."""
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if self.start is None:
            return not head or real_path(path).suffix.lower() == path.suffix.lower()
        return not head or re.match(self.start, head, re.DOTALL) is not None


_PAGE = Kind("a page that avtts made", rb'\s*<!doctype html>.*<link rel="icon" href="data:,">')
_KINDS = {
    ".json": Kind("a file of marks", rb'\{\s*"duration":[^{\[]*"fps":'),
    ".html": _PAGE,
    ".htm": _PAGE,
}


def kind_of(path: Path) -> Kind:
    """The kind of output that a name asks for."""
    return _KINDS.get(path.suffix.lower(), Kind(f"a {path.suffix.lower()} file"))
