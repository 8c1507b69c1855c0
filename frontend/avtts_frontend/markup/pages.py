"""Text whose line breaks are only spaces: web pages and captions."""

import re
from collections.abc import Iterator

from avtts_frontend.excerpts import Event, Excerpt, Piece, gather
from avtts_frontend.markup.inline import Inline
from avtts_frontend.source import BREAKS

_SPACE = re.compile(r"\s*+")
_STYLE = re.compile(
    r"(?is)<!--.*?(?:-->|\Z)|<(script|template|noscript)\b.*?(?:</\1|\Z)"
    r"|<style(?![^<>]*media=.?print)[^<>]*+>(.*?)(?:</style|\Z)"
)


def page_excerpts(text: str) -> Iterator[Excerpt]:
    """The excerpts of a web page: of its `main` element, if it has one."""
    inline = Inline(text, whole=True, markdown=False)
    outline = inline.elements.outline
    outline.sheet.add("\n".join(match[2] for match in _STYLE.finditer(text) if match[2]))
    tags = outline.walk(0, len(text)) if re.search(r"(?i)<main[\s>]", text) else ()
    main = next((span for span, name in tags if name == "main"), None)
    closing = main and outline.closing("main", main[1])
    return gather(_events(inline, main[0] if main else 0, closing[0] if closing else len(text)))


def flowing_excerpts(text: str) -> Iterator[Excerpt]:
    return gather(_events(Inline(text, whole=True, markdown=False), 0, len(text)))


def _events(inline: Inline, at: int, end: int) -> Iterator[Event]:
    text = inline.text = inline.text[:end]
    while at < len(text):
        at, events = inline.line(at)
        yield from events
        if text[at : at + 1] in tuple(BREAKS) and (space := _SPACE.match(text, at)):
            yield from inline.elements.tags.text(Piece(" ", (at, at + 1)))
            at = space.end()
    yield from inline.elements.finish()
