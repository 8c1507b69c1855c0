"""A coarse grid over part of a picture. Warps are worked out at its nodes and spread to pixels."""

import cv2
import numpy as np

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
        self.nodes = np.array(np.meshgrid(self.x, self.y), np.float32)  # (2, rows, columns)
        self.shape = len(self.x), len(self.y)
        self.pose = np.array([[2 * height, 0, self.x[0]], [0, height, self.y[0]], [0, 0, 1]])
        """The map from (column, row) to pixels."""


def _centres(positions: np.ndarray, cell: int, limit: int) -> np.ndarray:
    """The centres of the cells that hold these positions, and of a spare one at each end."""
    first, last = np.clip([positions.min(), positions.max()], 0, limit) // cell
    return (np.arange(first - 1, last + 2) + 0.5) * cell - 0.5


class Window:
    """The cells of a grid around the nodes at which `used` is true."""

    def __init__(self, grid: Grid, used: np.ndarray) -> None:
        left, top, columns, rows = cv2.boundingRect(used.view(np.uint8))
        self._cell = width, height = grid.cell
        self.columns, x = _span(left, columns, grid.x, width, grid.size[0])
        self.rows, y = _span(top, rows, grid.y, height, grid.size[1])
        self.nodes = ..., self.rows, self.columns
        self.empty = x.start >= x.stop or y.start >= y.stop
        self._luma = y, x
        self._chroma = slice(y.start // 2, y.stop // 2), slice(x.start // 2, x.stop // 2)
        self._height, self._width = y.stop - y.start, x.stop - x.start

    def of(self, planes: Planes) -> Planes:
        """Views of the window in each plane of the picture."""
        return planes[0][self._luma], planes[1][self._chroma], planes[2][self._chroma]

    def sample(self, planes: Planes, places: np.ndarray, out: Planes | None = None) -> Planes:
        """The window filled from planes, given the x and y in their luma of each of its nodes."""
        luma = [self._spread(along, 1) for along in places]
        # A chroma pixel lies in the middle of four luma pixels.
        chroma = [self._spread(along, 2) for along in places * 0.5 - 0.25]
        y, u, v = (
            cv2.remap(plane, x, y, method, target, cv2.BORDER_REPLICATE)
            for plane, (x, y), method, target in zip(
                planes, (luma, chroma, chroma), _METHODS, out or (None, None, None), strict=True
            )
        )
        return y, u, v

    def blend(self, under: Planes, over: Planes, opacity: np.ndarray) -> None:
        """Lay planes of the window on others, in place, with the opacity given at its nodes."""
        luma, chroma = self._spread(opacity, 1), self._spread(opacity, 2)
        cv2.blendLinear(over[0], under[0], luma, 1 - luma, under[0])
        rest = 1 - chroma
        for plane in (1, 2):
            cv2.blendLinear(over[plane], under[plane], chroma, rest, under[plane])

    def _spread(self, values: np.ndarray, step: int) -> np.ndarray:
        """float32 values at the nodes, interpolated to the luma (step 1) or chroma (2) pixels."""
        width, height = self._cell[0] // step, self._cell[1] // step
        pixels = cv2.resize(values, (values.shape[1] * width, values.shape[0] * height))
        return pixels[height : height + self._height // step, width : width + self._width // step]


def _span(
    first: int, count: int, centres: np.ndarray, cell: int, limit: int
) -> tuple[slice, slice]:
    """Along one axis, a window's nodes and its pixels.

    Interpolation is exact only between nodes, so the first and last cell hold no pixels of it.
    """
    start, stop = max(first - 1, 0), min(first + count + 1, len(centres))
    pixel = round(centres.item(start) + 0.5 + cell / 2)
    return slice(start, stop), slice(pixel, min(pixel + (stop - start - 2) * cell, limit))
