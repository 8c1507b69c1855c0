"""A frame of video, read through crops that are upright, square-pixelled and of standard colour.

A frame keeps its planes as they were decoded. Rotation, pixel shape, matrix and range are folded
into each crop, so a face in a large frame costs only its own pixels. Positions are (x, y) in the
upright picture, with pixel centres at whole numbers.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np

from avtts.media.colour import RGB_FROM_YUV, YUV_FROM_RGB, Planes, planes, subsample, to_yuv

# By how far a crop steps from pixel to pixel, it is cubic, then linear, then averaged down.
SHARP_STEP, ALIASING_STEP = 1.2, 1.45


def scaling(x: float, y: float) -> np.ndarray:
    """The 3x3 map from a picture's pixels to those of the same picture x wider and y higher."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


HALF = scaling(0.5, 0.5)
DOUBLE = scaling(2, 2)


def warp(
    plane: np.ndarray, view: np.ndarray, size: tuple[int, int], method: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """Sample (width, height) pixels of a plane, where `view` maps each of them into it."""
    flags = method | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, view[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Frame:
    time: float  # seconds
    size: tuple[int, int]  # upright width and height
    planes: Planes  # 8-bit 4:2:0, as stored
    layout: np.ndarray = field(default_factory=lambda: np.eye(3))  # upright -> stored position
    colour: np.ndarray = field(default_factory=lambda: RGB_FROM_YUV)  # stored YUV -> RGB

    @classmethod
    def from_yuv(cls, picture: np.ndarray, time: float = 0.0) -> "Frame":
        y, u, v = planes(picture)
        return cls(time, (y.shape[1], y.shape[0]), (y, u, v))

    @classmethod
    def from_rgb(cls, rgb: np.ndarray, time: float = 0.0) -> "Frame":
        return cls.from_yuv(to_yuv(rgb), time)

    def rgb(self) -> np.ndarray:
        """The whole frame as uint8 RGB of shape (height, width, 3)."""
        return self.crop_rgb(np.eye(3), self.size)

    def yuv(self) -> np.ndarray:
        """The whole frame as a yuv420p picture, less its last row or column if that is odd."""
        return self.crop(np.eye(3), (self.size[0] // 2 * 2, self.size[1] // 2 * 2))

    def crop_rgb(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """A quick RGB crop, for measuring. `view` (3x3) maps its pixels into the frame."""
        view = self.layout @ view
        y, u, v = self.planes
        yuv = [warp(y, view, size), warp(u, HALF @ view, size), warp(v, HALF @ view, size)]
        return cv2.transform(cv2.merge(yuv), self.colour[:3])

    def crop_luma(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """A quicker crop of the luma alone, at whatever range it was stored in."""
        return warp(self.planes[0], self.layout @ view, size)

    def crop(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """A sharp yuv420p crop, for showing. `view` (3x3) maps its pixels into the frame."""
        view = self.layout @ view
        width, height = size
        y = resample(self.planes[0], view, size)
        u, v = (
            resample(plane, HALF @ view @ DOUBLE, (width // 2, height // 2))
            for plane in self.planes[1:]
        )
        if self.colour is RGB_FROM_YUV:
            return np.concatenate([y, u, v], axis=None).reshape(-1, width)
        u, v = (cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST) for plane in (u, v))
        return subsample(cv2.transform(cv2.merge([y, u, v]), (YUV_FROM_RGB @ self.colour)[:3]))


def resample(plane: np.ndarray, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """As `warp`, but sharp and without aliasing."""
    step = np.hypot(view[0, :2], view[1, :2]).max()
    if step == 1 and (view == view.round()).all():  # Whole pixels are copied.
        return warp(plane, view, size, cv2.INTER_NEAREST)
    if step <= ALIASING_STEP:
        return warp(plane, view, size, cv2.INTER_CUBIC if step <= SHARP_STEP else cv2.INTER_LINEAR)
    times = int(np.ceil(step))
    fine = warp(plane, view @ scaling(1 / times, 1 / times), (size[0] * times, size[1] * times))
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
