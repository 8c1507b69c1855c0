"""Give a stored mouth back the grain of the skin, which the background has kept."""

import cv2
import numpy as np

GRAIN = 1.3
"""Pixels. Detail finer than a Gaussian of this size is what compression takes from skin."""
SKIN, EDGE = 2.5, 4.5
"""Levels of luma. Detail is grain where its local mean is under the first, and none of it is
over the second: there it belongs to the lips or the nose, and would show as a ghost."""

_LEVELS = np.arange(256)
_SHARES = np.interp(_LEVELS / 8, [SKIN, EDGE], [1, 0]).astype(np.float32)


def restore_grain(mouth: np.ndarray, background: np.ndarray) -> None:
    """Add the background's fine detail to the luma of a mouth that will cover it, in place."""
    fine = background.astype(np.float32)
    fine -= cv2.GaussianBlur(fine, (7, 7), GRAIN)
    shares = cv2.LUT(cv2.blur(cv2.convertScaleAbs(fine, alpha=8), (5, 5)), _SHARES)
    cv2.add(mouth, fine * shares, mouth, dtype=cv2.CV_8U)
