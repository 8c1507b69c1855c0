"""A face's 468 landmarks in face space, and the lines through them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from avtts.geometry import Pose

_LEFT_EYE, _RIGHT_EYE = 33, 263


class Landmarks(NamedTuple):
    points: np.ndarray
    """Complex (468,), in face space."""
    pose: Pose

    @classmethod
    def from_pixels(cls, pixels: np.ndarray) -> "Landmarks":
        """From the (468, 2) positions that the tracker gives."""
        points = pixels[:, 0] + 1j * pixels[:, 1]
        left, right = points[[_LEFT_EYE, _RIGHT_EYE]].tolist()
        scale, shift = right - left, (left + right) / 2
        return cls((points - shift) / scale, (scale, shift))

    @property
    def pixel(self) -> float:
        """The side of a pixel, in eye spans."""
        return 1 / abs(self.pose[0])

    def contour(self, numbers: Sequence[int], x: np.ndarray) -> np.ndarray:
        """The height at each `x` of the line through some landmarks. Beyond them it is level."""
        points = np.sort(self.points[list(numbers)])
        return np.interp(x, points.real, points.imag)

    def sample(self, image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The values of an image of the face, at a two-dimensional array of places."""
        places = ((x + 1j * y) * self.pose[0] + self.pose[1]).astype(np.complex64)
        return cv2.remap(
            image, places.real, places.imag, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )


def smooth(line: np.ndarray, x: np.ndarray, width: float) -> np.ndarray:
    """A line over evenly spaced `x`, blurred by a Gaussian with this standard deviation."""
    sigma = width / (x[1] - x[0])
    return cv2.GaussianBlur(line[None], (0, 1), sigma, borderType=cv2.BORDER_REPLICATE)[0]


def ramp(
    value: np.ndarray | float, zero: np.ndarray | float, one: np.ndarray | float
) -> np.ndarray:
    """A smooth step, from 0 where `value` is `zero` to 1 where it is `one`."""
    share = np.minimum(np.maximum((value - zero) / (one - zero), 0), 1)
    return share * share * (3 - 2 * share)
