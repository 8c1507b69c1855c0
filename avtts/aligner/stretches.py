"""Cut a long sound at its pauses, by its level alone."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.aligner.forced import LONGEST_PASS
from avtts.aligner.portions import CLEAR_PAUSE, MARGIN, SHORTEST_PORTION
from avtts.analysis.levels import (
    FRAMES_PER_SECOND,
    HOP,
    MIN_CONTRAST,
    SAMPLE_RATE,
    VOICE_RANGE,
    is_silent,
    is_slight,
    levels,
    pause_depth,
)
from avtts.media.decode_sound import stream_sound
from avtts.media.formats import Samples

SPEECH_RANGE = 35.0
"""Decibels below the loud vowels from where on it is quiet, unless the noise is louder."""
WEAK_ONSET, FIRST_WORD = 25, 80
"""Frames of a stretch that tell its first word: before it is first loud, and from then on."""
MOST_PEEKS = 3
"""So many later stretches are looked into, if those before may be clicks."""
_LONGEST, _MARGIN, _PAUSE, _SHORTEST = (
    round(seconds * FRAMES_PER_SECOND)
    for seconds in (LONGEST_PASS, MARGIN, CLEAR_PAUSE, SHORTEST_PORTION)
)

_TimedSound = tuple[float, Samples]


class Stretch(NamedTuple):
    start: float
    samples: Samples
    ahead: Samples
    """The start of what comes next, without the silence between."""
    more_to_come: bool
    """Whether a later one is surely more than a click or a cough."""


def sounding_stretches(path: Path) -> Iterator[Stretch]:
    """Each is short enough for one pass to align, and long silences are left out."""
    waiting: list[_TimedSound] = []
    for start, samples in _cut_at_pauses(path):
        waiting.append((start, samples.copy()))
        if not is_slight(levels(samples)):
            yield from islice(_stretches(waiting, more_to_come=True), len(waiting) - 1)
            del waiting[:-1]
    yield from _stretches(waiting, more_to_come=False)


def _stretches(cuts: Sequence[_TimedSound], more_to_come: bool) -> Iterator[Stretch]:
    for place, (start, samples) in enumerate(cuts, 1):
        peeks = [_first_word(later) for _, later in cuts[place : place + MOST_PEEKS]]
        yield Stretch(start, samples, np.concatenate([samples[:0], *peeks]), more_to_come)


def _first_word(samples: Samples) -> Samples:
    level = levels(samples)
    loud = int(np.argmax(level > level.max() - 2 * VOICE_RANGE))
    return samples[max(loud - WEAK_ONSET, 0) * HOP : (loud + FIRST_WORD) * HOP]


def _cut_at_pauses(path: Path) -> Iterator[_TimedSound]:
    blocks, held, position = stream_sound(path, SAMPLE_RATE), np.zeros(0, np.float32), 0
    while True:
        while len(held) <= _LONGEST * HOP and (block := next(blocks, None)) is not None:
            held = np.concatenate([held, block])
        window, goes_on = held[: _LONGEST * HOP], len(held) > _LONGEST * HOP
        if not is_silent(window):
            first, stop = (HOP * frame for frame in _first_stretch(window, goes_on))
        elif goes_on:
            first = stop = (_LONGEST - _MARGIN) * HOP
        else:
            return
        if first < stop:
            yield (position + first) / SAMPLE_RATE, held[first:stop]
        held, position = held[stop:], position + stop


def _first_stretch(samples: Samples, goes_on: bool) -> tuple[int, int]:
    """Its frames, up to the first clear pause or else the deepest. None, after a long silence."""
    level = levels(samples)
    smooth, depth = pause_depth(level, 0.04), pause_depth(level, 0.3)
    least = max(smooth.max() - SPEECH_RANGE, smooth.min() + MIN_CONTRAST / 2)
    sounding = np.append(np.flatnonzero(smooth > least), len(level))
    if (first := int(sounding[0]) - _MARGIN) > 0:
        return first, first
    ends = (np.diff(sounding) > _PAUSE) & (sounding[1:] - sounding[0] > _SHORTEST + _PAUSE)
    if ends.any():
        pause, speech = sounding[ends.argmax() :][:2].tolist()
        return 0, min((pause + speech) // 2, pause + _MARGIN)
    return 0, _SHORTEST + int(depth[_SHORTEST:].argmin()) if goes_on else len(level)
