"""Keep what is behind a person still, while the picture around them is warped."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.warp import Region, halve, views
from avtts.media.colour import planes

MARGIN, FEATHER = 0.04, 0.04
"""Eye spans beyond the matte that move with the person, and over which that then fades. With a
few pixels more, the margin is about as far as the outline of a head ever moves."""


class Wall:
    """It never changes, so threads may share one."""

    def __init__(self, picture: np.ndarray, matte: np.ndarray, eye_span: float) -> None:
        outside = cv2.distanceTransform((halve(matte) < 96).view(np.uint8), cv2.DIST_L2, 3) * 2
        beyond = outside - MARGIN * eye_span - 4
        half = np.interp(beyond, [0, FEATHER * eye_span], [255, 0]).astype(np.uint8)
        self._moving = [cv2.pyrUp(half), half, half]
        """The share of each pixel of Y, U and V that moves."""
        self._still = [
            plane - cv2.multiply(plane, share, scale=1 / 255)
            for plane, share in zip(planes(picture), self._moving, strict=True)
        ]
        """What the picture is without those shares."""

    def restore(self, moved: Sequence[np.ndarray], part: Region) -> None:
        """Put it back in the Y, U and V of a part of the picture."""
        shares, stills = views(self._moving, *part), views(self._still, *part)
        for plane, share, still in zip(moved, shares, stills, strict=True):
            cv2.add(cv2.multiply(plane, share, plane, 1 / 255), still, plane)
