"""What was said when. Times are seconds of the output."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from avtts_frontend.features import phone_sequence, word_ranges
from avtts_frontend.phones import viseme
from avtts_frontend.records import Phrase


class TimedWord(NamedTuple):
    word: str
    span: tuple[int, int]
    """The characters of the input that it came from."""
    start: float
    end: float


class TimedPhone(NamedTuple):
    phone: str
    """ARPAbet with a stress digit on vowels, or SIL for a pause."""
    viseme: str
    start: float
    end: float


class TimedUnit(NamedTuple):
    """A stretch of one recording, and where it was put."""

    recording: str
    source_start: float
    source_end: float
    start: float
    end: float


class TimedMark(NamedTuple):
    """A `<mark>` of SSML."""

    name: str
    time: float


class Cue(NamedTuple):
    """A subtitle, of one line or two."""

    text: str
    start: float
    end: float


def timed_phones(phrases: Sequence[Phrase], bounds: Sequence[float]) -> Iterator[TimedPhone]:
    """The phones of `phrases`, pauses included, between `bounds` (phones + 1,)."""
    for phone, times in zip(phone_sequence(phrases), pairwise(bounds), strict=True):
        yield TimedPhone(phone, viseme(phone), *times)


def timed_words(phrases: Sequence[Phrase], bounds: Sequence[float]) -> Iterator[TimedWord]:
    """The words of `phrases`, given the `bounds` of their phones."""
    words = (word for phrase in phrases for word in phrase.words)
    for word, (first, stop) in zip(words, word_ranges(phrases), strict=True):
        yield TimedWord(word.text, word.span, bounds[first], bounds[stop])
