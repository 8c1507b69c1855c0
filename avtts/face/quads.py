"""Warp planes four samples at a time.

OpenCV warps four channels nearly as quickly as one, and a head bends so little from one pixel to
the next that neighbours can move together. So a *quad* of 2x2 pixels is held as four channels, and
so are the U and V of two rows. A warp is given by the *places* of its quads: the x and y of each
one's first pixel in the source, in half pixels.

Luma is interpolated linearly between copies that lie half a pixel apart. That keeps moving hair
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
"""Half pixels from one quad to the next, which is one pixel of the chroma."""


def quad_places(centres: np.ndarray) -> np.ndarray:
    """The places of quads, given their centres in pixels."""
    return 2 * centres - 1


class Quads:
    """A plane of the luma's size. What is read at whole pixels is exact."""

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

    def warp(self, places: np.ndarray, target: np.ndarray) -> None:
        upper_and_lower = [target[row::2].view(np.uint16) for row in (0, 1)]
        cv2.split(_read(self._quads, places).view(np.uint16), upper_and_lower)


class ChromaRows:
    """The U and V planes as they are now, each row with the next."""

    def __init__(self, u: np.ndarray, v: np.ndarray) -> None:
        following = (np.concatenate([plane[1:], plane[-1:]]) for plane in (u, v))
        self._rows = cv2.merge([u, v, *following])

    def warp(self, places: np.ndarray, u: np.ndarray, v: np.ndarray) -> None:
        u[::2], v[::2], *following = cv2.split(_read(self._rows, places[:, ::2] * (1 / QUAD)))
        u[1::2], v[1::2] = (rows[: len(u) // 2] for rows in following)


def _read(source: np.ndarray, places: np.ndarray) -> np.ndarray:
    return cv2.remap(source, places[0], places[1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)


def _at_half_pixels(plane: np.ndarray) -> np.ndarray:
    fine = cv2.copyMakeBorder(_doubled(plane), 0, 2, 0, 2, cv2.BORDER_REPLICATE)
    return cv2.merge([fine[:-2, :-2], fine[:-2, 2:], fine[2:, :-2], fine[2:, 2:]])


def _doubled(plane: np.ndarray) -> np.ndarray:
    """A plane at twice its size, whose even pixels are its own."""

    def halfway(of: np.ndarray, taps: np.ndarray, anchor: tuple[int, int]) -> np.ndarray:
        return cv2.filter2D(of, -1, taps, anchor=anchor, borderType=cv2.BORDER_REFLECT)

    wide = cv2.merge([plane, halfway(plane, HALFWAY[None], (2, 0))]).reshape(len(plane), -1)
    return np.hstack([wide, halfway(wide, HALFWAY[:, None], (0, 2))]).reshape(2 * len(plane), -1)
