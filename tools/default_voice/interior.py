"""The inside of the mouth: teeth from a smiling portrait, and a painted tongue and cavity."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from avtts.analysis.tracking import INNER_LIP, LOWER_LIP, UPPER_LIP
from tools.default_voice.portrait import Portrait, colour, ramp
from tools.default_voice.poses import Pose

# Lengths are in units of the distance between the eyes, down from the seam of the shut lips.
TOP, BOTTOM, HALF_WIDTH = -0.07, 0.24, 0.38
UPPER_TIPS = 0.028
OVERBITE = 0.012
TEETH_SCALE = 0.96
LOWER_TEETH_SCALE = 0.68
"""The smile hides the lower teeth, so they are the upper ones, narrower and upside down."""

SHADOW, CAVITY = colour(34, 12, 11), colour(62, 24, 26)
TONGUE, TONGUE_TIP = colour(168, 82, 86), colour(204, 118, 120)


class Interior:
    """Paints a fixed box of the frame, as it would look with no lips in the way."""

    def __init__(self, smile: Portrait, centre: float, seam: float, unit: float) -> None:
        self.rows = slice(int(seam + TOP * unit), int(seam + BOTTOM * unit))
        self.columns = slice(int(centre - HALF_WIDTH * unit), int(centre + HALF_WIDTH * unit))
        self._unit = unit
        self._x = ((np.r_[self.columns] - centre) / unit).astype(np.float32)[None]
        self._y = ((np.r_[self.rows] - seam) / unit).astype(np.float32)[:, None]
        x, y = self._x, self._y
        upper = _teeth(smile, x / TEETH_SCALE, (y - UPPER_TIPS + 0.13 * x**2) / TEETH_SCALE)
        self._upper = _shaded(upper[0], 0.98 - 0.72 * ramp(np.abs(x), 0.05, 0.3)), upper[1]
        lower_tips = UPPER_TIPS - OVERBITE - 0.15 * x**2
        lower = _teeth(smile, x / LOWER_TEETH_SCALE, np.maximum((lower_tips - y) / 0.9, -0.07))
        self._lower = _shaded(lower[0], 0.8 - 0.62 * ramp(np.abs(x), 0.03, 0.22)), lower[1]
        self._cavity = _shaded(np.tile(CAVITY, (y.size, x.size, 1)), ramp(np.abs(x), 0.4, 0))

    def paint(self, pose: Pose, upper_edge: np.ndarray, lower_edge: np.ndarray) -> np.ndarray:
        """uint8 YUV of the box. The lips' edges, as heights in its columns, cast shadows."""
        x, y, jaw = self._x, self._y, max(pose.jaw, 0)
        up, out = (min(max(gesture, 0), 1) for gesture in (pose.tongue_up, pose.tongue_out))

        back = UPPER_TIPS + (0.42 * jaw + 0.002) * (1 - up) - 0.03 * up + (0.9 + 2.6 * up) * x**2
        light = (0.3 + 0.5 * ramp(y - back, 0, 0.06) + 0.3 * up) * ramp(np.abs(x), 0.36, 0)
        picture = _over(self._cavity, _shaded(TONGUE, light), ramp(y - back, -0.01, 0.016))

        drop = np.array([[1, 0, 0], [0, 1, jaw * self._unit]], np.float32)
        teeth, cover = (cv2.warpAffine(part, drop, (x.size, y.size)) for part in self._lower)
        picture = _over(picture, teeth, cover * np.float32(1 - min(max(pose.tuck, 0), 1)))

        if out > 0.02:
            reach = (x / 0.135) ** 2 + ((y - UPPER_TIPS) / (0.012 + 0.058 * out)) ** 2
            light = (0.62 + 0.38 * ramp(y - UPPER_TIPS, -0.005, 0.02)) * (1 - 0.25 * reach)
            cover = ramp(reach, 1.05, 0.75) * ramp(out, 0, 0.5)
            picture = _over(picture, _shaded(TONGUE_TIP, light), cover)
        picture = _over(picture, *self._upper)

        height = np.r_[self.rows].astype(np.float32)[:, None]
        light = 0.6 + 0.4 * ramp((height - upper_edge) / self._unit, -0.004, 0.028)
        light *= 0.45 + 0.55 * ramp(
            (lower_edge - upper_edge) / self._unit, 0, 0.04 - 0.02 * pose.tuck
        )
        light *= 1 - 0.66 * float(ramp(pose.rounding, 0.5, 1))
        return _shaded(picture, light).astype(np.uint8)


def _teeth(smile: Portrait, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The upper row's colour and cover, with its tips levelled at y = 0 and its middle at x = 0."""
    unit, (centre, gum) = smile.unit, smile.points[UPPER_LIP]
    left, right = smile.points[[INNER_LIP[1], INNER_LIP[9]], 0]
    across = np.arange(left, right, 0.5)
    crown = smile.contour(INNER_LIP[:11], across) + 0.045 * unit
    depths = crown + np.arange(0, smile.points[LOWER_LIP, 1] - gum, 0.25)[:, None]
    luma = smile.sample(across, depths)[..., 0].astype(float)
    darker = luma < 0.86 * np.maximum.accumulate(luma)
    tips = depths[darker.argmax(axis=0), np.arange(len(across))]
    arch = np.polynomial.Polynomial.fit(across, median_filter(tips, 15), 2) - 0.006 * unit
    # The tips are rounded off towards the dark lines between the teeth.
    enamel = smile.sample(across, arch(across) - np.c_[0.015:0.04:5j] * unit)[..., 0].mean(axis=0)
    gaps = np.maximum(gaussian_filter1d(enamel, 6) - enamel, 0)
    tips = arch(across) - 0.016 * unit * gaussian_filter1d(ramp(gaps, 2, 20), 2)

    column = centre + x * unit
    row = arch(column) + y * unit
    cover = ramp(row - np.interp(column, across, tips), 0.6, -0.9) * ramp(
        np.abs(column - (left + right) / 2) / (right - left), 0.5, 0.42
    )
    row = np.maximum(row, np.interp(column, across, crown) - 0.03 * unit)
    return smile.sample(column, row).astype(np.float32), cover.astype(np.float32)


def _shaded(yuv: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Colours in a share of the light, from 0 to 1."""
    return SHADOW + (yuv - SHADOW) * light[..., None].astype(np.float32)


def _over(below: np.ndarray, above: np.ndarray, cover: np.ndarray) -> np.ndarray:
    cover = cover.astype(np.float32)
    return cv2.blendLinear(above, below, cover, 1 - cover)
