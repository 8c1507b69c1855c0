"""The tags of HTML and SSML, where they stand in Markdown, plain text or a web page."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import MAX_EXCERPT, Event, Piece, cell_edge
from avtts_frontend.markup import html
from avtts_frontend.markup.outline import Outline
from avtts_frontend.markup.spans import code_events, formula_events
from avtts_frontend.markup.tags import Tags
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import word_set

Found = tuple[int, Iterable[Event]]
"""Where some markup ends, and what stands for it."""

_SPEECH = word_set("speak break prosody emphasis say-as phoneme voice lang w bookmark")
_NEVER_CLOSED = word_set("br hr wbr p li td th tr dt dd")
_AUTOLINK = re.compile(r"<([a-z]{2,8}://[^\s<>]{1,2000}|[\w.+-]{1,64}@[\w.-]{1,200})>")
_DECLARATION = re.compile(r"<(?:![A-Za-z[]|\?xml|\?php)[^<>]{0,500}>")
_PART_OF_TAG = re.compile(
    r"<(?:/?[A-Za-z][\w:.-]*+(?:\s++[\w:-]*+(?:\s*+=[^>]*+|\s[^<>\n.,]{0,40})?|\S*+)|[!/?][^>]*+)?\Z"
)
_MENTION = re.compile(r" (?:tag|element)s?\b|(?<=>)(?:,| and| or) <\w+> (?:tag|element)")
_RAISED = str.maketrans("0123456789+-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ")
_LOWERED = str.maketrans("0123456789ijkn", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ")


class Elements:
    def __init__(self, text: str, whole: bool, in_page: bool) -> None:
        self._text, self._whole, self._in_page = text, whole, in_page
        self.tags = Tags()
        self.outline = Outline(text, whole, in_page)
        self._comments_close = True

    def at(self, at: int) -> Found | None:
        """What stands for the markup that starts with a "<", or None if that is text."""
        text = self._text
        if text.startswith("<!--", at):
            return self._comment(at)
        if link := _AUTOLINK.match(text, at):
            return link.end(), [Piece(link[1], link.span(1))]
        if declaration := _DECLARATION.match(text, at):
            return declaration.end(), []
        tag = html.TAG.match(text, at)
        if not tag:
            return self._undecided(at) if not self._whole and _PART_OF_TAG.match(text, at) else None
        name, attributes = tag["name"].lower(), html.attributes_of(tag)
        if tag["closing"]:
            self.outline.sheet.leave(name)
            return tag.end(), self._end(name, at)
        is_bare = not (self._in_page or tag["empty"] or any(attributes.values()))
        is_tag = self._is_tag(tag, name, attributes) if is_bare else True
        if is_tag is None:
            return self._undecided(at)
        return self._start(tag, name, attributes) if is_tag else None

    def _is_tag(self, tag: re.Match[str], name: str, attributes: dict[str, str]) -> bool | None:
        """Whether such as "<title>" is a tag, and not a placeholder. None if more text may tell."""
        text, (at, end) = self._text, tag.span()
        if not self._whole and re.fullmatch(r"[ ,a-z<>]{0,24}", text[end : end + 25]):
            return None
        is_flagged = "hidden" in attributes and name in html.KNOWN
        if not (is_flagged or attributes.keys() <= html.FLAGS) or _MENTION.match(text, end):
            return False
        opens_line = not text[max(0, at - 40) : at].rstrip(" \t")[-1:].strip(">\r\n")
        if is_flagged or name in _SPEECH | _NEVER_CLOSED or (name in html.KNOWN and opens_line):
            return True
        if self.outline.is_hidden(name, attributes):
            return bool(self.outline.closing(name, end)) or None
        paragraph = re.split(r"\n\s*\n", text[at : at + MAX_EXCERPT], maxsplit=1)[0]
        if f"</{name}>" in paragraph.lower():
            return True
        return None if at + len(paragraph) == len(text) else False

    def end_block(self, at: int) -> list[Event]:
        """Emphasis that is never closed ends with its paragraph."""
        events: list[Event] = []
        while self.tags.open and "html" in self.tags.open[-1].attributes:
            events += self.tags.end(at)
        return events

    def finish(self) -> list[Event]:
        """What is due at the end of the text."""
        end, events = len(self._text), []
        if not self._whole and (start := self.tags.held_from) is not None:
            return [Token("open", "", (start, start))]
        while self.tags.open:
            events += self.tags.end(end)
        return events + self.tags.notice()

    def _undecided(self, at: int) -> Found | None:
        return None if self._whole else (len(self._text), [Token("open", "", (at, at))])

    def _comment(self, at: int) -> Found | None:
        end = self._text.find("-->", at + 2) if self._comments_close else -1
        if end >= 0:
            return end + 3, []
        self._comments_close = False
        if self._whole and not _MENTION.match(self._text, at + 4):
            raise TextError(
                "this comment is never closed. End it with -->, or put it in backticks."
            )
        return self._undecided(at)

    def _start(self, tag: re.Match[str], name: str, attributes: dict[str, str]) -> Found | None:
        at, end = tag.span()
        is_empty = bool(tag["empty"]) or name in html.VOID
        is_speech = (
            name in _SPEECH
            or (name, True) in (("sub", "alias" in attributes), ("mark", "name" in attributes))
            or (name == "s" and any("html" not in outer.attributes for outer in self.tags.open))
            or name.startswith(("amazon:", "mstts:"))
        )
        if is_speech:
            events = self.tags.start(name, attributes, at)
            return end, events + self.tags.end(at) if is_empty or name in (
                "break",
                "mark",
            ) else events
        is_hidden = self.outline.is_hidden(name, attributes)
        if is_empty:
            return end, [] if is_hidden else _empty(name, attributes, at, end)
        if is_hidden or name in html.CODE or name in ("math", "sup", "sub"):
            if closing := self.outline.closing(name, end):
                if name == "style" and not self._in_page:
                    self.outline.sheet.add(self._text[end : closing[0]])
                is_formula = attributes.get("type", "").startswith("math/tex")
                if is_hidden and not is_formula:
                    return closing[1], []
                if (whole := self._content(tag, name, attributes, closing)) is not None:
                    return closing[1], whole
            elif not self._whole:
                return self._undecided(at)
            elif name in html.RAW and (self._in_page or self._text[at - 1 : at] in "\r\n"):
                raise TextError(f"this <{name}> is never closed. End it with </{name}>.")
            elif is_hidden and (self._in_page or attributes or name.startswith("think")):
                return self.outline.hidden_end(name, end), []
        self.outline.sheet.enter(name, attributes)
        if name in html.EMPHASIS:
            return end, self.tags.start(
                "emphasis", {"level": html.EMPHASIS[name], "html": name}, at
            )
        heading = [Token("heading", "", (end, end))] if name in html.HEADINGS else []
        return end, [*self._edge(name, at), *heading]

    def _end(self, name: str, at: int) -> list[Event]:
        names = [element.attributes.get("html", element.name) for element in self.tags.open]
        if name not in names:
            return [] if name in html.CELLS else self._edge(name, at)
        count = names[::-1].index(name) + 1
        return [event for _ in range(count) for event in self.tags.end(at)]

    def _edge(self, name: str, at: int) -> list[Event]:
        if name in html.CELLS:
            return cell_edge(at)
        if name in html.PARAGRAPHS or name in html.LINES:
            kind = Token("stop" if name in html.LINES else "paragraph", "", (at, at))
            return [*self.end_block(at), kind]
        return []

    def _content(
        self, tag: re.Match[str], name: str, attributes: dict[str, str], closing: tuple[int, int]
    ) -> Iterable[Event] | None:
        """For an element that is read as a whole, or None if it is read as usual after all."""
        span = tag.start(), closing[1]
        if name == "script":
            return formula_events(self._text[tag.end() : closing[0]], span)
        if name == "math":
            latex = attributes.get("alttext") or _latex(self._text[slice(*span)])
            return (
                formula_events(latex, span, attributes.get("display") == "block") if latex else None
            )
        source = self.outline.seen(tag.end(), closing[0])
        if name == "pre":
            return _lines_of_code(source, tag.end())
        plain = unescape(html.TAG.sub("", source))
        if name in html.CODE:
            return code_events(plain, (tag.end(), closing[0])) if plain else []
        if name == "sup" and ("href" in source or plain.startswith("[")):
            return []  # It points to a footnote.
        plain = plain.strip()
        moved = plain.translate(_RAISED if name == "sup" else _LOWERED)
        if 0 < len(plain) < 8 and not any(character.isascii() for character in moved):
            return [Piece(moved, span)]
        is_power = name == "sup" and re.fullmatch(r"[a-z]|[-−\w]{0,3}[-+−/]\w{1,3}|\d[a-z]", plain)
        return [Piece(f"^({plain})", span)] if is_power else None


def _empty(name: str, attributes: dict[str, str], at: int, end: int) -> list[Event]:
    if name == "br":
        return [Token("break", "", (at, at)), Piece(" ", (at, end))]
    if name == "hr":
        return [Token("paragraph", "", (at, at))]
    described = " ".join(attributes.get("alt", "").split()) if name == "img" else ""
    if re.search(r"shields\.io|badge", attributes.get("src", "")[:500]):
        return []
    return [Piece(f" {described} ", (at, end))] if described else []


def _lines_of_code(source: str, start: int) -> Iterator[Event]:
    for line in re.finditer(r"(?:<[^<>]*+>|[^\r\n]){1,2000}", source):
        yield Token("stop", "", (start + line.start(),) * 2)
        if code := unescape(html.TAG.sub("", line[0])):
            yield from code_events(code, (start + line.start(), start + line.end()))
    yield Token("paragraph", "", (start + len(source),) * 2)


def _latex(mathml: str) -> str:
    """Empty if the MathML is not well formed."""
    from xml.etree import ElementTree

    from avtts_frontend.maths.equations import from_mathml

    if given := re.search(r"(?s)<annotation[^<>]*x-tex[^<>]*>([^<]*)", mathml):
        return unescape(given[1])
    mathml = re.sub(r"&(?!lt;|gt;|amp;)\w+;", lambda entity: unescape(entity[0]), mathml)
    try:
        return from_mathml(ElementTree.fromstring(mathml))
    except (ElementTree.ParseError, RecursionError):
        return ""
