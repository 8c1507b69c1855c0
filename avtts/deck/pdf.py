"""A PDF. Another process draws it, so that no page can hang or crash this one."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from avtts.deck import limits
from avtts.deck.programs import run_within
from avtts.deck.records import Easel, Slide
from avtts.errors import AvttsError


def read_pdf(path: Path, easel: Easel, most: int, check: Callable[[int], object]) -> list[Slide]:
    """No more than `most` pages are due. `check` is told how many there are, and may refuse."""
    limits.check_size(path, limits.MOST_BYTES)
    command = sys.executable, "-P", Path(__file__).with_name("pdf_pages.py"), path.resolve()
    seconds = limits.PDF_SECONDS + limits.PAGE_SECONDS * most
    try:
        told = run_within(seconds, *command, easel.folder, *easel.size, most, limits.PDF_MEMORY)
    except TimeoutError:
        raise AvttsError(
            f"{path.name} took over {seconds} seconds to draw. Export its slides as pictures."
        ) from None
    if not told:
        raise AvttsError(
            f"{path.name} is damaged, needs a password, or is not a PDF. Export it again."
        )
    count, *titles = map(json.loads, told.splitlines())
    check(count)
    if len(titles) < count:
        raise AvttsError(
            f"Slide {len(titles) + 1} of {path.name} cannot be drawn. Export the deck again."
        )
    return [Slide(page, title, "", easel.file(page)) for page, title in enumerate(titles, 1)]
