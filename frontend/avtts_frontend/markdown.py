"""Plain text and Markdown: how lines make blocks, and which characters are only markup.

People mix the two freely, and a Markdown parser gives no columns and cannot stream. So this reads
the common forms line by line, and leaves as text whatever it is unsure of.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from avtts_frontend.dictionary import is_known
from avtts_frontend.excerpts import MAX_EXCERPT, Edit, Excerpt, Piece, gather
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import FUNCTION_WORDS, SENTENCE_OPENERS, TITLES

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_LINE = re.compile(rf"([^{_BREAKS}]{{0,{MAX_EXCERPT}}})(\r\r?\n|[{_BREAKS}])?")
_QUOTING = re.compile(r"[\s\ufeff]*+(?:>(?![=\d])\s*+)*+")
_BLOCK = re.compile(
    r"(?P<fence>(?:```+|~~~+)\s*+[\w+#-]*+\s*+$)"
    r"|(?P<blank>[-=*_#+|:~\s]*+$|\[[^\]^]++\]:\s*+<?(?:\w+://|[/#.])\S*+(?:\s++[\"'(].*)?\s*+$)"
    r"|(?P<heading>#{1,6}\s++)"
    r"|(?P<item>(?:[-*+]\s++|[•◦▪▫‣⁃●○■□➤►✓✔\uf0b7]\s*+|[·–]\s++)(?:\[[ xX]\]\s++)?|\[\^\w++\]:)"
    r"|(?=(?P<number>\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,4})\)|\(\d\d?\))\s)"
)
_INLINE = re.compile(
    r"\\(?P<escaped>[][*_`#|~<>(){}.!+$-])"
    r"|(?P<ticks>`{1,3})(?P<code>[^`]{1,300}+)(?P=ticks)"
    r"|(?P<note>\x1b\[[\d;]{0,20}m|\[\^\w{1,30}\]|(?<=[.,;\"”])(?:\[[1-9]\d{0,2}\])+(?![(\[]))"
    r"|(?P<open>!?\[)"
    r"|(?P<close>\](?:\((?:[^\s()]|\([^\s()]*+\))*+(?: \"[^\"]*+\")?\)|\[[\w -]{0,40}\])?)"
    r"|(?P<emphasis>\*++|_++|~~)"
)
_MAX_TITLE = 60
"""Characters in a line that may be a heading although nothing marks it as one."""
_MAX_ENTRY = 32
"""Characters in a line of a list without bullets."""
_MIN_WIDTH = 25
"""Characters. Nobody wraps prose narrower."""


class _Line(NamedTuple):
    kind: Literal["text", "more", "blank", "heading", "item", "row", "code"]
    """A line too long to take at once goes on in lines of the kind "more"."""
    text: str
    start: int


def markdown_excerpts(text: str) -> Iterator[Excerpt]:
    """The excerpts of plain text or Markdown."""
    for excerpt in gather(_events(text)):
        stressed: list[tuple[int, int, int]] = []
        edits = sorted(_inline_markup(excerpt.text, stressed))
        yield excerpt.directed(_styles(excerpt, stressed)).edited(edits)


def _styles(excerpt: Excerpt, stressed: list[tuple[int, int, int]]) -> Iterator[Token]:
    """The changes of emphasis, for ranges of characters that stand between one mark or more."""
    depths = [0, 0]
    edges = sorted(
        (at, step, marks > 1) for a, b, marks in stressed for at, step in ((a, 1), (b, -1))
    )
    for at, step, strong in edges:
        depths[strong] += step
        span = (excerpt.starts[at],) * 2
        yield Token("style", "emphasis", span, value=1.5 if depths[1] else float(depths[0] > 0))


def _lines(text: str) -> Iterator[_Line]:
    """Each line, without the markup that opens it."""
    whole, fenced, table = True, False, False
    in_list, at_rest = False, True
    for match in _LINE.finditer(text):
        line, start = match[1], match.start()
        fresh, whole = whole, bool(match[2])
        if not fresh:
            yield _Line("more", line, start)
            continue
        skip = quoting.end() if (quoting := _QUOTING.match(line)) else 0
        block = _BLOCK.match(line, skip)
        kind = block.lastgroup if block else None
        fenced ^= kind == "fence"
        table = "|" in line and (table or kind == "blank" or line[skip] == "|")
        if kind in ("fence", "blank"):
            yield _Line("blank", "", start)
        elif fenced or table:
            yield _Line("code" if fenced else "row", line[skip:], start + skip)
        elif block and kind == "heading":
            title = line[block.end() :].rstrip()
            title = title.rstrip("#") if title.rstrip("#").endswith(" ") else title
            yield _Line("heading", title, start + block.end())
        elif block and (kind == "item" or in_list or at_rest or block["number"][:-1] == "1"):
            yield _Line("item", line[block.end() :], start + block.end())
        else:
            # Amid a paragraph, a line that starts with "42." is the end of a wrapped sentence.
            yield _Line("text", line[skip:], start + skip)
            at_rest = line.rstrip().endswith((".", ":", "?", "!"))
            continue
        in_list, at_rest = kind in ("item", "number"), True


def _events(text: str) -> Iterator[Piece | Token]:
    """Each line's text, and then what joins it to the next or parts them."""
    held, block = _Line("blank", "", 0), "blank"
    width = 0  # Of the line before the held one, if that was wrapped in the middle of a sentence.
    for line in _lines(text):
        shown = held.text if line.kind == "more" else held.text.rstrip()
        end = held.start + len(shown)
        joint: Piece | Token | None = None
        if line.kind == "more":
            pass
        elif "blank" in (block, line.kind) or "heading" in (block, line.kind):
            joint = Token("paragraph", "", (end, end))
        elif (
            line.kind != "text"
            or block in ("row", "code")
            or (
                not _is_full(shown, line.text, width)
                and (
                    _stands_alone(shown, line.text)
                    or (block == "text" and _is_entry(shown, line.text))
                )
            )
        ):
            joint = Token("stop", "", (end, end))
        elif shown[-1:] in ("-", "\xad") and shown[-2:-1].isalnum() and line.text[:1].isalnum():
            halves = re.findall(r"\w+", f"{shown[-30:]} {line.text[:30]}")
            place = len(re.findall(r"\w+", shown[-30:]))
            shown = shown[:-1] if is_known("".join(halves[place - 1 : place + 1])) else shown
        else:
            joint = Piece(" ", (end, end + 1))
        yield from _cells(shown, held.start, block == "row")
        if joint:
            yield joint
        if line.kind == "heading":
            yield Token("heading", "", (line.start, line.start))
        is_wrapped = not isinstance(joint, Token) and not shown.endswith((".", "?", "!", ":"))
        width = len(shown) * is_wrapped
        held, block = line, block if line.kind == "more" else line.kind
    yield from _cells(held.text, held.start, block == "row")


def _cells(line: str, start: int, is_row: bool) -> Iterator[Piece | Token]:
    for number, cell in enumerate(line.split("|") if is_row else [line]):
        if number:
            yield Token("break", ",", (start - 1, start - 1))
            yield Piece(" ", (start - 1, start))
        yield Piece(cell, (start, start + len(cell)))
        start += len(cell) + 1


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


def _inline_markup(text: str, stressed: list[tuple[int, int, int]]) -> Iterator[Edit]:
    """Remove the marks of emphasis, code, links, notes and colours. Unpaired ones stay."""
    opened: dict[str, list[tuple[int, int]]] = {"[": [], "*": [], "_": [], "~": []}
    for match in _INLINE.finditer(text):
        start, end = match.span()
        if match["escaped"]:
            yield start, start + 1, ""
        elif match["code"]:
            yield from ((start, match.start("code"), ""), (match.end("code"), end, ""))
        elif match["note"]:
            yield start, end, ""
        elif match["open"]:
            opened["["].append((start, end))
        elif match["close"]:
            bracket = opened["["].pop() if opened["["] else None
            is_index = bracket and text[bracket[0] - 1 : bracket[0]].isalnum()
            if end - start > 1 and not is_index and (bracket or "/" in match[0]):
                yield start, end, ""
                if bracket:
                    yield *bracket, ""
        else:
            yield from _emphasis(text, start, end, opened[text[start]], stressed)


def _emphasis(
    text: str,
    start: int,
    end: int,
    opened: list[tuple[int, int]],
    stressed: list[tuple[int, int, int]],
) -> Iterator[Edit]:
    """Pair a run of asterisks, underscores or tildes with those that are open, or open it."""
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    if before.isalnum() and after.isalnum() and (text[start] == "_" or end - start == 1):
        return
    closes = not before.isspace() and (before.isalnum() or not after.isalnum())
    while closes and opened and start < end:
        first, last = opened.pop()
        count = min(last - first, end - start)
        yield from ((last - count, last, ""), (start, start + count, ""))
        if text[start] != "~":
            stressed.append((last - count, start, count))
        start += count
        if last - count > first:
            opened.append((first, last - count))
    if start < end and not after.isspace():
        opened.append((start, end))
