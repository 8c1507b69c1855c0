"""The eyelids and the gaze in a picture of a face. Lengths are in eye spans."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.landmarks import Landmarks, ramp, smooth
from avtts.face.warp import MeshBox, Region, halve, lay

LIDS = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
)
"""The landmarks of each eye's upper and lower lid."""
LASHES, FOLD = 0.014, 0.05
"""Heights above the eye. A blink moves nothing above the fold."""
LASH_SHADE, BLACK = 0.5, 16
LOWER_SHARE = 0.24
"""Of a blink, the part that the lower lid makes."""
LEAST_LIDS = 0.01
"""Less than this cannot be seen."""
FURTHEST_RISE = 0.15
"""Of the irises, as a share of the eye's height."""
MARGIN = 4
"""Pixels round the eyes that are never drawn on."""


class Eyes:
    def __init__(self, face: Landmarks, size: tuple[int, int], glasses: bool = False) -> None:
        self._eyes = eyes = [_Eye(face, size, lids, glasses) for lids in LIDS]
        rows = _around([eye.box.rows for eye in eyes], size[1])
        self.part: Region = rows, _around([eye.box.columns for eye in eyes], size[0])
        """That holds all that they change."""
        irises = np.zeros(size[::-1], np.float32)
        for eye in eyes:
            irises[eye.box.rows, eye.box.columns] += eye.iris()
        self._irises, self._scale = halve(irises), face.pose[0]
        self._rise = FURTHEST_RISE * min(eye.height.max() for eye in eyes)

    def close(self, planes: Sequence[np.ndarray], share: float) -> None:
        """Draw the lids in a picture's Y, U and V planes."""
        if share > LEAST_LIDS:
            for eye in self._eyes:
                eye.close(planes, min(share, 1))

    def irises(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """How far places in the chroma follow the gaze, from 0 to 1."""
        return cv2.remap(self._irises, x, y, cv2.INTER_LINEAR)

    def step(self, gaze: complex) -> complex:
        """How far the irises move, in pixels."""
        return self._scale * complex(gaze.real, min(max(gaze.imag, -self._rise), self._rise))


def _around(spans: Sequence[slice], limit: int) -> slice:
    first, last = min(span.start for span in spans), max(span.stop for span in spans)
    return slice(max(first - MARGIN, 0), min(last + MARGIN, limit))


class _Eye:
    def __init__(
        self, face: Landmarks, size: tuple[int, int], lids: Sequence[list[int]], glasses: bool
    ) -> None:
        (upper, lower), self._glasses = lids, glasses
        points = face.points[upper + lower]
        left, right = points.real.min(), points.real.max()
        top, bottom = points.imag.min() - FOLD - 0.02, points.imag.max() + 0.07
        self.box = MeshBox(
            face.pose, size, complex(left - 0.07, top), complex(right + 0.07, bottom)
        )
        self._x = x = self.box.x
        self._soft = max(face.pixel, 0.004)
        self._upper, self._lower = (
            smooth(face.contour(lid, x), x, 0.012) for lid in (upper, lower)
        )
        self.height = np.maximum(self._lower - self._upper, 0)
        self._iris = ramp(np.minimum(x - left, right - x), 0, 0.3 * (right - left))
        # The lashes reach beyond the corners, and fall with the lid.
        self._fall = smooth(self.height + 0.016 * ramp(self.height, 0, 0.04), x, 0.016)
        self._edge = self._upper - 0.01
        """Of the upper lid. Landmarks put it a little low, on the iris."""

    def iris(self) -> np.ndarray:
        """How far each pixel of the box follows the gaze. Only what is between the lids does."""
        along = self.box.along
        depth = (self.box.places[1] - along(self._upper)) / along(self.height + 1e-6)
        return along(self._iris) * (np.minimum(depth, 1 - depth) / 0.22).clip(0, 1)

    def close(self, planes: Sequence[np.ndarray], share: float) -> None:
        """Draw the lids over the eye, which keeps its shape behind them."""
        box, fall = self.box, share * self._fall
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
            lay(lid, skin, 0.85 * stretched)
        lay(box.of(planes), lid, opacity)
        # Lowered lashes are seen at their full length, and shade what is under them.
        lashes = ramp(abs(above_edge + 0.2 * LASHES), 1.7 * LASHES, 0) * ramp(fallen, 0.005, 0.07)
        luma = box.of(planes)[0]
        luma -= (LASH_SHADE * lashes * (luma.clip(BLACK) - BLACK)).astype(np.uint8)

    def _skin(self, planes: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The box filled with the skin under the eye, darker towards the corners as a lid is."""
        under = self._x + 1j * (self._lower.max() + np.array([[0.035], [0.06]]))
        spread = self._x + 1j * np.array([[-1], [1]])
        luma, *chroma = self.box.warp(planes, under, spread)
        luma = cv2.blur(luma, (round(0.06 / self.box.pixel), 1))
        return [(luma * (0.86 + 0.14 * self.box.along(self._iris))).astype(np.uint8), *chroma]
