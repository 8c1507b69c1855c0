"""A script: the notes of each slide, divided by lines of `---`."""

import re
from typing import NamedTuple, Self

from avtts.deck.limits import MOST_SLIDES
from avtts.deck.records import Slide
from avtts.errors import AvttsError
from avtts_frontend.markup import format_of, written_words

_DIVIDER = re.compile(r"^[^\S\n]*(?:-{3,}|—-?)[^\S\n]*$", re.MULTILINE)
_PAGE_DIVIDER = re.compile(r"<hr\b[^<>]*>|<p>\s*(?:-{3,}|—-?)\s*</p>", re.IGNORECASE)
_TAG = re.compile(r"<(?!math)[^<>]*>")
_HEADING = re.compile(
    r"#{1,6}[ \t].+|<html>(?:\s*<(?!h\d)[^<>]*>)*+\s*<h\d.*?</h\d>", re.IGNORECASE
)
_FRONT_MATTER = re.compile(r"[a-z][\w-]*:.*(?:\n(?:[a-z][\w-]*:|[ \t-]).*)*+")


class DeckScript(NamedTuple):
    parts: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        if format_of(text) == "html":  # As a Word document is, once it is read.
            parts = _PAGE_DIVIDER.split(text)
            parts[1:] = (f"<html>{part}" for part in parts[1:])
            parts = [part if _TAG.sub("", part).strip() else "" for part in parts]
        else:
            parts = [part.strip() for part in _DIVIDER.split(re.sub(r"\r\n?", "\n", text))]
        if len(parts) > MOST_SLIDES + 2:
            raise AvttsError(f"The script has over {MOST_SLIDES} parts. Split the deck.")
        return cls(parts)

    def fitted(self, count: int) -> list[str]:
        """One part for each slide. Spare dividers at the ends, and front matter, are left out."""
        parts = self.parts
        if len(parts) > count + 1 and not parts[0] and _FRONT_MATTER.fullmatch(parts[1]):
            parts = parts[2:]
        if len(parts) > count and not parts[-1]:
            parts = parts[:-1]
        if len(parts) > count and not parts[0]:
            parts = parts[1:]
        if len(parts) != count:
            raise AvttsError(
                f"The deck has {count} slide{'s' * (count != 1)}, but the script has "
                f"{len(parts)} part{'s' * (len(parts) != 1)}. Put a line of --- between each "
                "slide's words and the next's. A part may be empty."
            )
        return parts

    def applied(self, slides: list[Slide]) -> list[Slide]:
        """The slides with these notes. A heading that opens a part is its slide's title."""
        return [
            slide._replace(notes=part, title=_heading(part) or slide.title)
            for slide, part in zip(slides, self.fitted(len(slides)), strict=True)
        ]


def _heading(part: str) -> str:
    """That which opens a part, without its markup."""
    found = _HEADING.match(part)
    return " ".join(word for word, *_ in written_words(found[0])) if found else ""
