"""An output frame as a still underlay and the few overlays in which it differs.

At 1080p, copying a whole frame costs more than drawing the face. So frames travel in this form,
and the sink keeps one canvas, on which it touches only the overlays.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""yuv420p in one array, followed by the rows of its alpha if it has any."""


class Area(NamedTuple):
    """Pixels. Those of an overlay are all even, as chroma has half the size."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def of(self, planes: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Views of this part of each plane."""
        steps = (len(planes[0]) // len(plane) for plane in planes)
        return [
            plane[self.top // step : self.bottom // step, self.left // step : self.right // step]
            for plane, step in zip(planes, steps, strict=True)
        ]


class Overlay(NamedTuple):
    box: Area
    planes: Sequence[np.ndarray]
    """Y, U, V and perhaps alpha. Without alpha it is opaque."""

    def paste(self, onto: Sequence[np.ndarray]) -> None:
        for target, source in zip(self.box.of(onto), [*self.planes, 255], strict=False):
            target[:] = source


class Underlay(NamedTuple):
    picture: Picture
    height: int

    @property
    def planes(self) -> list[np.ndarray]:
        picture, height = self.picture, self.height
        u, v = picture[height : height * 3 // 2].reshape(2, height // 2, -1)
        alpha = picture[height * 3 // 2 :]
        return [picture[:height], u, v, *([alpha] if len(alpha) else [])]


class Composition(NamedTuple):
    underlay: Underlay
    overlays: tuple[Overlay, ...] = ()


Frame = Picture | Composition | Callable[[], Picture | Composition]
"""One that is yet to be drawn is a function, which any thread may call."""


def drawn(frame: Frame) -> Picture | Composition:
    return frame() if callable(frame) else frame


class Canvas:
    """Turns frames into pictures, each of which lasts only until the next is asked for."""

    def __init__(self) -> None:
        self._shown: Composition | None = None

    def show(self, frame: Frame) -> Picture:
        if not isinstance(frame := drawn(frame), Composition):
            return frame
        underlay, before = frame.underlay, self._shown
        if before is None or before.underlay is not underlay:
            self._canvas = underlay._replace(picture=underlay.picture.copy())
        else:
            for box in {p.box for p in before.overlays} - {p.box for p in frame.overlays}:
                Overlay(box, box.of(underlay.planes)).paste(self._canvas.planes)
        for overlay in frame.overlays:
            overlay.paste(self._canvas.planes)
        self._shown = frame
        return self._canvas.picture
