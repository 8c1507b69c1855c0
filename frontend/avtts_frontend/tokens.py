"""Tokens: the spoken words of a text and what stands between them, before they have phones."""

from typing import Literal, NamedTuple

from avtts_frontend.records import Pronunciation, Span

TokenKind = Literal[
    "word",
    "letter",  # Said by its name.
    "stutter",  # The first letters of the next word, as a false start.
    "ending",  # The "'s" or "s" of the word before.
    "break",  # Ends a phrase. Its text is the punctuation mark.
    "stop",  # Ends a sentence.
    "paragraph",  # Ends a paragraph.
    "pause",  # Ends a phrase with `value` seconds of silence.
    "style",  # For the words that follow, the field of `Style` that it names is `value`.
    "heading",  # The block that it is in is a heading.
    "mark",  # A named place.
    "mute",  # Text that others speak for. Its own text is "read" unless the user gave their words.
    "cell",  # Parts two cells of a table.
    "unreadable",  # A word in a script that cannot be read, or a damaged character.
    "gloss",  # Such a word where a reader would pass over it.
    "notice",  # Its text tells the user of markup that is not followed.
    "open",  # Markup that text still to come may close, so that nothing after it is certain.
]


SPOKEN = ("word", "letter", "stutter")


class Style(NamedTuple):
    """How markup asks for a word to be said, in the units of `Word`."""

    rate: float = 1.0
    emphasis: float = 0.0
    pitch: float = 0.0
    volume: float = 0.0


class Token(NamedTuple):
    kind: TokenKind
    text: str
    span: Span
    phones: Pronunciation = ()
    """Given only where the user has fixed them."""
    value: float = 0.0
    style: Style = Style()

    @property
    def ends_block(self) -> bool:
        """Whether markup, and not punctuation, ends a sentence here."""
        return self.kind in ("stop", "paragraph") and not self.text
