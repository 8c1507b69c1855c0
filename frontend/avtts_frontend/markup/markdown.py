"""Plain text and Markdown: how lines make blocks.

People mix the two freely, and a Markdown parser gives no columns and cannot stream. So this reads
the common forms line by line, and leaves as text whatever it is unsure of.
"""

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from avtts_frontend.dictionary import is_known
from avtts_frontend.excerpts import MAX_EXCERPT, Event, Excerpt, Piece, gather
from avtts_frontend.markup.emphasis import emphasised
from avtts_frontend.source import BREAKS
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import FUNCTION_WORDS, SENTENCE_OPENERS, TITLES, word_set

if TYPE_CHECKING:
    from avtts_frontend.markup.chunks import Chunks
    from avtts_frontend.markup.inline import Inline

_LINE = re.compile(rf"[^{BREAKS}]{{0,{MAX_EXCERPT}}}")
_BREAK = re.compile(rf"\r\r?\n|[{BREAKS}]|")
_ENDING = re.compile(f"[{BREAKS}]")
_MARKUP = re.compile(r"[][<&\\`|}\x1b\u0336]|~~|%%|\{[-/#%>]")
_FRONT_MATTER = re.compile(
    r"(?s)[\s\ufeff]*+(?:(?:<!--.*?-->\s*+){0,9}+(---|\+\+\+)[ \t]*+[\r\n]\s*+(?:#[^\r\n]*+\s++)*+"
    r"(?=[\"'\w.-]++(?: [\w\"'-]++){0,3} ?[:=]|\[\w+\]\s|[^\r\n]{0,80}+\Z)"
    r".*?(?:(?P<end>[\r\n](?:\1|\.\.\.)[ \t]*+(?![^\r\n]))|\Z)"
    r"|(?:(?:%|\\(?!documentclass))[^\n]*+\s++){0,99}+(?P<latex>\\documentclass).*?(?:(?P<body>\\begin\{document\})|\Z))"
)
_LATEX_COMMENT = re.compile(r"(?<!\\)%[^\r\n]*+|\\\\$|~")
_UNDERLINE = re.compile(r"(?:\r\n?|\n)(?:===+|---+)[ \t]*+(?![^\r\n])")
_QUOTING = re.compile(r"[\s\ufeff]*+(?:>(?![=\d])\s*+)*+")
_BLOCK = re.compile(
    r"(?P<fence>(?:```++|~~~++)(?=\s*+(?P<language>[\w+#-]*+)(?:\{[^`]*+|[^`~]*+)$))"
    r"|(?P<blank>[-=*_#+|:~\s]*+$|\[[^\]^]++\]:\s*+<?(?:\w+://|[/#.]|[\w/-]++\.[a-z]{2})\S*+(?:\s++[\"'(].*)?\s*+$"
    r"|:::|\[\[?_?TOC_?\]\]?\s*+$)"
    r"|(?P<heading>#{1,6}\s++)"
    r"|(?P<item>(?:[-*+]\s++|[•◦▪▫‣⁃●○■□➤►✓✔\uf0b7]\s*+|[·–]\s++)(?:\[[ xX]\]\s++)?|\[\^\w++\]:)"
    r"|(?=(?P<number>\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,4})\)|\(\d\d?\))\s)"
)
_PROSE_LANGUAGES = word_set("text txt plain plaintext markdown md")
_MAX_TITLE = 60
"""Characters in a line that may be a heading although nothing marks it as one."""
_MAX_ENTRY = 32
"""Characters in a line of a list without bullets."""
_MIN_WIDTH = 25
"""Characters. Nobody wraps prose narrower."""


_Kind = Literal["text", "more", "blank", "heading", "item", "row", "code"]
"""A line too long to take at once goes on in lines of the kind "more"."""


class _Line(NamedTuple):
    kind: _Kind
    events: list[Event]
    start: int
    end: int

    @property
    def text(self) -> str:
        if len(self.events) == 1 and isinstance(self.events[0], Piece):
            return self.events[0].text
        return "".join([event.text for event in self.events if isinstance(event, Piece)])


def markdown_excerpts(text: str, whole: bool) -> Iterator[Excerpt]:
    """The excerpts of plain text or Markdown."""
    excerpts = gather(_events(_Lines(text, whole)))
    last = None
    if not whole:
        *earlier, last = excerpts
        excerpts = iter(earlier)
    yield from (emphasised(excerpt, may_go_on=False) for excerpt in excerpts)
    if last:
        yield emphasised(last, may_go_on=True)


def markdown_reopening(text: str) -> str:
    """A short text that leaves open the same markup and block of code. It has no front matter."""
    lines = _Lines(text, whole=True)
    deque(lines, maxlen=0)
    start = "\\documentclass\\begin{document}\n" if lines.is_latex else "***\n"
    tags = lines.inline.reopening() if lines.has_markup else ""
    fence = lines.fence and f"{lines.fence}{lines.chunks.info() or lines.language}\n"
    return start + (tags and tags + "\n") + lines.chunks.defaults() + fence


class _Lines:
    """Each line, without the markup that opens it."""

    def __init__(self, text: str, whole: bool) -> None:
        self.text, self.whole = text, whole
        self.fence = self.language = self._front_matter = ""
        self.has_markup = self.is_latex = False
        self._table, self._in_list, self._at_rest = False, False, True

    @cached_property
    def inline(self) -> "Inline":
        from avtts_frontend.markup.inline import Inline

        self.has_markup = True
        return Inline(self.text, self.whole, is_latex=self.is_latex)

    @cached_property
    def chunks(self) -> "Chunks":
        from avtts_frontend.markup.chunks import Chunks

        return Chunks(self._front_matter)

    def __iter__(self) -> Iterator[_Line]:
        at, fresh = 0, True
        if not self.whole and re.fullmatch(r"\s*+%.*+(?:\s++[%\\].*+){0,99}+\s*+", self.text):
            yield _Line("text", [Token("open", "", (0, 0))], 0, 0)  # It may be a LaTeX preamble.
            return
        if matter := _FRONT_MATTER.match(self.text):
            if matter["end"] or matter["body"]:
                at, self._front_matter = matter.end(), matter[0]
            elif not self.whole:
                yield _Line("text", [Token("open", "", (0, 0))], 0, 0)
                return
            if matter["latex"]:
                self.is_latex = True
                self.text = _LATEX_COMMENT.sub(lambda match: " " * len(match[0]), self.text)
        while at < len(self.text):
            line = self._line(at) if fresh else self._content("more", at)
            is_cut = not self.whole and line.end == len(self.text)
            if is_cut and (line.kind in ("row", "code") or self.text[at] == "|"):
                line.events.insert(0, Token("open", "", (at, at)))
            if line.events or line.kind != "text" or not fresh:  # Else all of it is hidden.
                yield line
            ending = _BREAK.match(self.text, line.end)
            assert ending is not None
            at, fresh = ending.end(), bool(ending[0])

    def _line(self, at: int) -> _Line:
        line = self._raw(at)
        end = at + len(line)
        skip = quoting.end() if (quoting := _QUOTING.match(line)) else 0
        block = _BLOCK.match(line, skip)
        kind = block.lastgroup if block else None
        self._table = "|" in line and (self._table or kind == "blank" or _is_row(line, skip))
        if block and kind == "fence" and block["fence"].startswith(self.fence):
            self.fence, self.language = "" if self.fence else block["fence"], block["language"]
            self.chunks.open(line[block.end() :].strip())
            found = _Line("blank", [], at, end)
        elif self.fence and line[skip:].strip():
            is_hidden = self.chunks.hides(line[skip:])
            found = self._unseen(at) if is_hidden else self._content("code", at + skip)
        elif line.startswith("[", start := block.end() if block and kind == "item" else skip) and (
            comment := self._comment(at + start)
        ):
            found = comment
        elif line.startswith(":::", skip):
            found = self._div(line[skip:], at, end)
        elif kind == "blank":
            found = _Line("blank", [], at, end)
        elif self._table:
            found = self._content("row", at + skip)
        elif block and kind == "heading":
            found = self._content("heading", at + block.end())
            closing = re.search(r" #+\s*$", found.text[-40:])
            found = _shortened(found, len(closing[0])) if closing else found
        elif block and (
            kind == "item" or self._in_list or self._at_rest or block["number"][:-1] == "1"
        ):
            found = self._content("item", at + block.end())
        elif self._at_rest and len(line) <= _MAX_TITLE and _UNDERLINE.match(self.text, end):
            found = self._content("heading", at + skip)
        else:
            # Amid a paragraph, a line that starts with "42." is the end of a wrapped sentence.
            self._at_rest = line.rstrip().endswith((".", ":", "?", "!"))
            return self._content("text", at + skip)
        self._in_list, self._at_rest = kind in ("item", "number"), True
        return found

    def _unseen(self, at: int) -> _Line:
        """A line that is hidden, however long it is."""
        ending = _ENDING.search(self.text, at)
        return _Line("blank", [], at, ending.start() if ending else len(self.text))

    def _div(self, fence: str, at: int, end: int) -> _Line:
        """The line that opens or closes a div, or all of a hidden one."""
        from avtts_frontend.markup.pandoc import attributes_of, div_end

        if not self.inline.elements.outline.is_hidden("div", attributes_of(fence)):
            return _Line("blank", [], at, end)
        closed = div_end(self.text, end)
        is_open = not self.whole and closed in (None, len(self.text))
        events: list[Event] = [Token("open", "", (at, at))] if is_open else []
        return _Line("blank", events, at, closed or len(self.text))

    def _comment(self, at: int) -> _Line | None:
        from avtts_frontend.markup.link_comments import UndecidedError, comment_end

        try:
            end = comment_end(self.text, at, self.whole)
        except UndecidedError:
            return _Line("blank", [Token("open", "", (at, at))], at, len(self.text))
        return None if end is None else self._unseen(end)._replace(start=at)

    def _has_dollars(self, line: str, at: int) -> bool:
        """One dollar sign makes no formula, so a price need not load the code for markup."""
        return "$" in line and (
            not self.whole or self.text.count("$", at, at + 6 * MAX_EXCERPT) > 1
        )

    def _raw(self, at: int) -> str:
        line = _LINE.match(self.text, at)
        return line[0] if line else ""

    def _content(self, kind: _Kind, at: int) -> _Line:
        line = self._raw(at)
        span = at, at + len(line)
        if self.fence and self.language not in _PROSE_LANGUAGES and line:
            from avtts_frontend.markup.spans import code_events, formula_events

            events = formula_events if self.language == "math" else code_events
            return _Line(kind, list(events(line, span)), *span)
        if self.fence or not (
            self.has_markup or _MARKUP.search(line) or self._has_dollars(line, at)
        ):
            return _Line(kind, [Piece(line, span)], *span)
        end, found = self.inline.line(at, in_row=self._table)
        return _Line(kind, found, at, end)


def _is_row(line: str, start: int) -> bool:
    """Whether a line starts with the bar of a table, and not with that of "|x| = 3"."""
    return line[start] == "|" and (line[start + 1 : start + 2] == " " or line.rstrip()[-1] == "|")


def _shortened(line: _Line, count: int) -> _Line:
    """A line without up to `count` characters at its end, if they are plain text."""
    last = line.events[-1] if count and line.events else None
    if not isinstance(last, Piece) or len(last.text) != last.span[1] - last.span[0]:
        return line
    kept = last.text[:-count]
    piece = Piece(kept, (last.span[0], last.span[0] + len(kept)))
    return line._replace(events=[*line.events[:-1], piece])


def _events(lines: _Lines) -> Iterator[Event]:
    """Each line's text, and then what joins it to the next or parts them."""
    held, block = _Line("blank", [], 0, 0), "blank"
    width = 0  # Of the line before the held one, if that was wrapped in the middle of a sentence.
    for line in lines:
        text, following, end = held.text, line.text, held.end
        shown = text if line.kind == "more" else text.rstrip()
        joint: list[Event] = []
        if line.kind == "more":
            pass
        elif "blank" in (block, line.kind) or "heading" in (block, line.kind):
            joint = [Token("paragraph", "", (end, end))]
            if lines.has_markup and line.kind == "blank":
                joint[:0] = lines.inline.elements.end_block(end)
        elif (
            line.kind != "text"
            or block in ("row", "code")
            or _parts(shown, following, width, block)
        ):
            joint = [Token("stop", "", (end, end))]
        elif shown[-1:] in ("-", "\xad") and shown[-2:-1].isalnum() and following[:1].isalnum():
            halves = re.findall(r"\w+", f"{shown[-30:]} {following[:30]}")
            place = len(re.findall(r"\w+", shown[-30:]))
            shown = shown[:-1] if is_known("".join(halves[place - 1 : place + 1])) else shown
        else:
            joint = [Piece(" ", (end, end + 1))]
        yield from _shortened(held, len(text) - len(shown)).events
        # Whether a short line stands alone depends on all of the next.
        is_cut = not lines.whole and line.end == len(lines.text) and len(following) < 3 * _MAX_TITLE
        if (
            is_cut
            and line.kind == "text"
            and block in ("text", "item")
            and len(shown) <= _MAX_TITLE
            and not shown.endswith((*".?!,;:",))
        ):
            yield Token("open", "", (end, end))
        yield from joint
        if line.kind == "heading":
            yield Token("heading", "", (line.start, line.start))
        is_parted = bool(joint) and isinstance(joint[-1], Token)
        width = 0 if is_parted or shown.endswith((".", "?", "!", ":")) else len(shown)
        held, block = line, block if line.kind == "more" else line.kind
    yield from held.events
    if lines.has_markup:
        yield from lines.inline.elements.finish()


def _parts(line: str, following: str, width: int, block: str) -> bool:
    """Whether a line break with no markup around it ends a sentence."""
    if not following.strip() or _is_full(line, following, width):
        return False
    return _stands_alone(line, following) or (block == "text" and _is_entry(line, following))


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether a line of prose that is wrapped at about `width` had no room for the next word."""
    opener = following.split(maxsplit=1)[0]
    return _MIN_WIDTH <= width <= len(line) + len(opener) + 1 and not opener.endswith(":")


def _stands_alone(line: str, following: str) -> bool:
    """Whether a line was ended on purpose, as a title is, and not by wrapping."""
    words, following = line.strip("*_").split(), following.lstrip('*_"“')
    if not words or len(line) > _MAX_TITLE or not following[:1].isupper():
        return False
    last = words[-1].lower()
    if last in FUNCTION_WORDS or last in TITLES or last[-1] in ",;:.-–—&":
        return False
    opener = following.split(maxsplit=1)[0]
    return (
        all(not word[0].islower() or word in FUNCTION_WORDS for word in words)
        or 2 * (len(line) + len(opener)) < len(following)
        or (opener in SENTENCE_OPENERS and not opener.startswith("I'") and opener != "I")
        or opener.rstrip("*_").endswith(":")
        or (len(words) < 5 and len(following.split()) < 5 and following.rstrip()[-1].isalnum())
    )


def _is_entry(line: str, following: str) -> bool:
    """Whether a line is one of a list without bullets, as of ingredients or of an address."""
    words, later = line.split(), following.split(maxsplit=2)
    if not words or len(line) > _MAX_ENTRY or words[-1].lower() in FUNCTION_WORDS:
        return False
    if not (line[-1].isalpha() or line[-1] == ")") or later[0] in FUNCTION_WORDS:
        return False
    if words[0][0].isnumeric():
        is_brief = len(following) <= _MAX_ENTRY and following.rstrip()[-1] not in ".,?!"
        return later[0][0].isnumeric() or is_brief
    if later[0][0].isnumeric():
        return line.istitle() and len(later) > 1 and later[0][-1] != ","
    is_bare = FUNCTION_WORDS.isdisjoint(map(str.lower, words)) and later[-1][-1].isalpha()
    return is_bare and len(words) <= 2 and len(later) <= 2 and words[-1].lower() not in TITLES
