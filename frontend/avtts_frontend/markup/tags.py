"""What SSML's tags ask for, whether in a document or bare amid other text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Event, Piece
from avtts_frontend.homographs import homographs
from avtts_frontend.markup.html import TAG
from avtts_frontend.markup.styles import changes, styled
from avtts_frontend.notation import from_arpabet, from_ipa, from_sampa, from_sapi
from avtts_frontend.records import Span
from avtts_frontend.scanning import scan_text, spoken_tokens
from avtts_frontend.tokens import Style, Token
from avtts_frontend.vocabulary import table, word_set

MAX_BREAK = 60.0
"""Seconds."""
MAX_DEPTH = 100
MAX_CONTENT = 1000
"""Characters in an attribute, or inside `say-as`, `sub` or `phoneme`."""
STRENGTHS = {"none": 0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.7, "x-strong": 1.2}

_REQUIRED = table("say-as interpret-as, sub alias, phoneme ph, mark name, bookmark mark")
_REPLACING = word_set("say-as sub phoneme w token")
_UNSPOKEN = word_set("meta metadata desc del strike style script think")
_FOLLOWED = word_set("speak p s break prosody emphasis seq media amazon:breath") | {*_REQUIRED}
_BLOCKS = word_set("p s voice media")
_ALPHABETS = {"ipa": from_ipa, "x-sampa": from_sampa, "sapi": from_sapi, "cmu": from_arpabet}
_TIME = re.compile(r"(\d{1,9}\.?\d{0,9}|\.\d{1,9})\s*(ms|msec|milliseconds?|s|secs?|seconds?|)")


class Element(NamedTuple):
    name: str
    attributes: Mapping[str, str]
    start: int
    style: Style


class Tags:
    """Turns tags and the text between them into pieces and tokens."""

    def __init__(self) -> None:
        self.open: list[Element] = []
        self.unfollowed: dict[str, Span] = {}
        """What was asked for and cannot be done, with where it first was."""
        self._holder: Element | None = None
        """The outermost open element whose text is not read as it stands."""
        self._content: list[Piece] = []
        self._closing_pause = 0.0

    @property
    def held_from(self) -> int | None:
        """Where the text starts that waits for its tag to close."""
        return self._holder.start if self._holder else None

    def text(self, piece: Piece) -> list[Event]:
        if not self._holder:
            return [piece]
        if self._holder.name in _REPLACING:
            self._content.append(piece)
            if piece.span[1] - self._content[0].span[0] > MAX_CONTENT:
                raise TextError(f"<{self._holder.name}> holds at most {MAX_CONTENT} characters.")
        return []

    def start(self, name: str, attributes: Mapping[str, str], at: int) -> list[Event]:
        if len(self.open) > MAX_DEPTH:
            raise TextError(f"tags may be nested at most {MAX_DEPTH} deep.")
        if name in _REQUIRED and not attributes.get(_REQUIRED[name], "").strip():
            raise TextError(f'<{name}> needs {_REQUIRED[name]}="...".')
        if name in _FOLLOWED and max(map(len, attributes.values()), default=0) > MAX_CONTENT:
            raise TextError(f"an attribute holds at most {MAX_CONTENT} characters.")
        outer = self._style()
        self.open.append(Element(name, attributes, at, styled(name, attributes, outer)))
        if self._holder and self._holder.name in _UNSPOKEN:
            return []
        if not self._holder and (name in _REPLACING or name in _UNSPOKEN):
            self._holder = self.open[-1]
        return [*changes(outer, self._style(), at), *self._asked(name, attributes, at)]

    def end(self, at: int) -> list[Event]:
        """Close the innermost open tag."""
        element = self.open.pop()
        events: list[Event] = []
        if element is self._holder:
            self._holder = None
            events += self._replaced(element, at) if element.name in _REPLACING else []
        if element.name in ("voice", "speak") and self._closing_pause:
            events.append(Token("pause", "", (at, at), value=self._closing_pause))
            self._closing_pause = 0.0
        return [*events, *changes(element.style, self._style(), at), *self._edge(element.name, at)]

    def reopening(self, text: str) -> str:
        """The tags that are open, as the text has them."""
        return "".join(tag[0] for element in self.open if (tag := TAG.match(text, element.start)))

    def notice(self) -> list[Event]:
        """One notice for all that was not followed."""
        if not self.unfollowed:
            return []
        names = ", ".join(list(self.unfollowed)[:12])
        message = f"SSML: cannot follow {names}. Any text in them is said as usual."
        return [Token("notice", message, next(iter(self.unfollowed.values())))]

    def _style(self) -> Style:
        return self.open[-1].style if self.open else Style()

    def _edge(self, name: str, at: int) -> list[Event]:
        if self._holder or name not in _BLOCKS:
            return []
        if name == "voice":  # It may be around a few words of a sentence.
            return [Piece(" ", (at, at + 1)), Token("break", "", (at, at))]
        return [Token("paragraph" if name == "p" else "stop", "", (at, at))]

    def _asked(self, name: str, attributes: Mapping[str, str], at: int) -> list[Event]:
        span, kind = (at, at), attributes.get("type", "").lower()
        if name in ("mark", "bookmark"):
            return [Token("mark", attributes[_REQUIRED[name]], span)]
        if name in ("break", "amazon:breath"):
            return pause(_break_seconds(attributes), at)
        if name == "mstts:silence" and kind.startswith(("leading", "tailing")):
            length = seconds(attributes.get("value", ""), "<mstts:silence>")
            if kind.startswith("leading"):
                return pause(length, at)
            self._closing_pause = length
        elif name == "prosody":
            for attribute in sorted(attributes.keys() - {"rate", "pitch", "volume"}):
                self._note(f"<prosody {attribute}>", at)
        elif name not in _FOLLOWED | _REPLACING | _UNSPOKEN and not (
            name == "lang" and attributes.get("xml:lang", "").lower().startswith("en")
        ):
            self._note(f"<{name}>", at)
        spaced = [Piece(" ", (at, at + 1))] if name == "audio" else []
        return [*spaced, *self._edge(name, at)]

    def _note(self, what: str, at: int) -> None:
        self.unfollowed.setdefault(what[:60], (at, at + 1))

    def _replaced(self, element: Element, at: int) -> list[Event]:
        pieces, self._content = self._content, []
        span = (pieces[0].span[0], pieces[-1].span[1]) if pieces else (element.start, at)
        content = " ".join("".join(piece.text for piece in pieces).split())
        try:
            tokens = self._spoken(element, content, span)
        except TextError as error:
            raise TextError(str(error), (element.start, at)) from None
        return [*pieces] if tokens is None else [Token("mute", "", span), *tokens, *pieces]

    def _spoken(self, element: Element, content: str, span: Span) -> list[Token] | None:
        """The tokens that speak for an element's content, unless that is read as usual."""
        name, attributes, start, _ = element
        if name == "phoneme":
            written = attributes["ph"]
            alphabet = attributes.get("alphabet", "cmu" if written.isupper() else "ipa").lower()
            convert = (
                from_arpabet if re.search("arpabet|cmu", alphabet) else _ALPHABETS.get(alphabet)
            )
            if convert:
                return [Token("word", content or written, span, convert(written))]
            self._note(f'<phoneme alphabet="{alphabet}">', start)
            return None
        if name in ("w", "token"):
            return _in_role(content, attributes.get("role", "").rpartition(":")[2], span)
        if name == "sub":
            content = attributes["alias"]
        else:
            from avtts_frontend.normalise.say_as import KINDS, say_as

            kind = attributes["interpret-as"].strip().lower()
            if kind not in KINDS:
                self._note(f'<say-as interpret-as="{kind}">', start)
            if spoken := say_as(content, kind, attributes.get("format", "").lower()):
                return spoken_tokens(spoken, span)
        tokens = [token._replace(span=span) for token in scan_text(content)]
        return tokens[:-1] if len(tokens) > 1 and tokens[-1].kind == "stop" else tokens


def pause(length: float, at: int) -> list[Event]:
    return [Piece(" ", (at, at + 1)), Token("pause", "", (at, at), value=length)]


def seconds(written: str, name: str) -> float:
    """A length of time. A number without a unit is milliseconds if it is too large for seconds."""
    if match := _TIME.fullmatch(written.strip().lower()):
        number = float(match[1])
        in_milliseconds = match[2].startswith("m") or (not match[2] and number >= 50)
        if (length := number / 1000 if in_milliseconds else number) <= MAX_BREAK:
            return length
    raise TextError(
        f'{name} cannot last "{written}". '
        f'Give a time such as "500ms" or "2s", up to {MAX_BREAK:g} s.'
    )


def _break_seconds(attributes: Mapping[str, str]) -> float:
    if "time" in attributes:
        return seconds(attributes["time"], "<break>")
    strength = attributes.get("strength", "medium").lower()
    if strength not in STRENGTHS:
        raise TextError(f'"{strength}" is no strength of break. Use {", ".join(STRENGTHS)}.')
    return STRENGTHS[strength]


def _in_role(word: str, role: str, span: Span) -> list[Token] | None:
    """A homograph as the part of speech, or in the sense, that Polly's `role` names."""
    homograph = homographs().get(word.lower())
    if not homograph or not role:
        return None
    if word.lower() == "read":
        second = role in ("VB", "VBP", "NN")
    elif role == "SENSE_1":
        second = True
    elif homograph.second_is_verb:
        second = role.startswith("V")
    else:
        return None
    return [Token("word", word, span, homograph.ways[second])]
