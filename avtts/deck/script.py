"""A script: the notes of each slide, divided by lines of `---`."""

import re
from typing import NamedTuple, Self

from avtts.deck.limits import MOST_SLIDES
from avtts.deck.records import Slide
from avtts.errors import AvttsError
from avtts_frontend.markup import format_of

_DIVIDER = re.compile(r"^[^\S\n]*(?:-{3,}|—-?)[^\S\n]*$", re.MULTILINE)
_PAGE_DIVIDER = re.compile(r"<hr\b[^<>]*>|<p>\s*(?:-{3,}|—-?)\s*</p>", re.IGNORECASE)
_HEADING = re.compile(r"#{1,6}[ \t]+(.+)")


class DeckScript(NamedTuple):
    parts: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        if format_of(text) == "html":  # As a Word document is, once it is read.
            parts = _PAGE_DIVIDER.split(text)
            parts[1:] = (f"<html>{part}" for part in parts[1:])
        else:
            parts = [part.strip() for part in _DIVIDER.split(re.sub(r"\r\n?", "\n", text))]
        if len(parts) > MOST_SLIDES + 2:
            raise AvttsError(f"The script has over {MOST_SLIDES} parts. Split the deck.")
        return cls(parts)

    def fitted(self, count: int) -> list[str]:
        """One part for each slide. A spare divider at the end, or at the start, is passed over."""
        parts = self.parts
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
            slide._replace(
                notes=part, title=found[1] if (found := _HEADING.match(part)) else slide.title
            )
            for slide, part in zip(slides, self.fitted(len(slides)), strict=True)
        ]
