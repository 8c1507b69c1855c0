"""What was said when. Times are seconds of the output."""

from typing import NamedTuple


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
