"""The one theme of Markdown slides: dark text on white, set as large as fits."""

import math
import re
from collections.abc import Callable
from functools import cache

from markdown_it.tree import SyntaxTreeNode as Node
from PIL import Image, ImageOps

from avtts.deck.blocks import Column, is_background
from avtts.deck.inline import Illustration, figures, plain_text
from avtts.deck.pictures import PAPER
from avtts.deck.records import Easel
from avtts.deck.typesetting import ACCENT, Rectangle, Sheet
from avtts.errors import AvttsError

EM, MARGIN, TOP, FOOT = 36, 72, 48, 108
"""In Marp's pixels, of which a slide has 1280 by 720. The foot leaves room for captions."""
SCALES = (1, 0.9, 0.8, 0.72, 0.64, 0.56, 0.5, 0.44, 0.38, 0.33)
MOST_LETTERS, MOST_PICTURES, PICTURE_SIDE = 10_000, 24, 4096
"""Of one slide."""
_TOO_FULL = "There is more than fits, even in small type. Split the slide, or its longest lines."

Pictures = Callable[[str], Image.Image]


def draw_slide(blocks: list[Node], easel: Easel, read_picture: Pictures) -> Image.Image:
    """Text keeps clear of the presenter. On an upright screen, a slide takes all of its room."""
    pictured = [figure for block in blocks for figure in figures(block)]
    if (
        sum(len(plain_text(block)) for block in blocks) > MOST_LETTERS
        or len(pictured) > MOST_PICTURES
    ):
        raise AvttsError(_TOO_FULL)

    @cache
    def picture(address: str) -> Image.Image:
        image = read_picture(address)
        return image.reduce(math.ceil(max(image.size) / PICTURE_SIDE))

    width, height = easel.size
    if not easel.upright:
        width, height = min(width, height * 8 // 9 * 2), min(height, width * 9 // 32 * 2)
    image, pixel = (
        Image.new("RGB", (width, height), PAPER),
        width / (900 if easel.upright else 1280),
    )
    left, right = _draw_backgrounds(image, list(filter(is_background, pictured)), picture)
    clear = min(right - MARGIN * pixel, easel.size[0] - easel.covered - EM * pixel / 2)
    room = left + MARGIN * pixel, TOP * pixel, right - MARGIN * pixel, height - FOOT * pixel
    shown = [block for block in blocks if plain_text(block) or figures(block)]
    for scale in SCALES:
        if sheet := _set(shown, room, clear, pixel, scale, picture):
            sheet.draw_on(image)
            return image
    raise AvttsError(_TOO_FULL)


def _set(
    blocks: list[Node], room: Rectangle, clear: float, pixel: float, scale: float, picture: Pictures
) -> Sheet | None:
    """The blocks at a scale, if they fit. Pictures get the height that the text leaves."""
    left, top, right, bottom = room
    blocks = [b for b in blocks if plain_text(b) or not all(map(is_background, figures(b)))]
    headed = bool(blocks) and blocks[0].type == "heading"
    opening = _is_title_slide(blocks)
    em = EM * pixel * scale * (1.2 if opening else 1)

    def column(top: float, picture_height: float) -> Column:
        column = Column(top, em, pixel, picture, picture_height)
        column.blocks(blocks[:headed], left, clear if opening else right)
        if headed:
            column.sheet.rectangle(
                (left, column.y + 0.2 * em, left + 3 * em, column.y + 0.32 * em), ACCENT
            )
            column.y += 1.1 * em
        column.blocks(blocks[headed:], left, clear)
        return column

    text = column(top, 0)
    spare = bottom - text.y
    if text.sheet.overflows or spare < min(text.picture_rows, 2) * scale * (bottom - top) / 3:
        return None
    return column(top + 0.55 * spare * opening, spare / max(text.picture_rows, 1)).sheet


def _is_title_slide(blocks: list[Node]) -> bool:
    """A first-level heading with a line or two under it, which stands in the middle."""
    lines = all(b.type in ("heading", "paragraph") and len(plain_text(b)) < 90 for b in blocks)
    pictured = not all(is_background(figure) for block in blocks for figure in figures(block))
    return 0 < len(blocks) <= 3 and blocks[0].tag == "h1" and lines and not pictured


def _draw_backgrounds(
    image: Image.Image, row: list[Illustration], picture: Pictures
) -> tuple[int, int]:
    """Marp's `bg` pictures, side by side. Returns the left and right of what is left for text."""
    width, height = image.size
    start, stop, text = 0, width, (0, width)
    if side := re.search(r"\b(left|right)\b(?::(\d\d)%)?", " ".join(f.keywords for f in row)):
        share = width * int(side[2] or 50) // 100
        start, stop = (0, share) if side[1] == "left" else (width - share, width)
        text = (stop, width) if side[1] == "left" else (0, start)
    for number, figure in enumerate(row):
        size = max((stop - start) // len(row), 1), height
        if re.search(r"\b(contain|fit|auto)\b|(?<![:\d])\d+%", figure.keywords):
            shown = ImageOps.pad(picture(figure.address), size, Image.Resampling.LANCZOS, PAPER)
        else:
            shown = ImageOps.fit(picture(figure.address), size, Image.Resampling.LANCZOS)
        image.paste(shown, (start + number * size[0], 0))
    return text
