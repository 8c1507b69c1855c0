"""Text whose line breaks are only spaces: web pages and captions."""

import re
from collections.abc import Iterator

from avtts_frontend.excerpts import Event, Excerpt, Piece, gather
from avtts_frontend.markup.inline import Inline
from avtts_frontend.source import BREAKS

_SPACE = re.compile(r"\s*+")
_MAIN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|template)\b.*?(?:</\1|\Z)|(<main[\s>])")


def page_excerpts(text: str) -> Iterator[Excerpt]:
    """The excerpts of a web page: of its `main` element, if it has one."""
    start = next((match.start() for match in _MAIN.finditer(text) if match[2]), 0)
    end = re.compile(r"(?i)</main\s*>").search(text, start) if start else None
    return flowing_excerpts(text[: end.start()] if end else text, start)


def flowing_excerpts(text: str, start: int = 0) -> Iterator[Excerpt]:
    return gather(_events(text, start))


def _events(text: str, at: int) -> Iterator[Event]:
    inline = Inline(text, whole=True, markdown=False)
    while at < len(text):
        at, events = inline.line(at)
        yield from events
        if text[at : at + 1] in tuple(BREAKS) and (space := _SPACE.match(text, at)):
            yield from inline.elements.tags.text(Piece(" ", (at, at + 1)))
            at = space.end()
    yield from inline.elements.finish()
