"""What the front end makes of a text: sentences of phrases of words."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]
"""A half-open range of characters of the input."""

Pronunciation = tuple[str, ...]
"""ARPAbet phones, with a stress digit on each vowel."""

PhraseKind = Literal["statement", "continuation", "question", "wh-question", "exclamation"]
"""How a phrase ends. A "question" asks for yes or no. A choice falls, as a "wh-question" does."""


SILENT = -120.0
"""The volume of a word that is to take its time and not be heard."""


@dataclass(frozen=True, slots=True)
class Word:
    """One spoken word. "$5" makes two, with the same span."""

    text: str
    """As spoken, in lower case."""
    span: Span
    phones: Pronunciation
    pos: str = "NN"
    """Its part of speech, as a Penn Treebank tag."""
    variants: tuple[Pronunciation, ...] = ()
    """Other ways to say it with the same meaning, among which an aligner may pick."""
    rate: float = 1.0
    """Its speed, as a multiple of the usual."""
    emphasis: float = 0.0
    """1 for `*word*` or moderate emphasis, 1.5 for `**word**` or strong, and -1 for reduced."""
    pitch: float = 0.0
    """Semitones above the usual."""
    volume: float = 0.0
    """Decibels above the usual. SSML's "silent" is `SILENT`."""
    accent: float | None = None
    """As `accents` gave it in the whole sentence. None until the sentence is parted."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """One or more words that are said without a break."""

    words: tuple[Word, ...]
    kind: PhraseKind = "statement"
    pause: float | None = None
    """Seconds of silence after it: 0 for none, and None to leave the length to the speaker."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A named place in a sentence, from SSML."""

    name: str
    word: int
    """How many words of the sentence come before it."""
    delay: float | None = None
    """Seconds after the last of those words, for a mark in a break. None puts it at the next."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something in a text that is not said or done as it is written."""

    kind: Literal["skipped", "gloss", "markup", "fault"]
    message: str
    span: Span
    text: str = ""
    """The words that are passed over."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """One or more phrases. Very long sentences come in several parts of bounded length."""

    phrases: tuple[Phrase, ...]
    span: Span
    marks: tuple[Mark, ...] = ()
    pause_before: float = 0.0
    """Seconds of silence asked for before the first word of a text."""
    ends_paragraph: bool = False
    ends_text: bool = False
    heading: bool = False

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for phrase in self.phrases for word in phrase.words)
