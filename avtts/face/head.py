"""Move the head and the brows in a picture of a face. Lengths are in eye spans.

The head is a rounded solid on a neck, so what is nearer to the camera moves further when it nods
or turns. Its movements are small, so each channel has one field of displacements, and they add.
"""

import cv2
import numpy as np

from avtts.face.expression import Expression
from avtts.face.grid import Grid, Window
from avtts.face.landmarks import Landmarks, ramp, smooth
from avtts.face.warp import Region
from avtts.geometry import Pose

BROWS = ([70, 63, 105, 66, 107], [336, 296, 334, 293, 300])
"""The upper edge of each."""
_AROUND_MOUTH = [2, 98, 327, 205, 425, 61, 291, 0, 17, 200]
_CHIN, _SIDES, _NOSE_TIP = 152, [234, 454], 4
FURTHEST = 0.14
"""That any point of the face moves."""
UNSEEN = 0.05
"""Pixels. A smaller displacement is none."""
REACH = 2.1
"""From the middle of the head to the furthest pixel that moves."""
EDGE_BAND = 0.3
"""Along the picture's edges, in which movement across them dies away: nothing lies beyond them."""
DEPTH, FACE_DEPTH, NOSE_DEPTH = 0.25, 0.65, 0.12
"""In front of the neck's axis: the head's outline, the face beyond that, and the nose beyond it."""


class Head:
    def __init__(self, face: Landmarks, size: tuple[int, int], glasses: bool = False) -> None:
        """With `glasses`, the brows move less, and nothing below them does."""
        scale, shift = face.pose
        middle = complex(face.points[_SIDES].real.mean(), 0.1)
        reach = REACH * abs(scale) * (1 + 1.15j)
        self.grid = Grid(middle * scale + shift + np.array([-reach, reach]), abs(scale), size)
        """Over all that can move."""

        def moves(pixels: np.ndarray) -> np.ndarray:
            free = scale * _fields(face, (pixels - shift) / scale, middle, glasses)
            band = EDGE_BAND * abs(scale)
            across, down = (
                _freedom(pixels.real, size[0], band),
                _freedom(pixels.imag, size[1], band),
            )
            return across * free.real + 1j * down * free.imag

        fields = np.concatenate([self.grid.nodes[None], -moves(self.grid.nodes)])
        self._fields = np.stack([fields.real, fields.imag], axis=1).astype(np.float32)
        self._span, points = abs(scale), face.points[_AROUND_MOUTH] * scale + shift
        self._pose_changes = np.linalg.pinv(np.c_[points, np.ones(len(points))]) @ moves(points).T

    def around(self, part: Region) -> Region:
        """Where a part of the picture can be, among the pixels of the whole grid."""
        margin = 2 * round(FURTHEST * self._span / 2)
        rows, columns = (
            slice(max(span.start - margin - own.start, 0), span.stop + margin - own.start)
            for span, own in zip(part, self.grid.whole.part, strict=True)
        )
        return rows, columns

    def moved_pose(self, pose: Pose, expression: Expression) -> Pose:
        """What becomes of a pose, if it follows the skin round the mouth."""
        stretch, step = (self._pose_changes @ _amounts(expression)).tolist()
        return pose[0] * (1 + stretch), pose[1] * (1 + stretch) + step

    def nodes(self, expression: Expression) -> np.ndarray:
        """(2, rows, columns) the x and y in the picture of what each node of the grid shows."""
        amounts = np.array([1, *_amounts(expression)], np.float32)
        return (amounts @ self._fields.reshape(len(amounts), -1)).reshape(self._fields.shape[1:])

    def displaced(self, nodes: np.ndarray) -> Window:
        """The cells around those of `nodes` that are not at rest."""
        return self.grid.whole.where((abs(nodes - self._fields[0]) > UNSEEN).any(axis=0))


def _amounts(e: Expression) -> list[float]:
    return [e.nod, e.turn, e.roll, e.shift.real, e.shift.imag, e.brows]


def _fields(face: Landmarks, places: np.ndarray, middle: complex, glasses: bool) -> np.ndarray:
    """How far each place moves for a unit of nod, turn, roll, shift (x, then y) and brows."""
    x, y = (places - middle).real, places.imag
    chin, nose = face.points[[_CHIN, _NOSE_TIP]]
    # The head is rigid down to the jaw line, and the neck takes up its movement.
    jaw = chin.imag + 0.1 - 0.55 * ramp(abs(x), 0.2, 1.3)
    rigid = ramp(y - jaw, 0.75, 0) * ramp(np.hypot(x, (y - middle.imag) / 1.15), REACH, 1.55)
    front = x - 0.5 * (nose.real - middle.real)
    depth = DEPTH + FACE_DEPTH * ramp(np.hypot(front / 1.15, (y - 0.3) / 1.75), 1, 0.1)
    depth += NOSE_DEPTH * ramp(abs(places - nose), 0.38, 0)
    neck = complex(middle.real, chin.imag - 0.1)
    solid = [1j * depth, depth, 1j * (places - neck), np.ones_like(x), np.full_like(places, 1j)]
    return np.array([*(rigid * field for field in solid), -1j * _brows(face, places, glasses)])


def _freedom(positions: np.ndarray, side: int, band: float) -> np.ndarray:
    """The share of a movement along one axis that is made: none at the picture's edges."""
    inside = np.minimum(positions, side - 1 - positions)
    return 1 - np.maximum(1 - inside / band, 0) ** 2


def _brows(face: Landmarks, places: np.ndarray, glasses: bool) -> np.ndarray:
    """The share of the brows' rise that each place takes. The forehead and the lids give way."""
    numbers = BROWS[0] + BROWS[1]
    left, right = face.points[[numbers[0], numbers[-1]]].real
    across = np.linspace(-1, 1, 100)
    line = np.interp(places.real, across, smooth(face.contour(numbers, across), across, 0.05))
    above = line - places.imag
    sides = ramp(np.minimum(places.real - left, right - places.real), -0.1, 0.2)
    below = 0.5 * ramp(above, -0.045, 0.02) if glasses else ramp(places.imag, -0.055, line + 0.05)
    return sides * below * ramp(above, 0.42, 0.04)


def wears_glasses(luma: np.ndarray, face: Landmarks) -> bool:
    """Whether an edge runs right across the bridge of the nose, where bare skin has none."""
    middle = face.points[168].real
    x, y = middle + np.linspace(-0.05, 0.05, 12), np.arange(-0.16, 0.12, 0.008)[:, None]
    bridge = np.log(cv2.blur(face.sample(luma, x, y).astype(np.float32), (3, 1)) + 8)
    edges = abs(bridge[3:] - bridge[:-3]).max(axis=0)
    return bool((edges > 0.25).mean() >= 0.5)
