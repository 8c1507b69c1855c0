"""Notice a low and a high voice in one corpus, such as a man's and a woman's.

Pitch cannot tell two men or two women apart. Neither is it moved by another room or microphone.
"""

import numpy as np
from numpy.typing import NDArray

LEAST_INTERVAL = 7.0
"""Semitones between two speakers. Nearly all of a reader's sentences are within 4 of the usual."""
MOST_BETWEEN = 0.1
"""The utterances in the middle third of that interval, as a share of the rarer speaker's."""
FEWEST, LEAST_SHARE = 4, 0.02
"""Of the rarer speaker's utterances. Fewer may be exclamations, or creak."""
FEWEST_PERIODS = 30


def usual_pitch(marks: NDArray, voiced: NDArray[np.bool_], sample_rate: int) -> float:
    """The median F0 of an utterance in Hz, or NaN if little of it is voiced."""
    periods = np.diff(marks)[voiced[:-1]]
    return sample_rate / float(np.median(periods)) if len(periods) >= FEWEST_PERIODS else np.nan


def low_and_high_speakers(pitches: NDArray[np.floating]) -> list[NDArray[np.int64]]:
    """The places of each one's utterances, or nothing if these pitches may be one speaker's."""
    semitones = 12 * np.log2(pitches)
    order = np.argsort(semitones)[: np.count_nonzero(~np.isnan(semitones))]
    rising, fewest = semitones[order], max(FEWEST, round(LEAST_SHARE * len(order)))
    splits = np.arange(fewest, len(order) - fewest + 1)
    low, high = rising[splits // 2], rising[(splits + len(order)) // 2]  # Each side's median.
    first, last = rising.searchsorted([(2 * low + high) / 3, (low + 2 * high) / 3])
    in_gap = (first <= splits) & (splits <= last)
    is_clear = last - first <= MOST_BETWEEN * np.minimum(splits, len(order) - splits)
    found = splits[in_gap & is_clear & (high - low >= LEAST_INTERVAL)]
    if not len(found):
        return []
    widest = found[(rising[found] - rising[found - 1]).argmax()]
    return [np.sort(order[:widest]), np.sort(order[widest:])]
