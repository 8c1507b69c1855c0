"""Pictures as avtts holds them: yuv420p, BT.709, limited range, in one array.

The array is uint8 of shape (height * 3 // 2, width): the luma plane, then the two chroma planes
at half the width and height.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

Planes = tuple[np.ndarray, np.ndarray, np.ndarray]

# The shares of red and blue in luma.
BT601 = (0.299, 0.114)
BT709 = (0.2126, 0.0722)
BT2020 = (0.2627, 0.0593)


@cache
def rgb_matrix(standard: tuple[float, float], full_range: bool) -> np.ndarray:
    """The 4x4 matrix that takes 8-bit (Y, U, V, 1) to (R, G, B, 1)."""
    red, blue = standard
    luma = np.array([red, 1 - red - blue, blue])
    black, luma_range, chroma_range = (0, 255, 255) if full_range else (16, 219, 224)
    forward = np.eye(4)
    forward[0, :3] = luma * luma_range / 255
    forward[1, :3] = ([0, 0, 1] - luma) / (2 - 2 * blue) * chroma_range / 255
    forward[2, :3] = ([1, 0, 0] - luma) / (2 - 2 * red) * chroma_range / 255
    forward[:3, 3] = black, 128, 128
    return np.linalg.inv(forward)


RGB_FROM_YUV = rgb_matrix(BT709, False)
YUV_FROM_RGB = np.linalg.inv(RGB_FROM_YUV)


def planes(picture: np.ndarray) -> Planes:
    """Views of a picture's Y, U and V planes."""
    height, width = picture.shape[0] * 2 // 3, picture.shape[1]
    u, v = picture[height:].reshape(2, height // 2, width // 2)
    return picture[:height], u, v


def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The picture with these Y, U and V planes."""
    return np.concatenate(parts, axis=None).reshape(-1, parts[0].shape[1])


def interleave(picture: np.ndarray) -> np.ndarray:
    """A picture as (height, width, 3) YUV, with chroma at every pixel."""
    y, u, v = planes(picture)
    return cv2.merge([y, cv2.resize(u, y.shape[::-1]), cv2.resize(v, y.shape[::-1])])


def subsample(yuv: np.ndarray) -> np.ndarray:
    """The picture for (height, width, 3) YUV of even size."""
    y, u, v = cv2.split(yuv)
    height, width = y.shape
    chroma = [cv2.resize(plane, (width // 2, height // 2)) for plane in (u, v)]
    return np.concatenate([y, *chroma], axis=None).reshape(-1, width)


def to_rgb(picture: np.ndarray) -> np.ndarray:
    """A picture as uint8 RGB of shape (height, width, 3)."""
    return cv2.transform(interleave(picture), RGB_FROM_YUV[:3])


def to_yuv(rgb: np.ndarray) -> np.ndarray:
    """The picture for uint8 RGB of shape (height, width, 3), both even."""
    return subsample(cv2.transform(rgb, YUV_FROM_RGB[:3]))


def to_rgba(picture: np.ndarray) -> np.ndarray:
    """As `to_rgb`, for a picture whose rows are followed by those of its alpha."""
    colours, alpha = np.split(picture, [len(picture) * 3 // 5])
    return np.dstack([to_rgb(colours), alpha])
