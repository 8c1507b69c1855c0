"""Luma as *quads*: the four pixels that share a pixel of chroma, held as four channels.

OpenCV warps four channels nearly as quickly as one. A head bends so little from one pixel to the
next that the four can move together, so its warp needs a quarter of the positions.

Quads are interpolated linearly between copies that lie half a pixel apart. That keeps moving hair
nearly as sharp as cubic interpolation does, at a tenth of its cost. H.264 predicts movement in the
same two steps, so the frames also take few bits.
"""

import cv2
import numpy as np

from avtts.face.warp import Region

HALFWAY = np.array([1, -5, 20, 20, -5, 1], np.float32) / 32
"""The filter that gives what lies between two pixels."""
BEFORE, AFTER = 2, 4
"""Pixels on each side of a quad's first that the filter reaches."""
QUAD = 4
"""Half pixels from one quad to the next."""


class FineQuads:
    """A plane's quads at every half pixel. Those at whole pixels are exact."""

    def __init__(self, plane: np.ndarray) -> None:
        self._plane, self._quads = plane, _at_half_pixels(plane)

    def refresh(self, part: Region) -> None:
        """Take up a change inside a part of the plane, or at the plane's own edge."""
        outer = tuple(slice(2 * span.start, 2 * span.stop) for span in part)
        inner = tuple(
            slice(2 * BEFORE * (span.start > 0), -2 * AFTER if span.stop < side else None)
            for span, side in zip(part, self._plane.shape, strict=True)
        )
        self._quads[outer][inner] = _at_half_pixels(self._plane[part])[inner]

    def read(self, places: np.ndarray) -> np.ndarray:
        """The quads at some x and y, which are `QUAD` times those in the chroma."""
        return interpolated(self._quads, places)


def interpolated(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """An image at some x and y."""
    return cv2.remap(image, places[0], places[1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)


def quads_of(plane: np.ndarray) -> np.ndarray:
    return cv2.merge(_pairs(plane)).view(np.uint8)


def unpack(quads: np.ndarray, plane: np.ndarray) -> None:
    """Fill a plane from its quads."""
    cv2.split(quads.view(np.uint16), _pairs(plane))


def _pairs(plane: np.ndarray) -> list[np.ndarray]:
    """Views of the upper and the lower two pixels of each quad."""
    return [plane[row::2].view(np.uint16) for row in (0, 1)]


def _at_half_pixels(plane: np.ndarray) -> np.ndarray:
    fine = cv2.copyMakeBorder(_doubled(plane), 0, 2, 0, 2, cv2.BORDER_REPLICATE)
    return cv2.merge([fine[:-2, :-2], fine[:-2, 2:], fine[2:, :-2], fine[2:, 2:]])


def _doubled(plane: np.ndarray) -> np.ndarray:
    """A plane at twice its size, whose even pixels are its own."""

    def halfway(of: np.ndarray, taps: np.ndarray, anchor: tuple[int, int]) -> np.ndarray:
        return cv2.filter2D(of, -1, taps, anchor=anchor, borderType=cv2.BORDER_REFLECT)

    wide = cv2.merge([plane, halfway(plane, HALFWAY[None], (2, 0))]).reshape(len(plane), -1)
    return np.hstack([wide, halfway(wide, HALFWAY[:, None], (0, 2))]).reshape(2 * len(plane), -1)
