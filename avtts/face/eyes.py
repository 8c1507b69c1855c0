"""Draw the eyelids and the gaze on a picture of a face. Lengths are in eye spans."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.expression import Expression
from avtts.face.landmarks import Landmarks, ramp, smooth
from avtts.face.warp import Box, lay

LIDS = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
)
"""The landmarks of each eye's upper and lower lid."""
LASHES, FOLD = 0.014, 0.05
"""Heights above the eye. A blink moves nothing above the fold."""
LOWER_SHARE = 0.12
"""Of a blink, the part that the lower lid makes."""
LEAST_GAZE, LEAST_LIDS = 0.0005, 0.01
"""Less than these cannot be seen."""


class Eyes:
    def __init__(self, face: Landmarks, size: tuple[int, int], glasses: bool = False) -> None:
        self._eyes = [_Eye(face, size, lids, glasses) for lids in LIDS]

    def draw(self, planes: Sequence[np.ndarray], expression: Expression) -> None:
        """Change the eyes in a picture's Y, U and V planes."""
        for eye in self._eyes:
            if abs(expression.gaze) > LEAST_GAZE:
                eye.look(planes, expression.gaze)
            if expression.lids > LEAST_LIDS:
                eye.close(planes, min(expression.lids, 1))


class _Eye:
    def __init__(
        self, face: Landmarks, size: tuple[int, int], lids: Sequence[list[int]], glasses: bool
    ) -> None:
        (upper, lower), self._glasses = lids, glasses
        points = face.points[upper + lower]
        left, right = points.real.min(), points.real.max()
        top, bottom = points.imag.min() - FOLD - 0.02, points.imag.max() + 0.07
        self._box = Box(face.pose, size, complex(left - 0.07, top), complex(right + 0.07, bottom))
        self._x = x = self._box.x
        self._soft = max(face.pixel, 0.004)
        self._upper, self._lower = (
            smooth(face.contour(lid, x), x, 0.012) for lid in (upper, lower)
        )
        self._height = np.maximum(self._lower - self._upper, 0)
        self._iris = ramp(np.minimum(x - left, right - x), 0, 0.3 * (right - left))
        # The lashes reach beyond the corners, and fall with the lid.
        self._fall = smooth(self._height + 0.016 * ramp(self._height, 0, 0.04), x, 0.016)
        self._edge = self._upper - 0.01
        """Of the upper lid. Landmarks put it a little low, on the iris."""

    def look(self, planes: Sequence[np.ndarray], gaze: complex) -> None:
        """Slide what lies between the lids."""
        rest = self._x + 1j * (self._upper + np.outer([0, 0.22, 0.8, 1], self._height))
        rise = np.clip(gaze.imag, -0.15 * self._height, 0.15 * self._height)
        moved = rest + np.outer([0, 1, 1, 0], (gaze.real + 1j * rise) * self._iris)
        seen = self._box.warp(planes, rest, moved)
        for plane, new in zip(self._box.of(planes), seen, strict=True):
            plane[:] = new

    def close(self, planes: Sequence[np.ndarray], share: float) -> None:
        """Draw the lids over the eye, which keeps its shape behind them."""
        box, fall = self._box, share * self._fall
        y, skin = box.places[1], self._skin(planes)
        rest = self._x + 1j * (self._lower + np.array([[-0.1], [0], [0.05]]))
        moved = rest - 1j * LOWER_SHARE * np.outer([1, 1, 0], fall)
        lower_lid = box.warp(planes, rest, moved)
        lay(box.of(planes), lower_lid, ramp(y - box.along(moved[1].imag), -self._soft, 0))

        fall = (1 - LOWER_SHARE) * fall
        above_edge, fallen = box.along(self._edge + fall) - y, box.along(fall)
        opacity = ramp(above_edge, -self._soft, self._soft)
        if self._glasses:  # A rim may touch the lid, so the lid is painted and nothing is moved.
            lid = skin
            lid[0] = (lid[0] * (0.62 + 0.44 * ramp(above_edge, 0, 1.6 * LASHES))).astype(np.uint8)
            opacity *= ramp(y - box.along(self._edge), -0.012, 0.004) * ramp(fallen, 0.004, 0.04)
        else:
            rest = self._x + 1j * (self._edge - np.array([[FOLD], [0.7 * FOLD], [LASHES], [0]]))
            lid = box.warp(planes, rest, rest + 1j * np.outer([0, 0.6, 1, 1], fall))
            # Stretched skin would be streaked, and as dark as the fold that it came from.
            stretched = ramp(above_edge, 0.6 * LASHES, 2 * LASHES) * ramp(fallen, 0.01, 0.08)
            stretched *= ramp(above_edge - fallen, FOLD, 0)
            lay(lid, skin, 0.75 * stretched)
        lay(box.of(planes), lid, opacity)

    def _skin(self, planes: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The box filled with the skin under the eye, darker towards the corners as a lid is."""
        under = self._x + 1j * (self._lower.max() + np.array([[0.035], [0.06]]))
        spread = self._x + 1j * np.array([[-1], [1]])
        luma, *chroma = self._box.warp(planes, under, spread)
        luma = cv2.blur(luma, (round(0.06 / self._box.pixel), 1))
        return [(luma * (0.8 + 0.12 * self._box.along(self._iris))).astype(np.uint8), *chroma]
