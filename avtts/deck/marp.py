"""Markdown in Marp's convention: a rule between slides, and notes in comments."""

import re
from base64 import b64decode
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from PIL import Image

from avtts.deck import limits
from avtts.deck.comments import notes_in, parse_with_comments
from avtts.deck.inline import plain_text
from avtts.deck.pictures import PAPER
from avtts.deck.records import Easel, Slide
from avtts.deck.theme import draw_slide
from avtts.errors import AvttsError
from avtts.media.fonts import missing_letters
from avtts.media.images import read_image
from avtts_frontend import read_text

_FRONT_MATTER = re.compile(
    r"\s*---+[ \t]*\n(?:(?:[ \t]*+(?:#.*)?\n)*+[\w$-]+ *:.*\n(?:(?!<!--).*\n)*?)??---+[ \t]*$",
    re.MULTILINE,
)
_HEADING_DIVIDER = re.compile(r"^(?:<!--)?[ \t]*headingDivider *: *(\d|\[[\d, ]+\])", re.MULTILINE)


def read_marp(path: Path, easel: Easel) -> list[Slide]:
    limits.check_size(path, limits.MOST_TEXT)
    text = re.sub(r"\r\n?", "\n", read_text(path))
    front = _FRONT_MATTER.match(text)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # No link is followed.
    blocks = parse_with_comments(parser, text[front.end() if front else 0 :]).children
    pages = _pages(blocks, _dividing_headings(text))
    limits.check_count(len(pages), path.name)
    slides = []
    for number, page in enumerate(pages, 1):
        title = next((plain_text(block) for block in page if block.type == "heading"), "")
        slide = Slide(number, title, "", easel.file(number))
        try:
            slides.append(slide._replace(notes="\n\n".join(notes_in(page))))
            image = draw_slide(page, easel, partial(_picture, path.parent))
        except AvttsError as error:
            raise AvttsError(f"On {slide.name} of {path.name}: {error}") from None
        image.save(slide.picture, compress_level=1)
        if missing := missing_letters("".join(map(plain_text, page))):
            easel.warn(f"On {slide.name}, the font has no {' '.join(missing[:10])}.")
    return slides


def _dividing_headings(text: str) -> set[str]:
    """Those that start a slide: down to a level, or of a list of levels."""
    if not (found := _HEADING_DIVIDER.search(text)):
        return set()
    levels = range(1, int(found[1]) + 1) if found[1].isdigit() else re.findall(r"\d", found[1])
    return {f"h{level}" for level in levels}


def _pages(blocks: list[Node], dividers: set[str]) -> list[list[Node]]:
    pages: list[list[Node]] = [[]]
    for block in blocks:
        if block.type == "hr" or (block.tag in dividers and any(map(plain_text, pages[-1]))):
            pages.append([])
        if block.type != "hr":
            pages[-1].append(block)
    return pages[not pages[0] : len(pages) - (not pages[-1])]  # Less a spare rule at either end.


def _picture(folder: Path, address: str) -> Image.Image:
    """Only from the deck itself, or from a file within its folder."""
    if data := re.fullmatch(
        r"data:[^,]*;base64,((?:[\w+/]{4})*(?:[\w+/]{2}[\w+/=]=)?)", address, re.ASCII
    ):
        return read_image(b64decode(data[1].replace("_", "/")), "A picture", PAPER)
    name = unquote(address).replace("\0", "")[:250]
    if re.match(r"\w\w+:|[/\\]{2}", name):
        raise AvttsError(f"{name} is not fetched. Save the picture beside the deck, and name that.")
    if not (file := (folder / name).resolve()).is_relative_to(folder.resolve()):
        raise AvttsError(f"{name} is outside the deck's folder. Copy it into that folder.")
    file = file if file.exists() else folder / file.name  # A browser sends files without folders.
    if file.is_symlink() or not file.is_file():
        raise AvttsError(f"There is no picture {name}. Put it beside the deck.")
    return read_image(file, name, PAPER)
