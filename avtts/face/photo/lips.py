"""Find the edges of a portrait's lips."""

from typing import NamedTuple

import numpy as np

from avtts.analysis.tracking import (
    INNER_LIP,
    LEFT_CORNER,
    LOWER_LIP,
    OUTER_LIP,
    RIGHT_CORNER,
    UPPER_LIP,
)
from avtts.face.landmarks import Landmarks, ramp, smooth

STEP = 0.004
"""Eye spans between the samples of a search."""
PARTED = 0.018
"""Lips that are tracked as further apart than this are open."""
REACH = 0.024
"""How far an edge may lie from its landmarks."""


class Lips(NamedTuple):
    """Heights in face space, at each `x` from one corner of the mouth to the other."""

    x: np.ndarray
    upper_border: np.ndarray
    upper_edge: np.ndarray
    lower_edge: np.ndarray
    lower_border: np.ndarray

    @property
    def parted(self) -> bool:
        return bool((self.lower_edge > self.upper_edge).any())


def find_lips(yuv: np.ndarray, face: Landmarks) -> Lips:
    """The lips in a (height, width, 3) picture. Landmarks just miss their edges."""
    x = np.arange(face.points[LEFT_CORNER].real, face.points[RIGHT_CORNER].real, STEP)
    upper_border, upper, lower, lower_border = (
        smooth(face.contour(numbers, x), x, 0.015)
        for numbers in (
            OUTER_LIP[:11],
            INNER_LIP[:11],
            INNER_LIP[10:] + INNER_LIP[:1],
            OUTER_LIP[10:] + OUTER_LIP[:1],
        )
    )
    offsets = np.arange(-REACH, REACH + STEP / 4, STEP / 2)[:, None]

    def near(line: np.ndarray) -> np.ndarray:
        return face.sample(yuv, x, line + offsets).astype(float)

    def follow(line: np.ndarray, score: np.ndarray) -> np.ndarray:
        score = score / (score.std() + 1) - (offsets / REACH) ** 2
        return smooth(line + offsets[best_path(score), 0], x, max(0.008, 1.5 * face.pixel))

    if (face.points[LOWER_LIP] - face.points[UPPER_LIP]).imag < PARTED:
        middle = (upper + lower) / 2
        seam = follow(middle, -near(middle)[..., 0])
        return Lips(x, upper_border, seam, seam, lower_border)
    # Gums are as red as lips, so no edge counts that is far below the upper landmarks.
    upper = follow(upper, -np.gradient(redness(near(upper)), axis=0) * (offsets < 0.007))
    lower = follow(lower, np.gradient(redness(near(lower)), axis=0))
    # The edges meet at the corners, and keep a little inside the lips, clear of any tooth.
    inside = ramp(np.minimum(x - x[0], x[-1] - x), 0, 0.03)
    middle = (upper + lower) / 2
    half = inside * (np.maximum(lower - upper, 0) / 2 + 0.002 + 0.6 * face.pixel)
    return Lips(x, upper_border, middle - half, middle + half, lower_border)


def redness(yuv: np.ndarray) -> np.ndarray:
    """High on lips, and low on teeth and in the dark between them."""
    return yuv[..., 2] - 128.0


def best_path(score: np.ndarray, bend: float = 0.25) -> np.ndarray:
    """The row in each column of the path with the highest score, less `bend` per squared step."""
    rows = np.arange(len(score))
    steps = bend * (rows[:, None] - rows) ** 2
    total, choices = score[:, 0], []
    for column in score.T[1:]:
        ways = total - steps
        choices.append(ways.argmax(axis=1))
        total = ways.max(axis=1) + column
    path = [total.argmax()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return np.array(path[::-1])
