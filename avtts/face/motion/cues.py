"""What in a passage the face answers to. Times are seconds from the passage's start."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from avtts.timeline import Timeline
from avtts_frontend.accents import accents
from avtts_frontend.features import word_ranges
from avtts_frontend.records import PhraseKind, Word

_PEAK = 0.07
"""Into its vowel, at most, an accent has its peak."""


class Accent(NamedTuple):
    time: float
    strength: float
    """As `avtts_frontend.accents` gives it."""


class TimedPhrase(NamedTuple):
    kind: PhraseKind
    start: float
    end: float
    accents: list[Accent]


def timed_phrases(timeline: Timeline) -> Iterator[TimedPhrase]:
    bounds = (timeline.phone_bounds / timeline.media.sample_rate).tolist()
    words = zip(word_ranges(timeline.phrases), accents(timeline.phrases), strict=True)
    for phrase in timeline.phrases:
        ranges, strengths = zip(*islice(words, len(phrase.words)), strict=True)
        peaks = []
        for word, (first, _), strength in zip(phrase.words, ranges, strengths, strict=True):
            if strength:
                vowel = first + _stressed(word)
                start, end = bounds[vowel : vowel + 2]
                peaks.append(Accent(min((start + end) / 2, start + _PEAK), strength))
        yield TimedPhrase(phrase.kind, bounds[ranges[0][0]], bounds[ranges[-1][1]], peaks)


def _stressed(word: Word) -> int:
    """The place of the vowel with the most stress."""
    ranks = ["021".find(phone[-1]) for phone in word.phones]
    return ranks.index(max(ranks))
