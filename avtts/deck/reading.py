"""Read a deck of any kind."""

from pathlib import Path

from avtts.deck import limits, pictures
from avtts.deck.records import Easel, Slide
from avtts.deck.script import DeckScript
from avtts.errors import AvttsError

POWERPOINT, MARKDOWN = (".pptx", ".pptm"), (".md", ".markdown")
_LONGEST_TITLE = 100


def read_deck(path: Path, script: str | None, easel: Easel) -> list[Slide]:
    """Every slide is drawn, and so checked. A `script` takes the place of the deck's own notes."""
    words = None if script is None else DeckScript.of(script)
    slides = _slides(path, words, easel)
    slides = words.applied(slides) if words else slides
    if sum(len(slide.notes) for slide in slides) > limits.MOST_TEXT:
        raise AvttsError(f"The notes have over {limits.MOST_TEXT:,} characters. Split the deck.")
    return [slide._replace(title=_one_line(slide.title)) for slide in slides]


def _slides(path: Path, script: DeckScript | None, easel: Easel) -> list[Slide]:
    """A reader is imported only for a deck of its kind."""
    ending = path.suffix.lower() if path.is_file() else ""
    if ending in POWERPOINT:
        from avtts.deck.powerpoint import read_powerpoint

        return read_powerpoint(path, easel)
    if ending in MARKDOWN:
        from avtts.deck.marp import read_marp

        return read_marp(path, easel)
    if not path.exists():
        raise AvttsError(f"There is no deck at {path}. Check its name.")
    if not (path.is_dir() or ending in (".pdf", *pictures.ENDINGS)):
        raise AvttsError(
            f"{path.name} is not a kind of deck that avtts reads. Save it as .pptx or .pdf, "
            "or give Markdown or a folder of pictures."
        )
    if script is None:
        raise AvttsError(
            f"{path.name} has no notes. Give a script (-f FILE), with a line of --- between slides."
        )
    if ending == ".pdf":
        from avtts.deck.pdf import read_pdf

        return read_pdf(path, easel, len(script.parts), script.fitted)
    return pictures.read_pictures(path)


def _one_line(title: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in title).split())
    return line if len(line) <= _LONGEST_TITLE else line[: _LONGEST_TITLE - 1] + "…"
