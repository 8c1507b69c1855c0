"""How well the pitch of synthetic speech follows the real take of the same sentence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.pitch import pitch_marks
from avtts.lab.evaluation.takes import Spoken
from avtts_frontend.phones import VOWELS, bare

_FEWEST_PERIODS, _FEWEST_VOWELS = 3, 4


class Intonation(NamedTuple):
    """Of each vowel's median pitch, as means over the sentences."""

    correlation: float
    spread: float
    """The standard deviation within a sentence, in semitones."""
    natural_spread: float


def vowel_pitches(spoken: Spoken) -> list[list[float]]:
    """For each word, its vowels' median pitch in semitones, tracked in the sound. NaN for none."""
    marks, voiced = pitch_marks(spoken.audio, spoken.sample_rate)
    times = marks[:-1][voiced[:-1]] / spoken.sample_rate
    pitch = 12 * np.log2(spoken.sample_rate / np.diff(marks)[voiced[:-1]])

    def median(start: float, end: float) -> float:
        values = pitch[slice(*times.searchsorted([start, end]))]
        return float(np.median(values)) if len(values) >= _FEWEST_PERIODS else math.nan

    vowels = [phone for phone in spoken.phones if bare(phone.phone) in VOWELS]
    return [
        [median(v.start, v.end) for v in vowels if word.start <= v.start < word.end]
        for word in spoken.words
    ]


def _paired(ours: Spoken, real: Spoken) -> NDArray[np.float64]:
    """(2, vowels) the pitches of the words that have as many vowels in both."""
    words = zip(vowel_pitches(ours), vowel_pitches(real), strict=False)
    pairs = np.array([p for a, b in words if len(a) == len(b) for p in zip(a, b, strict=True)])
    return pairs[np.isfinite(pairs).all(axis=-1)].reshape(-1, 2).T


def measure_intonation(speeches: Sequence[Spoken], takes: Sequence[Spoken]) -> Intonation:
    pairs = (_paired(*both) for both in zip(speeches, takes, strict=True))
    rows = [
        (np.asarray(np.corrcoef(pitches))[0, 1], *pitches.std(axis=1))
        for pitches in pairs
        if pitches.shape[1] >= _FEWEST_VOWELS and pitches.std(axis=1).all()
    ]
    return Intonation(*(np.mean(rows, axis=0).tolist() if rows else [math.nan] * 3))
