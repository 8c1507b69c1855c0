"""Bring every utterance to one loudness, so that units of different takes join without a step."""

import numpy as np
from numpy.typing import NDArray

SPEECH_LEVEL = 10 ** (-23 / 20)
"""RMS of active speech, as a share of full scale."""
PEAK = 0.98
FRAME_SECONDS = 0.02
ACTIVE_MARGIN = 10 ** (-15.9 / 10)
"""A frame is speech if its power is within this of the speech's: the margin of ITU-T P.56."""


def active_level(samples: NDArray[np.float32], sample_rate: int) -> float:
    """The RMS of the speech in `samples`, however much silence is around it."""
    size = min(round(FRAME_SECONDS * sample_rate), len(samples))
    power = np.square(samples[: len(samples) // size * size], dtype=float).reshape(-1, size).mean(1)
    active = power
    while len(louder := power[power >= ACTIVE_MARGIN * active.mean()]) < len(active):
        active = louder
    return float(np.sqrt(active.mean()))


def levelled(samples: NDArray[np.float32], sample_rate: int) -> NDArray[np.float32]:
    """`samples` without offset and at `SPEECH_LEVEL`, or as near as their peak allows."""
    samples = samples - samples.mean()
    level = active_level(samples, sample_rate)
    if level == 0:
        return samples
    return samples * np.float32(min(SPEECH_LEVEL / level, PEAK / np.abs(samples).max()))
