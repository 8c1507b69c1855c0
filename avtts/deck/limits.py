"""What a deck may hold, and how long other programs may take over it."""

from pathlib import Path

from avtts.errors import AvttsError

MOST_SLIDES = 1000
MOST_BYTES = 1_000_000_000
"""Of a PDF, and of a PowerPoint file once it is unpacked."""
MOST_PARTS, MOST_XML_BYTES = 20_000, 100_000_000
"""Within a PowerPoint file."""
MOST_TEXT = 2_000_000
"""Bytes of Markdown, and characters of notes."""
MOST_BREAKS = 3600
"""Seconds of pauses that the notes ask for."""
LIBREOFFICE_SECONDS = 300
PDF_SECONDS, PAGE_SECONDS, PDF_MEMORY = 60, 2, 4 << 30
"""For drawing a PDF: seconds in all, more for each page, and bytes."""


def check_size(path: Path, most: int) -> None:
    if path.stat().st_size > most:
        raise AvttsError(f"{path.name} is over the limit of {most // 10**6} MB. Split the deck.")


def check_count(count: int, name: str) -> None:
    if not count:
        raise AvttsError(f"{name} has no slides to show. Add some.")
    if count > MOST_SLIDES:
        raise AvttsError(f"{name} has over {MOST_SLIDES} slides. Split the deck.")
