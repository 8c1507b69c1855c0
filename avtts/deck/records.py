"""What every reader of decks is given, and gives."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Warn = Callable[[str], object]
log_warning: Warn = logging.getLogger("avtts.deck").warning


class Easel(NamedTuple):
    """Where slides are drawn. They wait on disk, so that a long deck takes no more memory."""

    folder: Path
    size: tuple[int, int]
    """The pixels that a slide may fill."""
    covered: int = 0
    """Those at its right of which the presenter covers the lower part."""
    upright: bool = False
    """Whether the screen is a phone's."""
    warn: Warn = log_warning

    def file(self, page: int) -> Path:
        return self.folder / f"{page}.png"


class Slide(NamedTuple):
    number: int
    """As its author sees it, which counts hidden slides."""
    title: str
    notes: str
    picture: Path

    @property
    def name(self) -> str:
        return f'slide {self.number} ("{self.title}")' if self.title else f"slide {self.number}"

    @property
    def chapter(self) -> str:
        return self.title or f"Slide {self.number}"
