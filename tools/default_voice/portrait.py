"""A portrait, and the places on it that the animation needs."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.analysis import tracking
from avtts.errors import AvttsError
from avtts.media.colour import YUV_FROM_RGB
from avtts.media.frames import Frame

SIZE = 512
"""Pixels. The side of the video, in which every position is given."""
FINE = 2
"""The portrait is kept this much larger, so that a warp does not blur it."""


@dataclass(frozen=True, eq=False)
class Portrait:
    yuv: np.ndarray
    """uint8 (FINE * SIZE, FINE * SIZE, 3)."""
    points: np.ndarray
    """(468, 2) landmarks."""

    @classmethod
    def load(cls, path: Path) -> "Portrait":
        image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) if path.is_file() else None
        if image is None or image.shape[0] != image.shape[1]:
            raise AvttsError(f"{path} is not a square picture. Give a square PNG or JPEG.")
        image = cv2.resize(image, (FINE * SIZE, FINE * SIZE), interpolation=cv2.INTER_AREA)
        points = tracking.find_face(Frame.from_rgb(image))
        if points is None:
            raise AvttsError(f"{path} shows no face. Give a portrait that faces the camera.")
        yuv = cv2.transform(cv2.GaussianBlur(image, (0, 0), 0.6), YUV_FROM_RGB[:3])
        return cls(yuv, (points + 0.5) / FINE - 0.5)

    @property
    def unit(self) -> float:
        """Pixels between the outer eye corners: the unit of every length of the face."""
        return float(tracking.eye_distance(self.points))

    def sample(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The YUV colours at a grid of positions."""
        x, y = (np.asarray((a + 0.5) * FINE - 0.5, np.float32) for a in np.broadcast_arrays(x, y))
        return cv2.remap(self.yuv, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def contour(self, landmarks: list[int], x: np.ndarray) -> np.ndarray:
        """The height at each `x` of the line through some landmarks. Beyond them it is level."""
        points = self.points[landmarks]
        return np.interp(x, *points[points[:, 0].argsort()].T)

    def seam(self, x: np.ndarray) -> np.ndarray:
        """The height at each `x` of the dark line between the lips, which landmarks just miss."""
        left, right = self.points[[tracking.LEFT_CORNER, tracking.RIGHT_CORNER], 0]
        across = np.arange(left, right)
        offsets = np.linspace(-0.02, 0.02, 29)[:, None] * self.unit
        near = self.contour(tracking.INNER_LIP[:11], across) + offsets
        darkest = self.sample(across, near)[..., 0].argmin(axis=0)
        found = near[darkest, np.arange(len(across))]
        return np.interp(x, across, gaussian_filter1d(found, 2, mode="nearest"))


def colour(red: int, green: int, blue: int) -> np.ndarray:
    """A colour as float32 YUV."""
    return (YUV_FROM_RGB[:3] @ [red, green, blue, 1]).astype(np.float32)


def ramp(value: np.ndarray | float, zero: float, one: float) -> np.ndarray:
    """A smooth step, from 0 where `value` is `zero` to 1 where it is `one`."""
    share = np.minimum(np.maximum((value - zero) / (one - zero), 0), 1)
    return share * share * (3 - 2 * share)
