"""Chance that is a function of the clock, so that any moment can be planned on its own."""

from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray


def chance(purpose: str, numbers: ArrayLike) -> NDArray[np.float64]:
    """A draw from 0 to 1 for each whole number, by the SplitMix64 hash. Purposes are unrelated."""
    bits = np.array(numbers, np.int64, ndmin=1).view(np.uint64) + (crc32(purpose.encode()) << 32)
    bits *= 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return (bits ^ bits >> 31) / 2.0**64


def either_way(purpose: str, numbers: ArrayLike) -> NDArray[np.float64]:
    """Likewise from -1 to 1."""
    return 2 * chance(purpose, numbers) - 1


def wander(purpose: str, times: NDArray, step: float) -> NDArray[np.float64]:
    """A smooth path within -1 and 1 that forgets itself in three steps: a quadratic B-spline."""
    places = times / step + chance(purpose, 0)
    knots, part = np.floor(places), places % 1
    before, at, after = (either_way(purpose, knots + offset) for offset in (-1, 0, 1))
    return at + (before - at) * (1 - part) ** 2 / 2 + (after - at) * part**2 / 2


def scattered(
    purpose: str, start: float, end: float, usual: float, least: float
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The numbers and times of events that come at uneven gaps, from before `start` to `end`."""
    numbers = np.arange(int(start // usual) - 2, int(end // usual) + 1)
    return numbers, numbers * usual + chance(purpose, numbers) * (usual - least)
