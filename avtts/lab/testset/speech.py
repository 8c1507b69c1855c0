"""Sound with its marks, and fitting it to the phone boundaries of another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from avtts.building.level import active_level, levelled
from avtts.errors import UnusableRecording
from avtts.lab.wsola import wsola
from avtts.media.decode_sound import resample
from avtts.media.formats import Samples
from avtts.render.passage import Passage
from avtts.store.records import Alignment
from avtts.timing import TimedPhone, TimedUnit, TimedWord, timed_phones, timed_words
from avtts_frontend import Phrase
from avtts_frontend.features import phone_sequence, word_ranges
from avtts_frontend.phones import bare

_EDGE_SECONDS = 0.04
"""So much of a pause, next to speech, holds the speech's own onset or decay and keeps its speed."""
_FADE_SECONDS = 0.008


class Warp(NamedTuple):
    """Knots in seconds. Equal outputs skip some sound, and equal sources wait in a pause."""

    output: NDArray[np.float64]
    source: NDArray[np.float64]


@dataclass(frozen=True)
class TimedSound:
    """The sound of one sentence."""

    samples: Samples
    sample_rate: int
    phrases: tuple[Phrase, ...]
    bounds: NDArray[np.float64]
    """(phones + 1,) seconds, for the phones of `phone_sequence`."""
    units: tuple[TimedUnit, ...] = ()
    """What it was joined from, unless it is a recording."""

    @classmethod
    def of_passage(cls, passage: Passage, sample_rate: int) -> Self:
        timeline = passage.timeline
        samples = resample(passage.sound[:], timeline.media.sample_rate, sample_rate)
        bounds = np.array([0, *(phone.end for phone in timeline.phones())])
        return cls(samples, sample_rate, timeline.phrases, bounds, tuple(timeline.units()))

    @classmethod
    def of_recording(cls, samples: Samples, sample_rate: int, alignment: Alignment) -> Self:
        bounds = np.minimum(alignment.bounds, len(samples) / sample_rate)
        bounds[-1] = len(samples) / sample_rate
        return cls(samples, sample_rate, alignment.phrases, bounds)

    def phones(self) -> Iterator[TimedPhone]:
        return timed_phones(self.phrases, self.bounds.tolist())

    def words(self) -> Iterator[TimedWord]:
        return timed_words(self.phrases, self.bounds.tolist())


def equally_loud(sounds: Iterable[Samples], sample_rate: int) -> list[Samples]:
    """All at the usual level of speech, or at the highest at which none of them clips."""
    sounds = [levelled(sound, sample_rate) for sound in sounds]
    levels = [active_level(sound, sample_rate) for sound in sounds]
    return [sound * (min(levels) / level) for sound, level in zip(sounds, levels, strict=True)]


def fitted(spoken: TimedSound, target: TimedSound, room: Samples) -> tuple[TimedSound, Warp]:
    """`spoken` in time with `target`. A pause that it lacks is filled with the sound of `room`."""
    words, theirs = list(spoken.words()), list(target.words())
    if [word.word for word in words] != [word.word for word in theirs]:
        raise UnusableRecording("its words read differently out of their context")
    times = _word_knots(spoken, target)
    ends = np.array([target.bounds[-1], spoken.bounds[-1]])
    warp = Warp(*np.array(list(_with_pauses(times, ends))).T)

    samples, source = _with_room(spoken, warp, room)
    output = warp.output * spoken.sample_rate
    output[-1] = len(target.samples)
    samples = wsola(samples, spoken.sample_rate, output, source)

    # Each word keeps its own phones, and takes the target's pause.
    ways = iter(word.phones for phrase in spoken.phrases for word in phrase.words)
    phrases = tuple(
        replace(phrase, words=tuple(replace(word, phones=next(ways)) for word in phrase.words))
        for phrase in target.phrases
    )
    bounds = np.append(np.zeros(len(phone_sequence(phrases))), target.bounds[-1])
    ranges = zip(word_ranges(phrases), word_ranges(spoken.phrases), times, strict=True)
    for (first, stop), (start, end), within in ranges:
        bounds[first : stop + 1] = np.interp(spoken.bounds[start : end + 1], *within.T[::-1])
    moved = np.interp([unit[-2:] for unit in spoken.units] or [], *warp[::-1]).tolist()
    units = tuple(TimedUnit(*u[:-2], *t) for u, t in zip(spoken.units, moved, strict=True))
    return TimedSound(samples, spoken.sample_rate, phrases, bounds, units), warp


def _word_knots(spoken: TimedSound, target: TimedSound) -> list[NDArray[np.float64]]:
    """For each word, (knots, 2) the times of its matching boundaries: the target's, and its own."""
    ours, theirs = (list(map(bare, phone_sequence(s.phrases))) for s in (spoken, target))
    knots = []
    ranges = zip(word_ranges(target.phrases), word_ranges(spoken.phrases), strict=True)
    for (first, stop), (start, end) in ranges:
        a, b = np.array(matching_bounds(theirs[first:stop], ours[start:end])).T
        knots.append(np.column_stack([target.bounds[first + a], spoken.bounds[start + b]]))
    return knots


def matching_bounds(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The boundaries that two pronunciations share, by number, ascending in both.

    A phone that only one of them has shares the time of a neighbour.
    """
    pairs = [(0, 0)]
    for _, i, i_stop, j, j_stop in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        steps = range(1, i_stop - i) if i_stop - i == j_stop - j else ()
        for a, b in [*((i + step, j + step) for step in steps), (i_stop, j_stop)]:
            if pairs[-1][0] < a < len(ours) and pairs[-1][1] < b < len(theirs):
                pairs.append((a, b))
    return [*pairs, (len(ours), len(theirs))]


def _with_pauses(words: Sequence[NDArray], end: NDArray) -> Iterator[NDArray[np.float64]]:
    """The knots of the words, and between them those that keep the edges of a pause as they are."""
    before = np.zeros(2)
    yield before
    for knots in [*words, end[None]]:
        if (edge := min(_EDGE_SECONDS, (knots[0] - before).min() / 3)) > 0:
            yield from (before + edge, knots[0] - edge)
        yield from knots
        before = knots[-1]


def _with_room(spoken: TimedSound, warp: Warp, room: Samples) -> tuple[Samples, NDArray]:
    """The samples with `room` put in wherever the map waits, and the knots' places in them."""
    sample_rate = spoken.sample_rate
    waits = np.rint(np.diff(warp.output) * (np.diff(warp.source) == 0) * sample_rate).astype(int)
    cuts = np.rint(warp.source[:-1][waits > 0] * sample_rate).astype(int)
    gaps = np.full(len(spoken.samples), np.inf)
    for cut in cuts:
        np.minimum(gaps, np.abs(np.arange(len(gaps)) - cut), out=gaps)
    faded = spoken.samples * np.minimum(gaps / (_FADE_SECONDS * sample_rate), 1).astype(np.float32)
    samples = np.insert(faded, cuts.repeat(waits[waits > 0]), np.resize(room, waits.sum()))
    return samples, warp.source * sample_rate + np.append([0], waits.cumsum())
