"""A program that draws the pages of a PDF as FOLDER/1.png and so on, with PDFium.

    python pdf_pages.py PDF FOLDER WIDTH HEIGHT MOST_PAGES MOST_MEMORY

It prints lines of JSON: the number of pages, and then the title of each that it has drawn. PDFium
follows no link, and this build of it runs no script.
"""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

import pypdfium2 as pdfium

_SEARCHED = 2000
"""Characters of a page among which its title is sought."""


def draw_pages(pdf: Path, folder: Path, width: int, height: int, most: int) -> None:
    document = pdfium.PdfDocument(pdf)
    print(len(document), flush=True)
    bookmarks = _bookmarks(document)
    for index in range(len(document) if len(document) <= most else 0):
        page = document[index]
        scale = min(width / page.get_width(), height / page.get_height())
        image = page.render(scale * (1 - 1e-6), rev_byteorder=True).to_pil()  # It rounds up.
        even = [max(side // 2 * 2, 1) for side in image.size]
        image.crop((0, 0, *even)).save(folder / f"{index + 1}.png", compress_level=1)
        print(json.dumps(bookmarks.get(index) or _largest_text(page)), flush=True)
        page.close()


def _bookmarks(document: pdfium.PdfDocument) -> dict[int | None, str]:
    """By page. Exporters put "Slide 3" before a title, or in place of one."""
    return {
        place.get_index(): re.sub(r"^(Slide|Page) \d+(: |$)", "", mark.get_title())
        for mark in document.get_toc()
        if (place := mark.get_dest())
    }


def _largest_text(page: pdfium.PdfPage) -> str:
    """The first run of the page's largest letters."""
    text = page.get_textpage()
    letters = [text.get_text_range(n, 1) for n in range(min(text.count_chars(), _SEARCHED))]
    boxes = (text.get_charbox(n, loose=True) for n in range(len(letters)))
    heights = [top - bottom for _, bottom, _, top in boxes]
    largest = max((h for c, h in zip(letters, heights, strict=True) if c.isalpha()), default=0)
    title = ""
    for letter, height in zip(letters, heights, strict=True):
        if letter.isspace() or height > 0.9 * largest > 0:
            title += letter
        elif any(map(str.isalpha, title)):
            break
        else:
            title = ""
    return title


def _limit_memory(most: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Only Linux has such a limit.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


if __name__ == "__main__":
    width, height, most, memory = map(int, sys.argv[3:])
    _limit_memory(memory)
    draw_pages(Path(sys.argv[1]), Path(sys.argv[2]), width, height, most)
