"""The geometry of a face: its space, its mesh, and the openings that count as shut.

A position is the complex number x + iy, with y down. In *face space* the unit is the distance
between the outer corners of the eyes, and zero lies midway between them. A *pose* (a, b) takes
face space to pixels: a * z + b. The *opening* is the gap between the inner lips, in face space.
"""

from typing import NamedTuple

import numpy as np

SHUT, OPEN = 0.02, 0.03
"""Lips are shut under the first opening, and clearly open over the second."""
FIRMLY_SHUT = 0.005
"""An opening that is still tracked as shut once the frame is drawn."""

Pose = tuple[complex, complex]


class Square(NamedTuple):
    """The part of face space that a square image covers."""

    corner: complex
    side: float

    def pose(self, pixels: int) -> tuple[float, complex]:
        """The pose of the face in such an image, `pixels` wide."""
        scale = pixels / self.side
        return scale, -self.corner * scale - (0.5 + 0.5j)

    def positions(self, pixels: int) -> np.ndarray:
        """Where each pixel of such an image lies in face space."""
        scale, shift = self.pose(pixels)
        steps = np.arange(pixels)
        return (steps + 1j * steps[:, None] - shift) / scale


PATCH = Square(-0.64 + 0.36j, 1.28)
FIELD = Square(-1.0 + 0.2j, 2.0)  # what `Pictures.fields` cover

# The points of a mesh. A lip contour runs: left corner, upper lip, right corner, lower lip.
OUTER, INNER = slice(0, 20), slice(20, 40)
LIPS = slice(0, 40)
JAW = slice(40, 53)  # left to right
NOSE = slice(53, 56)  # its base, left to right
CHIN = 46
MESH_POINTS = 56


def quadratic(positions: np.ndarray) -> np.ndarray:
    """The six terms of a smooth field over the patch, along a new last axis."""
    x, y = positions.real, positions.imag - 1
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def pose_matrix(scale: complex, shift: complex) -> np.ndarray:
    """A pose as a 3x3 matrix."""
    return np.array(
        [[scale.real, -scale.imag, shift.real], [scale.imag, scale.real, shift.imag], [0, 0, 1]]
    )


def view_between(target: Pose, source: Pose) -> np.ndarray:
    """The 3x3 map from the pixels of one picture to those of another, given the face's poses."""
    scale = source[0] / target[0]
    return pose_matrix(scale, source[1] - scale * target[1])
