"""A person who moves in front of the clean plate of their picture.

Luma is read from the nearest pixel of a copy that was enlarged beforehand. That keeps moving hair
as sharp as cubic interpolation does, at a sixth of its cost.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from avtts.face.expression import Expression
from avtts.face.eyes import Eyes
from avtts.face.head import Head, wears_glasses
from avtts.face.landmarks import Landmarks
from avtts.face.plate import lay_person, split
from avtts.face.warp import Part, views
from avtts.media.colour import planes

FINEST = 450
"""Pixels of the enlarged copy in an eye span, at the least."""
EDGE = 2
"""Pixels at the edge of a change that are left out: enlarging them needs their neighbours.
At the edge of the picture there are none to need, and a chin may move there."""


class Figure:
    """It never changes, so threads may share one."""

    def __init__(self, picture: NDArray[np.uint8], face: Landmarks, matte: NDArray) -> None:
        luma = planes(picture)[0]
        size, glasses = (luma.shape[1], luma.shape[0]), wears_glasses(luma, face)
        self.eyes, self.head = Eyes(face, size, glasses), Head(face, size, glasses)
        self.zoom = max((int(FINEST * face.pixel) + 1) | 1, 3)
        """Odd, so that a head at rest is drawn exactly."""
        plate, opacity = split(picture, matte, 1 / face.pixel)
        self.picture, self.planes = picture, [*planes(picture), opacity, matte]
        self.stage = picture.copy()
        """The picture, with the person painted out wherever the head can move."""
        _copy(self.head.of(planes(plate)), self.head.of(planes(self.stage)))


class Puppet:
    """Draws a figure, with whatever has been changed in its face. Use one for each thread."""

    def __init__(self, figure: Figure) -> None:
        self._figure, self._picture = figure, figure.picture.copy()
        self.planes = [*planes(self._picture), *(plane.copy() for plane in figure.planes[3:])]
        """Y, U, V, opacity and matte, before the head moves."""
        self._fine = self._enlarged(self.planes[0])
        self._colours = cv2.merge([*self.planes[1:4], self.planes[3]])  # Four are quickest.
        self._changed: list[Part] = []
        self._stale: list[Part] = []

    def change(self, part: Part) -> list[np.ndarray]:
        """A part of `planes`, to draw on for the next frame only. Its edges must stay the same."""
        self._changed += [part] * (part not in self._changed)
        return views(self.planes, *part)

    def draw(
        self, expression: Expression, pull: NDArray | None = None, matte: NDArray | None = None
    ) -> NDArray[np.uint8]:
        """A new yuv420p picture. If a `matte` is given, it is filled with the picture's.

        `pull` is a further displacement in pixels, of the shape of the head's nodes.
        """
        figure = self._figure
        if expression.lids:
            self.change(figure.eyes.part)
            figure.eyes.close(self.planes[:3], expression.lids)
        self._stale += [part for part in self._changed if part not in self._stale]
        if matte is not None:
            matte[:] = self.planes[4]
        if pull is None and not any(expression._replace(lids=0)):
            picture = self._picture.copy()
        else:
            nodes = figure.head.nodes(expression)
            nodes -= 0 if pull is None else pull
            self._refresh()
            picture = self._moved(nodes, expression.gaze)
            if matte is not None:
                (x, y), (out,) = figure.head.places(nodes, 1), figure.head.of([matte])
                cv2.remap(self.planes[4], x, y, cv2.INTER_LINEAR, out, cv2.BORDER_REFLECT)
        while self._changed:
            part = self._changed.pop()
            _copy(views(figure.planes, *part), views(self.planes, *part))
        return picture

    def _refresh(self) -> None:
        """Bring the copies up to `planes`. What is changed now will be stale once undone."""
        zoom = self._figure.zoom
        for rows, columns in self._stale:
            luma, *halves, colours = views([*self.planes[:4], self._colours], rows, columns)
            inner = tuple(
                slice(zoom * EDGE * (span.start > 0), -zoom * EDGE if span.stop < side else None)
                for span, side in zip((rows, columns), self.planes[0].shape, strict=True)
            )
            fine = self._fine[*(slice(zoom * s.start, zoom * s.stop) for s in (rows, columns))]
            fine[inner] = self._enlarged(luma)[inner]
            cv2.merge([*halves, halves[-1]], colours)
        self._stale = self._changed.copy()

    def _enlarged(self, luma: np.ndarray) -> np.ndarray:
        zoom = self._figure.zoom
        return cv2.resize(luma, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)

    def _moved(self, nodes: NDArray, gaze: complex) -> NDArray[np.uint8]:
        figure, head = self._figure, self._figure.head
        places, halves = head.places(nodes, figure.zoom), head.places(nodes, 0.5)
        if gaze:
            self._look(places, halves, gaze)
        luma = cv2.remap(self._fine, *places, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT)
        colours = cv2.remap(self._colours, *halves, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        picture = figure.stage.copy()
        lay_person(head.of(planes(picture)), [luma, *cv2.split(colours)[:3]])
        return picture

    def _look(self, places: Sequence[NDArray], halves: Sequence[NDArray], gaze: complex) -> None:
        """Read what lies between the lids from a little to one side."""
        figure = self._figure
        x, y, half_x, half_y = views([*places, *halves], *figure.head.around(figure.eyes.part))
        shares = figure.eyes.irises(x, y, figure.zoom)
        step, half = figure.eyes.step(gaze), cv2.resize(shares, half_x.shape[::-1])
        for fine, coarse, distance in (x, half_x, step.real), (y, half_y, step.imag):
            cv2.scaleAdd(shares, -distance * figure.zoom, fine, fine)
            cv2.scaleAdd(half, -distance / 2, coarse, coarse)


def _copy(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[:] = source
