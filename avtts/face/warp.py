"""Warp part of a face by moving lines that cross it, as the lips and the eyelids need.

A *mesh* is a stack of lines, from the top down, with a vertex on each of a box's columns. It is a
complex array of shape (lines, columns), in face space. Between two lines the picture stretches
evenly, so an edge that lies on a line stays exact to the pixel.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.geometry import Pose, pose_matrix
from avtts.media.frames import warp

Region = tuple[slice, slice]
"""Rows and columns of a picture's luma, whose edges are even."""
COLUMN_STEP = 0.012
"""Eye spans between the columns of a mesh."""


class MeshBox:
    """An upright rectangle of face space, and the pixels of a picture that hold it.

    Planes are a picture's luma, then any others at its size or at half of it.
    """

    def __init__(self, pose: Pose, size: tuple[int, int], first: complex, last: complex) -> None:
        """`first` and `last` are the top left and the bottom right corner."""
        scale, shift = self._scale, _ = pose
        self.x = np.arange(first.real, last.real + COLUMN_STEP, COLUMN_STEP)
        """The columns of its meshes."""
        self.pixel = 1 / abs(scale)
        self._y = np.arange(first.imag, last.imag, self.pixel)
        corners = np.add.outer(self.x[[0, -1]], 1j * self._y[[0, -1]]) * scale + shift
        self.columns, self.rows = _span(corners.real, size[0]), _span(corners.imag, size[1])
        self._pixels = np.mgrid[self.rows, self.columns][::-1].astype(np.float32)
        places = (self._pixels[0] + 1j * self._pixels[1] - shift) / scale
        self.places = np.array([places.real, places.imag], np.float32)
        """The x and y in face space of each of its pixels."""
        corner = complex(self.columns.start, self.rows.start)
        self._to_nodes = np.diag([1 / COLUMN_STEP, abs(scale), 1]) @ pose_matrix(
            1 / scale, (corner - shift) / scale - first
        )
        # With the columns laid end to end, one interpolation serves them all.
        self._starts = 10.0 * np.arange(len(self.x))
        self._nodes = (self._starts[:, None] + self._y).ravel()

    def of(self, planes: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Views of the box in each plane."""
        return views(planes, self.rows, self.columns)

    def along(self, line: np.ndarray) -> np.ndarray:
        """A line's height, at the x of each of the box's pixels."""
        return self._spread(line.astype(np.float32)[None])

    def warp(
        self,
        planes: Sequence[np.ndarray],
        rest: np.ndarray,
        moved: np.ndarray,
        out: Sequence[np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """The box in each plane, once the mesh `rest` has become `moved`.

        The first and last line, and the first and last column, should stay where they are.
        """
        heights = np.array([np.interp(self.x, line.real, line.imag) for line in moved])
        steps = (rest - moved) * self._scale
        steps = np.array([np.interp(self.x, m.real, s) for m, s in zip(moved, steps, strict=True)])
        flow = np.interp(self._nodes, (heights + self._starts).T.ravel(), steps.T.ravel())
        flow = flow.astype(np.complex64).reshape(len(self.x), -1).T
        x, y = self._spread(flow.real), self._spread(flow.imag)
        return resample(planes, x + self._pixels[0], y + self._pixels[1], out)

    def _spread(self, nodes: np.ndarray) -> np.ndarray:
        return warp(nodes, self._to_nodes, self.places.shape[:0:-1])


def views(planes: Sequence[np.ndarray], rows: slice, columns: slice) -> list[np.ndarray]:
    """Each plane's part of a rectangle of the luma, whose edges are even."""
    half = halved((rows, columns))
    return [p[rows, columns] if len(p) == len(planes[0]) else p[half] for p in planes]


def halved(part: Region) -> Region:
    """The same part of the chroma."""
    rows, columns = part
    return slice(rows.start // 2, rows.stop // 2), slice(columns.start // 2, columns.stop // 2)


def resample(
    planes: Sequence[np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    out: Sequence[np.ndarray] | None = None,
) -> list[np.ndarray]:
    """Planes read at these luma positions. Luma is cubic, so skin that moves stays as sharp."""
    half = in_chroma(halve(x)), in_chroma(halve(y))
    results = []
    for number, plane in enumerate(planes):
        across, down = (x, y) if len(plane) == len(planes[0]) else half
        method, target = (
            cv2.INTER_LINEAR if number else cv2.INTER_CUBIC,
            out[number] if out else None,
        )
        results.append(cv2.remap(plane, across, down, method, target, cv2.BORDER_REFLECT))
    return results


def lay(under: Sequence[np.ndarray], over: Sequence[np.ndarray], opacity: np.ndarray) -> None:
    """Lay Y, U and V planes on others, in place. `opacity` is float32, of the luma's size."""
    half = halve(opacity)
    for plane, share in enumerate((opacity, half, half)):
        cv2.blendLinear(over[plane], under[plane], share, 1 - share, under[plane])


def in_chroma(places: np.ndarray) -> np.ndarray:
    """Positions in the luma, as those in the chroma, whose pixels each lie amid four of its own."""
    return places * 0.5 - 0.25


def halve(plane: np.ndarray) -> np.ndarray:
    """A plane of the luma's size, averaged down to the chroma's."""
    return cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))


def _span(positions: np.ndarray, limit: int) -> slice:
    """The pixels from the least position to the greatest: in the picture, and never none."""
    start = min(max(int(positions.min()) // 2 * 2, 0), limit - 2)
    return slice(start, min(max(int(positions.max()) // 2 * 2 + 2, start + 2), limit))
