"""Bring a face's frames to their place in the scene."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from avtts.face.interface import Cutout
from avtts.media.colour import planes
from avtts.scene.composition import Overlay, Picture, Underlay
from avtts.scene.layout import Placement
from avtts.scene.settings import Size

FADE = 0.05
"""Where the face's own picture cuts through the person, they fade over this share of its size."""


class Presenter:
    def __init__(self, placement: Placement, screen: Size, fades: bool) -> None:
        self._view, self._place = placement
        place = self._place
        across = _ramp(place.width, fades and place.left > 0, fades and place.right < screen[0])
        down = _ramp(place.height, fades and place.top > 0, fades and place.bottom < screen[1])
        self._fade = np.rint(255 * np.outer(down, across)).astype(np.uint8)

    def framed(self, draw: Callable[[], Picture]) -> Overlay:
        """The face with its own background."""
        return Overlay(self._place, self._scaled(planes(draw())))

    def laid_on(self, underlay: Underlay, draw: Callable[[], Cutout]) -> Overlay:
        """The person alone, over the underlay. Alpha is straight, not premultiplied."""
        cutout = draw()
        *person, matte = self._scaled([*planes(cutout.picture), cutout.matte])
        behind = self._place.of(underlay.planes)
        share, alpha = _times(matte, self._fade), []
        if len(behind) > len(person):
            showing = _times(behind.pop(), ~share)
            alpha = [cv2.add(share, showing)]
            share = cv2.bitwise_not(cv2.divide(showing, alpha[0], scale=255))
        half = cv2.resize(share, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        mixed = [
            cv2.add(_times(front, weight), _times(back, ~weight))
            for front, back, weight in zip(person, behind, (share, half, half), strict=True)
        ]
        return Overlay(self._place, mixed + alpha)

    def _scaled(self, whole: Sequence[np.ndarray]) -> list[np.ndarray]:
        steps = (len(whole[0]) // len(plane) for plane in whole)
        return [
            _resized(plane, self._place.width // step, self._place.height // step)
            for plane, step in zip(self._view.of(whole), steps, strict=True)
        ]


def _resized(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averaging over areas is slow except by halves, and a linear step does the rest."""
    while len(plane) * 0.55 > height > 1:
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if plane.shape == (height, width):
        return plane
    method = cv2.INTER_CUBIC if height > len(plane) else cv2.INTER_LINEAR
    return cv2.resize(plane, (width, height), interpolation=method)


def _times(plane: np.ndarray, share: np.ndarray) -> np.ndarray:
    return cv2.multiply(plane, share, scale=1 / 255)


def _ramp(length: int, at_start: bool, at_end: bool) -> np.ndarray:
    rising = np.sin(np.minimum(np.arange(length) / (FADE * length), 1) * np.pi / 2)
    return np.ones(length) * (rising if at_start else 1) * (rising[::-1] if at_end else 1)
