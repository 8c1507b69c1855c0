"""Set runs of text in lines, and note the strokes that will draw them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PIL.Image import Image
from PIL.ImageDraw import Draw
from PIL.ImageFont import FreeTypeFont

from avtts.deck.inline import TextRun
from avtts.media.fonts import font

INK, MUTED, ACCENT, HEADING = "#1f2933", "#52606d", "#0b6e99", "#12355b"
TINT, RULE = "#eff3f7", "#c5cfd9"
LINE = 1.35
"""Ems from one line to the next."""

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class PlacedWord(NamedTuple):
    text: str
    styles: frozenset[str]
    font: FreeTypeFont
    left: float
    width: float


def lines_of(runs: Iterable[TextRun], em: float, width: float) -> list[list[PlacedWord]]:
    """Lines break at spaces only, so a long word may stick out."""
    lines: list[list[PlacedWord]] = [[]]
    x, start = 0.0, 0  # `start` is the first piece of the last word, which may have several styles.
    for text, styles, face in _pieces(runs, em):
        line = lines[-1]
        if text == "\n":
            lines.append([])
            x, start = 0, 0
        elif text == " ":
            x, start = x + face.getlength(" ") * bool(line), len(line)
        else:
            line.append(PlacedWord(text, styles, face, x, face.getlength(text)))
            if (x := x + line[-1].width) > width and start:
                back = line[start].left
                lines[-1:] = line[:start], [w._replace(left=w.left - back) for w in line[start:]]
                x, start = x - back, 0
    filled = [number for number, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _pieces(
    runs: Iterable[TextRun], em: float
) -> Iterator[tuple[str, frozenset[str], FreeTypeFont]]:
    for text, styles in runs:
        bold = bool(styles & {"strong", "th", "h1", "h2", "h3", "h4", "h5", "h6"})
        face = font(
            round(em * (0.92 if "code" in styles else 1)), bold, "em" in styles, "code" in styles
        )
        for piece in re.findall(r"[ \n]|[^ \n]+", re.sub(r"[ \t]+", " ", text)):
            yield piece, styles, face


def width_of(lines: list[list[PlacedWord]]) -> float:
    return max((line[-1].left + line[-1].width for line in lines if line), default=0)


class Sheet:
    """Strokes are noted and not drawn, since a slide may be set again at another size."""

    def __init__(self) -> None:
        self._strokes: list[Callable[[Image], object]] = []
        self.overflows = False
        """Whether anything is wider than its room."""

    def draw_on(self, image: Image) -> None:
        for stroke in self._strokes:
            stroke(image)

    def rectangle(self, box: Rectangle, colour: str, radius: float = 0) -> None:
        self._strokes.append(lambda image: Draw(image).rounded_rectangle(box, radius, colour))

    def letters(
        self, x: float, baseline: float, text: str, face: FreeTypeFont, colour: str
    ) -> None:
        place = round(x), round(baseline)
        self._strokes.append(lambda image: Draw(image).text(place, text, colour, face, "ls"))

    def picture(self, x: float, y: float, scaled: Callable[[], Image]) -> None:
        self._strokes.append(lambda image: image.paste(scaled(), (round(x), round(y))))

    def text(
        self,
        runs: Iterable[TextRun],
        em: float,
        box: tuple[float, float, float],
        colour: str,
        align: float = 0,
    ) -> float:
        """Set text from a box's left and top to its right, and return the bottom.

        `align` is the share of each line's spare room that goes before it.
        """
        left, top, right = box
        for line in lines_of(runs, em, right - left):
            spare = right - left - width_of([line])
            self.overflows |= spare < -1
            for word in line:
                x = left + align * spare + word.left
                ink = ACCENT if word.styles & {"a", "code"} else colour
                self.letters(x, top + em, word.text, word.font, ink)
                if "s" in word.styles:
                    self.rectangle((x, top + 0.68 * em, x + word.width, top + 0.73 * em), ink)
            top += LINE * em
        return top
