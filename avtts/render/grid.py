"""A coarse grid over part of a picture. Warps are worked out at its nodes and spread to pixels."""

import cv2
import numpy as np

from avtts.media.colour import Planes

CELLS_PER_EYE_DISTANCE = 44  # down the picture; cells are twice as wide as they are high


class Grid:
    """Covers the given positions (complex pixels) of a picture of this width and height."""

    def __init__(self, positions: np.ndarray, eyes: float, size: tuple[int, int]) -> None:
        height = 2 * max(1, round(eyes / CELLS_PER_EYE_DISTANCE / 2))
        self.cell, self.size = (2 * height, height), size
        self.x, self.y = (
            # Nodes are the centres of cells, and a spare ring of them lies outside.
            (np.arange(max(along.min(), 0) // cell - 1, min(along.max(), limit) // cell + 2) + 0.5)
            * cell
            - 0.5
            for along, cell, limit in zip(
                (positions.real, positions.imag), self.cell, size, strict=True
            )
        )
        self.nodes = (self.x + 1j * self.y[:, None]).astype(np.complex64)

    def view(self) -> tuple[np.ndarray, tuple[int, int]]:
        """The 3x3 map from (column, row) to pixels, and how many columns and rows there are."""
        view = [[self.cell[0], 0, self.x[0]], [0, self.cell[1], self.y[0]], [0, 0, 1]]
        return np.array(view), (len(self.x), len(self.y))


class Window:
    """The cells of a grid around the nodes at which `used` is true."""

    def __init__(self, grid: Grid, used: np.ndarray) -> None:
        left, top, columns, rows = cv2.boundingRect(used.view(np.uint8))
        self._cell = grid.cell
        self.columns = slice(max(left - 1, 0), left + columns + 1)
        self.rows = slice(max(top - 1, 0), top + rows + 1)
        self.nodes = self.rows, self.columns
        # Interpolation is exact only between nodes, so the outer ring of cells is not shown.
        self._spans = []
        for nodes, cell, limit in zip(
            (grid.y[self.rows], grid.x[self.columns]), grid.cell[::-1], grid.size[::-1], strict=True
        ):
            start = round(nodes[0] + 0.5 + cell / 2)
            self._spans.append((start, max(start, min(start + (len(nodes) - 2) * cell, limit))))
        self.empty = any(start == stop for start, stop in self._spans)

    def of(self, planes: Planes) -> list[np.ndarray]:
        """Views of the window in each plane of the picture."""
        (top, bottom), (left, right) = self._spans
        return [
            plane[top // step : bottom // step, left // step : right // step]
            for plane, step in zip(planes, (1, 2, 2), strict=True)
        ]

    def spread(self, values: np.ndarray, step: int) -> np.ndarray:
        """Values at the window's nodes, interpolated to its luma (step 1) or chroma (2) pixels."""
        width, height = self._cell[0] // step, self._cell[1] // step
        size = values.shape[1] * width, values.shape[0] * height
        (top, bottom), (left, right) = self._spans
        pixels = cv2.resize(values.astype(np.float32, copy=False), size)
        return pixels[height:, width:][: (bottom - top) // step, : (right - left) // step]

    def sample(self, planes: Planes, positions: np.ndarray) -> list[np.ndarray]:
        """The window filled from planes, given where in their luma each of its nodes lies."""
        sampled = []
        for group, at, step in ((planes[:1], positions, 1), (planes[1:], positions / 2 - _SITE, 2)):
            x, y = self.spread(at.real, step), self.spread(at.imag, step)
            sampled += [
                cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
                for plane in group
            ]
        return sampled

    def blend(self, under: list[np.ndarray], over: list[np.ndarray], opacity: np.ndarray) -> None:
        """Lay planes of the window on others, in place, with the opacity given at its nodes."""
        for planes, step in ((slice(0, 1), 1), (slice(1, 3), 2)):
            weights = self.spread(opacity, step), self.spread(1 - opacity, step)
            for below, above in zip(under[planes], over[planes], strict=True):
                below[:] = cv2.blendLinear(above, below, *weights)


_SITE = 0.25 + 0.25j  # A chroma pixel lies in the middle of four luma pixels.
