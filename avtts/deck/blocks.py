"""Lay the blocks of Markdown down a slide: headings, text, lists, code, tables and pictures."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from markdown_it.tree import SyntaxTreeNode as Node
from PIL.Image import Image, Resampling
from pygments.lexers import get_lexer_by_name
from pygments.styles import get_style_by_name
from pygments.util import ClassNotFound

from avtts.deck.inline import Illustration, figures, runs
from avtts.deck.typesetting import (
    ACCENT,
    HEADING,
    INK,
    LINE,
    MUTED,
    RULE,
    TINT,
    Sheet,
    lines_of,
    width_of,
)
from avtts.media.fonts import font

HEADING_EMS = {"h1": 1.7, "h2": 1.45, "h3": 1.15}
_BULLETS = "•–◦"
_ALIGNMENTS = {"text-align:center": 0.5, "text-align:right": 1}


class Column:
    """Each method sets a block between `left` and `right`, and moves `y` to below it."""

    def __init__(
        self,
        top: float,
        em: float,
        pixel: float,
        picture: Callable[[str], Image],
        picture_height: float,
    ) -> None:
        """`pixel` is the size of one of Marp's, and no row of pictures is over `picture_height`."""
        self.sheet, self.y, self.picture_rows = Sheet(), top, 0
        self._em, self._pixel = em, pixel
        self._picture, self._picture_height = picture, picture_height
        self._ink, self._depth = INK, 0

    def blocks(self, blocks: Iterable[Node], left: float, right: float, gap: float = 0.6) -> None:
        start = self.y
        for block in blocks:
            before, self.y = self.y, self.y + gap * self._em * (self.y > start)
            top = self.y
            self._block(block, left, right)
            if self.y == top:  # It shows nothing, as a comment does.
                self.y = before

    def _block(self, block: Node, left: float, right: float) -> None:
        match block.type:
            case "bullet_list" | "ordered_list":
                self._list(block, left, right)
            case "fence" | "code_block":
                self._code(block, left, right)
            case "table":
                self._table(block, left, right)
            case "blockquote":
                self._quote(block, left, right)
            case _:
                em = self._em * HEADING_EMS.get(block.tag, 1)
                ink = HEADING if block.type == "heading" else self._ink
                self.y = self.sheet.text(runs(block), em, (left, self.y, right), ink)
                self._pictures(figures(block), left, right)

    def _list(self, block: Node, left: float, right: float) -> None:
        em, face, first = self._em, font(round(self._em)), int(block.attrs.get("start", 1))
        markers = [
            f"{number}." if block.type == "ordered_list" else _BULLETS[self._depth % len(_BULLETS)]
            for number in range(first, first + len(block.children))
        ]
        indent = face.getlength(markers[-1]) + 0.5 * em
        self._depth += 1
        for number, (marker, item) in enumerate(zip(markers, block.children, strict=True)):
            top = self.y = self.y + 0.35 * em * bool(number)
            self.sheet.letters(left, top + em, marker, face, ACCENT)
            self.blocks(item.children, left + indent, right, gap=0.3)
            self.y = max(self.y, top + LINE * em)
        self._depth -= 1

    def _quote(self, block: Node, left: float, right: float) -> None:
        top, ink, self._ink = self.y, self._ink, MUTED
        self.blocks(block.children, left + 0.8 * self._em, right)
        self.sheet.rectangle((left, top, left + 0.15 * self._em, self.y), RULE)
        self._ink = ink

    def _code(self, block: Node, left: float, right: float) -> None:
        face, margin = font(round(0.8 * self._em), mono=True), 0.6 * self._em
        code, step = block.content.expandtabs(4).rstrip("\n"), LINE * face.size
        bottom = self.y + 2 * margin + step * (code.count("\n") + 1)
        self.sheet.rectangle((left, self.y, right, bottom), TINT, 0.3 * self._em)
        x, baseline = left + margin, self.y + margin + face.size
        for text, colour in _highlighted(code, block.info):
            if text == "\n":
                x, baseline = left + margin, baseline + step
            else:
                self.sheet.letters(x, baseline, text, face, colour)
                self.sheet.overflows |= (x := x + face.getlength(text)) > right - margin
        self.y = bottom

    def _table(self, block: Node, left: float, right: float) -> None:
        em, pad = 0.85 * self._em, 0.5 * self._em
        rows = [row.children for part in block.children for row in part.children]
        widths = _column_widths(rows, em, right - left - 2 * pad * len(rows[0]))
        end = left + sum(widths) + 2 * pad * len(widths)
        self.sheet.overflows |= end > right + 1
        for number, row in enumerate(rows):
            x, top = left + pad, self.y + pad / 2
            for cell, width in zip(row, widths, strict=True):
                align = _ALIGNMENTS.get(str(cell.attrs.get("style")), 0)
                box, ink = (x, top, x + width), INK if number else HEADING
                self.y = max(self.y, self.sheet.text(runs(cell), em, box, ink, align), top)
                self._pictures(figures(cell), x, x + width)
                x += width + 2 * pad
            self.y += pad / 2
            thickness = em * (0.03 if number else 0.08)
            self.sheet.rectangle(
                (left, self.y, end, self.y + thickness), RULE if number else ACCENT
            )

    def _pictures(self, row: list[Illustration], left: float, right: float) -> None:
        """Side by side, in the middle."""
        if not (row := [figure for figure in row if not is_background(figure)]):
            return
        gap, images = 0.5 * self._em, [self._picture(figure.address) for figure in row]
        zooms = list(map(self._zoom, row, images))
        whole = sum(image.width * zoom for image, zoom in zip(images, zooms, strict=True))
        room = max(right - left - gap * (len(row) - 1), 1)
        shrink, height = min(room / (whole or 1), 1), 0
        x = left + (room - whole * shrink) / 2
        for image, zoom in zip(images, zooms, strict=True):
            width, high = (max(round(side * zoom * shrink), 1) for side in image.size)
            self.sheet.picture(x, self.y, partial(image.resize, (width, high), Resampling.LANCZOS))
            x, height = x + width + gap, max(height, high)
        self.y, self.picture_rows = self.y + height, self.picture_rows + 1

    def _zoom(self, figure: Illustration, image: Image) -> float:
        asked = re.findall(r"\b([wh])(?:idth|eight)?:(\d{1,5})(?![\d%])", figure.keywords)
        zoom = min((int(n) / image.size[side == "h"] for side, n in asked), default=1) * self._pixel
        return min(zoom, self._picture_height / image.height)


def is_background(figure: Illustration) -> bool:
    return "bg" in figure.keywords.split()


def _column_widths(rows: list[list[Node]], em: float, room: float) -> list[float]:
    """Each has its longest word, and a share of the rest by how much more it could use."""
    least, most = (
        [
            max(em, *(width_of(lines_of(runs(cell), em, width)) for cell in column))
            for column in zip(*rows, strict=True)
        ]
        for width in (0, room)
    )
    share = min(max(room - sum(least), 0) / max(sum(most) - sum(least), 1), 1)
    return [low + share * (high - low) + 0.01 for low, high in zip(least, most, strict=True)]


def _highlighted(code: str, info: str) -> Iterator[tuple[str, str]]:
    """Pieces of code with their colours. Each end of a line is a piece."""
    try:
        lexer = get_lexer_by_name("".join(info.split()[:1]), stripnl=False)
    except ClassNotFound:
        lexer = get_lexer_by_name("text", stripnl=False)
    style = get_style_by_name("xcode")
    for kind, text in lexer.get_tokens(code):
        colour = style.styles_token(kind) and style.style_for_token(kind)["color"]
        yield from (
            (piece, f"#{colour}" if colour else INK) for piece in re.findall(r"\n|.+", text)
        )
