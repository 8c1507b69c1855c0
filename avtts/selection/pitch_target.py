"""The pitch contour to select for: the learned one, with what the text asks for beyond it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE, VOCALIC
from avtts.selection.context import COLUMN
from avtts_frontend.accents import FOCUS, NUCLEAR, accents
from avtts_frontend.features import word_ranges
from avtts_frontend.records import Phrase

SEMITONE = float(np.log(2) / 12)
_RANGE = 1.25
"""A model predicts the mean of all that a speaker might do, which is flatter than any of it."""
_FOCUS = 2.5 * SEMITONE
"""The rise of a word for each step by which its accent exceeds the nuclear one."""
QUESTION_RISE = 5.5 * SEMITONE
"""How far above its usual pitch a yes/no question ends."""


class Rise(NamedTuple):
    """A yes/no question, as numbers of phones."""

    first: int
    nucleus: int
    """Its last stressed vowel."""
    stop: int


def question_rises(phrases: Sequence[Phrase], features: NDArray[np.uint8]) -> Iterator[Rise]:
    ranges = iter(word_ranges(phrases))
    for phrase in phrases:
        words = [next(ranges) for _ in phrase.words]
        if phrase.kind == "question":
            first, stop = words[0][0], words[-1][1]
            phones, stress = features[first:stop, [COLUMN["phone"], COLUMN["stress"]]].T
            stressed = np.flatnonzero(VOCALIC[phones] & (stress > 0))
            yield Rise(first, first + stressed.max(initial=0), stop)


def pitch_target(
    phrases: Sequence[Phrase], features: NDArray[np.uint8], learned: NDArray
) -> tuple[NDArray, NDArray[np.bool_]]:
    """(2 * phones,) in log Hz from the usual, as the `learned` contour is; and where it is firm."""
    speech = (features[:, COLUMN["phone"]] != PAUSE).repeat(2)
    mean = learned[speech].mean()
    target, firm = mean + _RANGE * (learned - mean), np.zeros(len(learned), bool)
    for level, (first, stop) in zip(accents(phrases), word_ranges(phrases), strict=True):
        if level > NUCLEAR:
            stress = features[first:stop, COLUMN["stress"]].repeat(2)
            peak = np.where(stress == stress.max(), 1, 0.5)
            target[2 * first : 2 * stop] += _FOCUS * (level - NUCLEAR) * peak
            firm[2 * first : 2 * stop] = level > FOCUS
    for _, nucleus, stop in question_rises(phrases, features):
        tail = target[2 * nucleus : 2 * stop]
        tail[:] = np.maximum(tail, np.linspace(mean, mean + QUESTION_RISE, len(tail)))
        firm[2 * nucleus : 2 * stop] = True
    return target, firm
