"""SSML documents, parsed a little at a time."""

import re
from collections import deque
from collections.abc import Iterator
from xml.parsers import expat

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import MAX_EXCERPT, Event, Excerpt, Piece, gather
from avtts_frontend.markup.tags import Tags
from avtts_frontend.records import Span
from avtts_frontend.source import place
from avtts_frontend.tokens import Token

_NAME = re.compile(r"[\w:.-]+")
_PART = re.compile(r"<[/!?]?\w[^<>]*>?|&#?\w+;|(?P<stray>&\w*|<)|[^\s<&]+")
_FURTHEST = 500
"""Characters from a fault within which the ends of its tag are sought."""


def ssml_excerpts(text: str, start: int, whole: bool) -> Iterator[Excerpt]:
    """The excerpts of the SSML document that begins at `start`, or of its beginning."""
    return gather(_Parser(text, start).events(whole))


def ssml_reopening(text: str) -> str:
    """The tags that are open at the end of the beginning of a document."""
    parser = _Parser(text, text.index("<"))
    deque(parser.events(whole=False), maxlen=0)
    return parser.tags.reopening(text)


def _around(text: str, at: int) -> Span:
    """The tag, entity or word at a place. expat stops only just after a stray & or <."""
    for part in _PART.finditer(text, max(at - _FURTHEST, 0), at + _FURTHEST):
        if part.end() + (part.lastgroup == "stray") > at:
            return part.span()
    return at, at + 1


class _Parser:
    """Hands expat's calls to `Tags`, and turns its byte offsets into places in the text."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._offset, self._byte, self._bytes = start, 0, bytearray()
        self.tags, self._prefix = Tags(), "ssml:"
        self._events: list[Event] = []
        self._expat = expat.ParserCreate("utf-8")
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._characters
        self._expat.StartDoctypeDeclHandler = self._doctype
        self._expat.SkippedEntityHandler = self._entity

    def events(self, whole: bool) -> Iterator[Event]:
        fed = self._offset
        while fed < len(self._text):
            # Feeding at least as much as is waiting keeps a huge comment linear.
            chunk = self._text[fed : fed + max(MAX_EXCERPT, len(self._bytes))]
            fed += len(chunk)
            data = chunk.encode(errors="surrogatepass")
            self._bytes += data
            try:
                self._expat.Parse(data, whole and fed == len(self._text))
            except expat.ExpatError as error:
                raise self._malformed(error.code) from None
            except TextError as error:
                start = error.span[0] if error.span else self._offset
                message = f"SSML, {place(self._text, start)}: {error}"
                raise TextError(message, error.span or _around(self._text, start)) from None
            yield from self._events
            self._events.clear()
        if not whole:
            at = self.tags.held_from or self._advance(self._expat.CurrentByteIndex)
            yield Token("open", "", (at, at))
        yield from self.tags.notice()

    def _advance(self, byte: int) -> int:
        """The offset in the text of a byte at or after the last one asked for."""
        count = max(0, byte - self._byte)
        self._offset += len(self._bytes[:count].decode(errors="ignore"))
        self._byte += count
        del self._bytes[:count]
        return self._offset

    def _malformed(self, code: int) -> TextError:
        at, problem = self._advance(self._expat.ErrorByteIndex), expat.ErrorString(code)
        span = _around(self._text, at)
        if problem in (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS):
            name, _, start, _ = self.tags.open[-1] if self.tags.open else ("speak", {}, 0, None)
            advice = f"Close the <{name}> of {place(self._text, start)} with </{name}>."
            # An end tag that closes nothing is itself the fault.
            ended = _NAME.match(self._text, at)
            if not ended or ended[0].lower() in (element[0] for element in self.tags.open):
                span = _around(self._text, start)
        elif problem == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            advice = "Entities are refused: write the character itself."
        elif problem == expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
            advice = "Put everything inside one <speak>."
        else:
            advice = 'Write & as &amp; and < as &lt;, and put attributes in straight "quotes".'
        message = f"Malformed SSML at {place(self._text, at)}: {problem}. {advice}"
        return TextError(message, span)

    def _doctype(self, name: str, system: str | None, public: str | None, declares: int) -> None:
        """expat fetches nothing unless it is given a handler that does."""
        if declares:
            self._advance(self._expat.CurrentByteIndex)
            raise TextError("entities and other declarations are refused. Remove the <!DOCTYPE>.")

    def _entity(self, *_: object) -> None:
        self._advance(self._expat.CurrentByteIndex)
        raise TextError("Entities are refused: write the character itself.")

    def _characters(self, data: str) -> None:
        start = self._advance(self._expat.CurrentByteIndex)
        end = start + len(data)
        if self._text[start] == "&" and len(data) == 1 and self._text[start + 1 : start + 2] != "]":
            end = max(end, self._text.find(";", start, start + 12) + 1)
        self._events += self.tags.text(Piece(data, (start, end)))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self.tags.open and ":" in name:
            self._prefix = name[: name.index(":") + 1]
        at = self._advance(self._expat.CurrentByteIndex)
        self._events += self.tags.start(name.removeprefix(self._prefix).lower(), attributes, at)

    def _end(self, _: str) -> None:
        self._events += self.tags.end(self._advance(self._expat.CurrentByteIndex))
