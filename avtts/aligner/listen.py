"""Recognise the words of a long take, a little at a time."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from avtts.aligner.follow import best_chain, seconds_of_speech
from avtts.aligner.recogniser import Recogniser, Token
from avtts.aligner.script import Script
from avtts.analysis.levels import (
    FRAMES_PER_SECOND,
    SAMPLE_RATE,
    chunks,
    is_silent,
    is_slight,
    levels,
    pause_depth,
)
from avtts.media.formats import Samples

BREATH_LEVEL = 18.0
"""Decibels below the speech around it, from where on a sound is faint."""
BEHIND, AHEAD = 100, 200
"""The recogniser expects only the words of the script that are this near to the last one read."""
LOST = 1.0
"""Seconds. After so much speech that is none of those, it listens again for all the script."""

_recogniser_of_all = lru_cache(maxsize=1)(Recogniser)  # Many recordings may share one script.


def listen(sound: Iterable[Samples], since: float, script: Script) -> tuple[list[Token], float]:
    """The words in blocks of sound that start at `since` seconds, and the time of their end."""
    names = [entry.name for entry in script.entries]
    tokens, end, place = [], since, 0
    for start, chunk in chunks(sound, since):
        end = start + len(chunk) / SAMPLE_RATE
        if is_silent(chunk):
            continue
        near = script.entries[max(place - BEHIND, 0) : place + AHEAD]
        pins = best_chain(heard := _heard(chunk, Recogniser(near)), names)
        if len(near) < len(names) and _longest_unpinned(heard, pins) > LOST:
            pins = best_chain(heard := _heard(chunk, _recogniser_of_all(script.entries)), names)
        place = pins[max(pins)] if pins else place
        for token in heard:
            times = np.clip([start + token.start, start + token.end], start, end).tolist()
            tokens.append(token._replace(start=times[0], end=times[1]))
    return tokens, end


def _heard(chunk: Samples, recogniser: Recogniser) -> list[Token]:
    level, tokens = pause_depth(levels(chunk), 0.04), []
    for token in recogniser.hear(chunk):
        first, last = (max(round(t * FRAMES_PER_SECOND), 0) for t in (token.start, token.end))
        around = level[max(first - FRAMES_PER_SECOND, 0) : last + FRAMES_PER_SECOND]
        faint = level[first:last].max(initial=-np.inf) < around.max() - BREATH_LEVEL
        tokens.append(token._replace(faint=bool(faint) or is_slight(around)))
    return tokens


def _longest_unpinned(tokens: Sequence[Token], pins: dict[int, int]) -> float:
    """The most seconds of speech in a row that are no run of three words of the script."""
    in_order = [t for t, word in sorted(pins.items()) if pins.get(t + 1) == word + 1]
    runs = [first for first, second in pairwise(in_order) if second == first + 1]
    gaps = pairwise([-3, *runs, len(tokens)])
    return max(seconds_of_speech(tokens[before + 3 : after]) for before, after in gaps)
