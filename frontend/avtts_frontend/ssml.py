"""SSML, parsed a little at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import MAX_EXCERPT, Excerpt, Piece, gather
from avtts_frontend.normalise.say_as import say_as
from avtts_frontend.notation import from_arpabet, from_ipa
from avtts_frontend.records import Span
from avtts_frontend.scanning import scan_text, spoken_tokens
from avtts_frontend.source import place
from avtts_frontend.styles import changes, styled
from avtts_frontend.tokens import Style, Token

MAX_BREAK = 60.0
"""Seconds."""
MAX_DEPTH = 100
MAX_CONTENT = 1000
"""Characters in an attribute, or inside `say-as`, `sub` or `phoneme`."""

# The attributes of each tag. The first is required where the tag is in `_REQUIRING`.
_ATTRIBUTES = {
    "speak": ("version",),
    "p": (),
    "s": (),
    "break": ("time", "strength"),
    "say-as": ("interpret-as", "format", "detail"),
    "sub": ("alias",),
    "phoneme": ("ph", "alphabet"),
    "prosody": ("rate", "pitch", "volume"),
    "emphasis": ("level",),
    "mark": ("name",),
}
_REPLACING = ("say-as", "sub", "phoneme")
_REQUIRING = (*_REPLACING, "mark")
_STRENGTHS = {"none": 0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.7, "x-strong": 1.2}
_NUMBER = r"(\d+\.?\d*|\.\d+)\s*"


class _Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    start: int
    style: Style


def ssml_excerpts(text: str, start: int) -> Iterator[Excerpt]:
    """The excerpts of the SSML document that begins at `start`."""
    return gather(_Parser(text, start).events())


class _Parser:
    """Turns expat's calls into pieces and tokens, and its byte offsets into places in the text."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._offset, self._byte, self._bytes = start, 0, bytearray()
        self._open: list[_Element] = []
        self._content: list[Piece] = []
        self._events: list[Piece | Token] = []
        self._expat = expat.ParserCreate("utf-8")
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._characters
        self._expat.StartDoctypeDeclHandler = self._doctype

    def events(self) -> Iterator[Piece | Token]:
        fed = self._offset
        while fed < len(self._text):
            # Feeding at least as much as is waiting keeps a huge comment linear.
            chunk = self._text[fed : fed + max(MAX_EXCERPT, len(self._bytes))]
            fed += len(chunk)
            data = chunk.encode(errors="surrogatepass")
            self._bytes += data
            try:
                self._expat.Parse(data, fed == len(self._text))
            except expat.ExpatError as error:
                raise self._malformed(error.code) from None
            except TextError as error:
                start = error.span[0] if error.span else self._offset
                message = f"SSML, {place(self._text, start)}: {error}"
                raise TextError(message, error.span or (start, start + 1)) from None
            yield from self._events
            self._events.clear()

    def _advance(self, byte: int) -> int:
        """The offset in the text of a byte at or after the last one asked for."""
        count = max(0, byte - self._byte)
        self._offset += len(self._bytes[:count].decode(errors="ignore"))
        self._byte += count
        del self._bytes[:count]
        return self._offset

    def _malformed(self, code: int) -> TextError:
        at, problem = self._advance(self._expat.ErrorByteIndex), expat.ErrorString(code)
        if problem in (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS):
            name, _, start, _ = self._open[-1] if self._open else _Element("speak", {}, 0, Style())
            advice = f"Close the <{name}> of {place(self._text, start)} with </{name}>."
        elif problem == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            advice = "Entities are refused: write the character itself."
        elif problem == expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
            advice = "Put everything inside one <speak>."
        else:
            advice = 'Write & as &amp; and < as &lt;, and put attributes in straight "quotes".'
        message = f"Malformed SSML at {place(self._text, at)}: {problem}. {advice}"
        return TextError(message, (at, at + 1))

    def _doctype(self, *_: object) -> None:
        self._advance(self._expat.CurrentByteIndex)
        raise TextError("entities and external references are refused. Remove the <!DOCTYPE>.")

    def _characters(self, data: str) -> None:
        start = self._advance(self._expat.CurrentByteIndex)
        end = start + len(data)
        if self._text[start] == "&" and len(data) == 1 and self._text[start + 1] != "]":
            end = max(end, self._text.find(";", start, start + 12) + 1)
        if self._open[-1].name not in _REPLACING:
            self._events.append(Piece(data, (start, end)))
            return
        self._content.append(Piece(data, (start, end)))
        if end - self._content[0].span[0] > MAX_CONTENT:
            raise TextError(f"<{self._open[-1].name}> holds at most {MAX_CONTENT} characters.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        at = self._advance(self._expat.CurrentByteIndex)
        _check(name, attributes, self._open)
        outer = self._open[-1].style if self._open else Style()
        style = styled(name, attributes, outer)
        self._events += changes(outer, style, at)
        if name == "break":
            pause = Token("pause", "", (at, at), value=_seconds(attributes))
            self._events += [Piece(" ", (at, at + 1)), pause]
        elif name == "mark":
            self._events.append(Token("mark", attributes["name"], (at, at)))
        elif name in ("p", "s"):
            self._events.append(Token("paragraph" if name == "p" else "stop", "", (at, at)))
        self._open.append(_Element(name, attributes, at, style))

    def _end(self, name: str) -> None:
        at = self._advance(self._expat.CurrentByteIndex)
        element = self._open.pop()
        self._events += changes(element.style, self._open[-1].style if self._open else Style(), at)
        if name in ("p", "s"):
            self._events.append(Token("paragraph" if name == "p" else "stop", "", (at, at)))
        elif name in _REPLACING:
            pieces, self._content = self._content, []
            span = (pieces[0].span[0], pieces[-1].span[1]) if pieces else (element.start, at)
            content = " ".join("".join(piece.text for piece in pieces).split())
            try:
                tokens = _replacement(element, content, span)
            except TextError as error:
                raise TextError(str(error), (element.start, at)) from None
            self._events += [Token("mute", "", span), *tokens, *pieces]


def _check(name: str, attributes: dict[str, str], around: list[_Element]) -> None:
    if name not in _ATTRIBUTES:
        raise TextError(f"the tag <{name}> is not supported. Use {', '.join(_ATTRIBUTES)}.")
    if around and around[-1].name in _REPLACING:
        raise TextError(f"<{around[-1].name}> can hold only text. Move <{name}> out of it.")
    if len(around) > MAX_DEPTH:
        raise TextError(f"tags may be nested at most {MAX_DEPTH} deep.")
    for attribute, value in attributes.items():
        if attribute not in _ATTRIBUTES[name] and not attribute.startswith(("xml", "xsi:")):
            raise TextError(f"the attribute {attribute} of <{name}> is not supported. Remove it.")
        if len(value) > MAX_CONTENT:
            raise TextError(f"an attribute holds at most {MAX_CONTENT} characters.")
    if name in _REQUIRING and not attributes.get(_ATTRIBUTES[name][0], "").strip():
        raise TextError(f'<{name}> needs {_ATTRIBUTES[name][0]}="...".')


def _seconds(attributes: dict[str, str]) -> float:
    if "time" not in attributes:
        strength = attributes.get("strength", "medium")
        if strength not in _STRENGTHS:
            raise TextError(f'"{strength}" is no strength of break. Use {", ".join(_STRENGTHS)}.')
        return _STRENGTHS[strength]
    match = re.fullmatch(_NUMBER + "(ms|s)", attributes["time"].strip().lower())
    if not match or (seconds := float(match[1]) / (1000 if match[2] == "ms" else 1)) > MAX_BREAK:
        raise TextError(
            f'<break> cannot last "{attributes["time"]}". '
            f'Give a time such as "500ms" or "2s", up to {MAX_BREAK:g} s.'
        )
    return seconds


def _replacement(element: _Element, content: str, span: Span) -> list[Token]:
    """The tokens that speak for the content of `sub`, `say-as` or `phoneme`."""
    attributes = element.attributes
    if element.name == "phoneme":
        alphabet = attributes.get("alphabet", "ipa" if attributes["ph"].islower() else "").lower()
        if "arpabet" in alphabet or alphabet in ("cmu", "x-cmu"):
            phones = from_arpabet(attributes["ph"])
        elif alphabet in ("ipa", ""):
            is_arpabet = not alphabet and attributes["ph"].isupper()
            phones = (from_arpabet if is_arpabet else from_ipa)(attributes["ph"])
        else:
            raise TextError(f'the alphabet "{alphabet}" is not supported. Use ipa or arpabet.')
        return [Token("word", content or attributes["ph"], span, phones)]
    if element.name == "sub":
        content = attributes["alias"]
    elif spoken := say_as(content, attributes["interpret-as"], attributes.get("format", "")):
        return spoken_tokens(spoken, span)
    tokens = [token._replace(span=span) for token in scan_text(content)]
    return tokens[:-1] if tokens and tokens[-1].kind == "stop" and len(tokens) > 1 else tokens
