"""The map from output samples to source samples, from which sound, frames and marks derive."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray


def frame_start(number: int, fps: Fraction, sample_rate: int) -> int:
    """The output sample at which a frame starts. Frames are rounded to samples only here."""
    return round(number * sample_rate / fps)


@dataclass(frozen=True)
class Timeline:
    """One sentence. The map is linear between the knots of a unit, and holds between units."""

    output: NDArray[np.float64]
    """(knots,) samples from the start of the sentence, never descending."""
    source: NDArray[np.int64]
    """(knots,) samples on the voice's axis."""
    first_knots: NDArray[np.int64]
    """(units + 1,)"""
    phones: NDArray[np.uint8]
    """(phones,) their numbers, with a pause first and last."""
    phone_bounds: NDArray[np.float64]
    """(phones + 1,) output samples, from 0 to the sentence's length."""

    @property
    def ends(self) -> NDArray[np.int64]:
        """(2, units) the first and the last knot of each unit."""
        return np.array([self.first_knots[:-1], self.first_knots[1:] - 1])

    def source_at(self, units: NDArray[np.int64], times: NDArray) -> NDArray[np.float64]:
        """Where each unit's recording is at an output time. Past its ends, it runs on."""
        first, last = self.ends[:, units]
        knots = np.clip(self.output.searchsorted(times, "right") - 1, first, last)
        inside = (times >= self.output[first]) & (knots < last)
        left, right = np.where(inside, [knots, knots + 1], [first, last])
        speed = (self.source[right] - self.source[left]) / (self.output[right] - self.output[left])
        return self.source[knots] + (times - self.output[knots]) * speed
