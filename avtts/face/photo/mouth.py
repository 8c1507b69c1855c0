"""Draw a portrait's lower face, with the articulators in any position."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.landmarks import ramp
from avtts.face.photo import teeth
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.interior import Interior, Palette, find_palette
from avtts.face.photo.lips import find_lips
from avtts.face.photo.mesh import LOWER_EDGE, UPPER_EDGE, Mesh, extent
from avtts.face.photo.portrait import Portrait
from avtts.face.warp import MeshBox, halve, lay
from avtts.media.colour import interleave, planes

ABOVE, BELOW = 0.06, 0.24
"""Eye spans from the seam within which the lips' edges stay."""


class Mouth:
    def __init__(self, portrait: Portrait) -> None:
        face, yuv = portrait.landmarks, interleave(portrait.picture)
        lips = find_lips(yuv, face)
        palette = find_palette(yuv, face, lips)
        self._box = MeshBox(face.pose, portrait.size, *extent(face))
        self.part = self._box.rows, self._box.columns
        self._mesh = mesh = Mesh(face, lips, self._box.x)
        self._soft = max(1.3 * face.pixel, 0.006)
        self._rest = mesh.shut_again()
        seam = self._rest[UPPER_EDGE]
        heights = np.interp(lips.x, seam.real, seam.imag)
        self._inside = MeshBox(
            face.pose,
            portrait.size,
            complex(lips.x[0] - 0.04, heights.min() - ABOVE),
            complex(lips.x[-1] + 0.04, heights.max() + BELOW),
        )
        self.still = [plane.copy() for plane in planes(portrait.picture)]
        """The planes with the lips shut."""
        own = None
        if lips.parted:
            own = teeth.own_row(yuv, face, lips, mesh.middle)
            self._shut(palette)
        # The bite leans as the seam does, and curves up less than it in a smile.
        level, lean, curve = np.polynomial.polynomial.polyfit(lips.x - mesh.middle, heights, 2)
        arch = lean * teeth.X + (0.8 * min(curve, 0) - 0.02) * teeth.X**2
        origin = np.array([mesh.middle, level], np.float32)[:, None, None]
        self._interior = Interior(palette, own, arch, self._inside.places - origin)

    def draw(
        self, still: Sequence[np.ndarray], target: Sequence[np.ndarray], mouth: Articulation
    ) -> None:
        """Move the lower face in a copy of the planes `still`. Any after the third are mattes."""
        moved = self._rest + self._mesh.movement(mouth)
        moved.imag = np.maximum.accumulate(moved.imag)
        self._box.warp(still, self._rest, moved, self._box.of(target))
        if mouth.opening > 0:
            self._open(target, mouth, moved)

    def _shut(self, palette: Palette) -> None:
        """Fill the open mouth with shadow, then squeeze that into the seam of the lips."""
        upper, lower = self._distances(self._mesh.pictured)
        filled = ramp(np.minimum(upper, lower), -self._soft, 0.3 * self._soft)
        shaded = 0.4 * ramp(upper, -0.026, 0.004) * ramp(lower, -0.014, 0.004)  # The lips curve in.
        opacity = np.maximum(filled, shaded) * ramp(upper + lower, 0, 0.012)
        inside = self._inside.of(self.still)
        shadow = [np.full_like(p, c) for p, c in zip(inside, palette.seam, strict=False)]
        lay(inside, shadow, opacity)
        source = [plane.copy() for plane in self.still]
        self._box.warp(source, self._mesh.pictured, self._mesh.rest, self._box.of(self.still))
        # A line thinner than a pixel is jagged.
        luma, near = (
            inside[0],
            ramp(abs(self._distances(self._rest)[0]), 2 * self._soft, self._soft),
        )
        cv2.blendLinear(cv2.GaussianBlur(luma, (0, 0), 0.6), luma, near, 1 - near, luma)

    def _open(self, target: Sequence[np.ndarray], mouth: Articulation, moved: np.ndarray) -> None:
        """Show the inside of the mouth between the edges of the lips."""
        upper, lower = self._distances(moved)
        left, top, width, height = cv2.boundingRect(
            ((np.minimum(upper, lower) > -self._soft) & (upper + lower > 1e-3)).view(np.uint8)
        )
        if not width:
            return
        half = slice(top // 2, (top + height + 1) // 2), slice(left // 2, (left + width + 1) // 2)
        rows, columns = (slice(2 * span.start, 2 * span.stop) for span in half)
        upper, lower, soft = upper[rows, columns], lower[rows, columns], self._soft
        opacity = ramp(np.minimum(upper, lower + 0.4 * soft), -0.8 * soft, 0.7 * soft)
        opacity *= ramp(upper + lower, 0, 1.5 * soft)
        y, u, v = self._interior.paint(mouth, (rows, columns), upper, lower).astype(np.uint8)
        luma, blue, red = self._inside.of(target[:3])
        lay((luma[rows, columns], blue[half], red[half]), (y, halve(u), halve(v)), opacity)

    def _distances(self, mesh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each pixel near the mouth is below the upper lip, and above the lower."""
        box = self._inside
        upper, lower = (
            box.along(np.interp(box.x, line.real, line.imag))
            for line in mesh[[UPPER_EDGE, LOWER_EDGE]]
        )
        return box.places[1] - upper, lower - box.places[1]
