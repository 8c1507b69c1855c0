"""A coarse grid over part of a picture. Warps are worked out at its nodes and spread to pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.warp import Region, in_chroma, views
from avtts.media.colour import Planes

CELLS_PER_EYE_DISTANCE = 44  # down the picture; cells are twice as wide as they are high
_METHODS = cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_LINEAR  # Linear would blur the luma.


class Grid:
    """Covers the given positions (complex pixels) of a picture of this width and height."""

    def __init__(self, positions: np.ndarray, eyes: float, size: tuple[int, int]) -> None:
        height = 2 * max(1, round(eyes / CELLS_PER_EYE_DISTANCE / 2))
        self.cell, self.size = (2 * height, height), size
        self.x = _centres(positions.real, self.cell[0], size[0])
        self.y = _centres(positions.imag, self.cell[1], size[1])
        self.nodes = self.x + 1j * self.y[:, None]
        self.whole = Window(self, range(1, len(self.y) - 1), range(1, len(self.x) - 1))

    def around(self, positions: np.ndarray) -> "Window":
        """The cells that hold some positions."""
        rows = _holding(positions.imag, self.y, self.cell[1])
        return Window(self, rows, _holding(positions.real, self.x, self.cell[0]))


class Window:
    """Some cells of a grid, but none of the spare ones at its edges."""

    def __init__(self, grid: Grid, rows: range, columns: range) -> None:
        self._grid, self._rows, self._columns = grid, rows, columns
        self.rows = slice(rows.start - 1, rows.stop + 1)
        self.columns = slice(columns.start - 1, columns.stop + 1)
        self.nodes = ..., self.rows, self.columns
        """Its own and those all round it, since interpolation is exact only between nodes."""
        y = _pixels(rows, grid.y, grid.cell[1], grid.size[1])
        x = _pixels(columns, grid.x, grid.cell[0], grid.size[0])
        self.part: Region = y, x
        self._height, self._width = y.stop - y.start, x.stop - x.start
        self.empty = min(self._height, self._width) <= 0

    def where(self, used: np.ndarray) -> "Window":
        """Its cells around the nodes at which `used` is true."""
        left, top, width, height = cv2.boundingRect(used.view(np.uint8))
        rows = self._rows[max(top - 1, 0) : max(top + height - 1, 0)]
        return Window(self._grid, rows, self._columns[max(left - 1, 0) : max(left + width - 1, 0)])

    def within(self, outer: "Window") -> Region:
        """Where its nodes are among those of a window that holds it."""
        top, left = outer.rows.start, outer.columns.start
        rows = slice(self.rows.start - top, self.rows.stop - top)
        return rows, slice(self.columns.start - left, self.columns.stop - left)

    def of(self, planes: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Views of the window in each plane of the picture."""
        return views(planes, *self.part)

    def sample(self, planes: Planes, places: np.ndarray) -> list[np.ndarray]:
        """The window filled from planes, given the x and y in their luma of each of its nodes."""
        luma, chroma = self.spread(places), self.spread(in_chroma(places), step=2)
        return [
            cv2.remap(plane, x, y, method, None, cv2.BORDER_REPLICATE)
            for plane, (x, y), method in zip(planes, (luma, chroma, chroma), _METHODS, strict=True)
        ]

    def blend(
        self, under: Sequence[np.ndarray], over: Sequence[np.ndarray], opacity: np.ndarray
    ) -> None:
        """Lay planes of the window on others, in place, with the opacity given at its nodes."""
        shares = np.array([opacity, 1 - opacity])
        luma, chroma = self.spread(shares), self.spread(shares, step=2)
        for back, front, weights in zip(under, over, (luma, chroma, chroma), strict=True):
            cv2.blendLinear(front, back, weights[0], weights[1], back)

    def spread(self, layers: np.ndarray, step: int = 1) -> np.ndarray:
        """float32 layers of its nodes, interpolated to the luma (step 1) or chroma (2) pixels."""
        width, height = self._grid.cell[0] // step, self._grid.cell[1] // step
        stacked = layers.reshape(-1, layers.shape[-1])  # Only their spare nodes touch.
        pixels = cv2.resize(stacked, None, fx=width, fy=height)
        inside = pixels.reshape(len(layers), -1, pixels.shape[1])[:, height:, width:]
        return inside[:, : self._height // step, : self._width // step]


def _centres(positions: np.ndarray, cell: int, limit: int) -> np.ndarray:
    """The centres of the cells that hold these positions, and of a spare one at each end."""
    first, last = np.clip([positions.min(), positions.max()], 0, limit - 1) // cell
    return (np.arange(first - 1, last + 2) + 0.5) * cell - 0.5


def _holding(positions: np.ndarray, centres: np.ndarray, cell: int) -> range:
    """Along one axis, the cells that hold some positions, or the nearest."""
    ends = (np.array([positions.min(), positions.max()]) - centres[0]) / cell
    first, last = ends.round().clip(1, len(centres) - 2).astype(int).tolist()
    return range(first, last + 1)


def _pixels(cells: range, centres: np.ndarray, cell: int, limit: int) -> slice:
    first = round(centres.item(0) + 0.5 + (cells.start - 0.5) * cell)
    return slice(first, min(first + len(cells) * cell, limit))
