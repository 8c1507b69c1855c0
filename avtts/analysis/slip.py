"""How far a face has slipped from its pose, by optical flow on skin that speech leaves alone."""

from typing import NamedTuple

import cv2
import numpy as np

from avtts.geometry import Square

UPPER_FACE, UPPER_PIXELS = Square(-0.7 - 0.5j, 1.4), 112
UPPER_POSE = UPPER_FACE.pose(UPPER_PIXELS)
# The nose, and the cheeks under the eyes.
SKIN_MARKS = np.array([0.05j, 0.2j, 0.35j, *np.outer([-1, 1], [0.1, 0.2, 0.3, 0.4]).ravel() + 0.3j])
_MARKS = (SKIN_MARKS * UPPER_POSE[0] + UPPER_POSE[1]).astype(np.complex64)


class Slip(NamedTuple):
    shift: complex
    """In face space."""
    misfit: float
    """The mean difference of the skin that is left, in levels."""


def slip_between(first: np.ndarray, second: np.ndarray) -> Slip:
    """The move from one luma image of `UPPER_FACE` to another."""
    marks = _MARKS.view(np.float32).reshape(-1, 2)
    found, _, misfits = cv2.calcOpticalFlowPyrLK(
        first, second, marks, marks.copy(), winSize=(19, 19), maxLevel=0
    )
    x, y, misfit = np.sort(np.hstack([found - marks, misfits]), axis=0)[len(marks) // 2].tolist()
    return Slip(complex(x, y) / UPPER_POSE[0], misfit)
