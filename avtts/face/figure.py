"""A person who moves: in front of the clean plate of their picture, or cut out of it.

Luma is read from the nearest pixel of a copy that was enlarged beforehand. That keeps moving hair
as sharp as cubic interpolation does, at a sixth of its cost.
"""

from collections.abc import Sequence
from functools import cached_property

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
        self.picture, self.matte, self._span = picture, _with_face(matte, face), 1 / face.pixel
        self.eyes, self.head = Eyes(face, size, glasses), Head(face, size, glasses)
        self.zoom = max((int(FINEST / self._span) + 1) | 1, 3)
        """Odd, so that a head at rest is drawn exactly."""

    @cached_property
    def staged(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The picture with the person painted out wherever the head can move, and their opacity."""
        (plate, opacity), stage = split(self.picture, self.matte, self._span), self.picture.copy()
        _copy(self.head.of(planes(plate)), self.head.of(planes(stage)))
        return stage, opacity

    @cached_property
    def foreground(self) -> NDArray[np.uint8]:
        """The picture to lay on something else with the matte."""
        from avtts.face.matte import foreground  # Plain speech starts sooner without the models.

        return foreground(self.picture, self.matte)


class Puppet:
    """Draws a figure, with whatever has been changed in its face. Use one for each thread."""

    def __init__(self, figure: Figure, cut_out: bool = False) -> None:
        self._figure, self._cut_out = figure, cut_out
        picture = figure.foreground if cut_out else figure.picture
        self._stage, cover = (picture, figure.matte) if cut_out else figure.staged
        self.still = [*planes(picture), cover]
        """Y, U and V, then the matte if it is cut out, or else the opacity over the plate."""
        self._picture = picture.copy()
        self.planes = [*planes(self._picture), cover.copy()]
        """The same with this frame's changes, before the head moves."""
        self._fine = list(map(self._enlarged, self._whole(self.planes)))
        self._colours = self._merged(self.planes)
        self._maps = figure.head.new_maps(step=1), figure.head.new_maps(step=2)
        self._changed: list[Part] = []
        self._stale: list[Part] = []

    def change(self, part: Part) -> list[np.ndarray]:
        """A part of `planes`, to draw on for the next frame only. Its edges must stay the same."""
        self._changed += [part] * (part not in self._changed)
        return views(self.planes, *part)

    def draw(
        self, expression: Expression, pull: NDArray | None = None, matte: NDArray | None = None
    ) -> NDArray[np.uint8]:
        """A new yuv420p picture. One that is cut out fills `matte` too.

        `pull` is a further displacement in pixels, of the shape of the head's nodes.
        """
        figure = self._figure
        if expression.lids:
            self.change(figure.eyes.part)
            figure.eyes.close(self.planes[:3], expression.lids)
        self._stale += [part for part in self._changed if part not in self._stale]
        mattes = [] if matte is None else [matte]
        _copy(self._whole(self.planes)[1:], mattes)
        if pull is None and not any(expression._replace(lids=0)):
            picture = self._picture.copy()
        else:
            nodes, picture = figure.head.nodes(expression), self._stage.copy()
            if pull is not None:
                nodes -= pull
            self._refresh()
            self._move(nodes, expression.gaze, figure.head.of([*planes(picture), *mattes]))
        while self._changed:
            part = self._changed.pop()
            _copy(views(self.still, *part), views(self.planes, *part))
        return picture

    def _move(self, nodes: NDArray, gaze: complex, target: list[np.ndarray]) -> None:
        head, zoom = self._figure.head, self._figure.zoom
        places = head.places(nodes * zoom + (zoom - 1) / 2, self._maps[0])
        halves = head.places(nodes * 0.5 - 0.25, self._maps[1])
        if gaze:
            self._look(places, halves, gaze)
        luma, *matte = (
            cv2.remap(fine, *places, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT)
            for fine in self._fine
        )
        colours = cv2.remap(self._colours, *halves, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        blue, red, opacity, _ = cv2.split(colours)
        if self._cut_out:
            _copy([luma, blue, red, *matte], target)
        else:
            lay_person(target, [luma, blue, red, opacity])

    def _look(self, places: Sequence[NDArray], halves: Sequence[NDArray], gaze: complex) -> None:
        """Read what lies between the lids from a little to one side."""
        figure, step = self._figure, self._figure.eyes.step(gaze)
        x, y, half_x, half_y = views([*places, *halves], *figure.head.around(figure.eyes.part))
        half = figure.eyes.irises(half_x, half_y)
        shares = cv2.resize(half, x.shape[::-1])
        for fine, coarse, distance in (x, half_x, step.real), (y, half_y, step.imag):
            cv2.scaleAdd(shares, -distance * figure.zoom, fine, fine)
            cv2.scaleAdd(half, -distance / 2, coarse, coarse)

    def _refresh(self) -> None:
        """Bring the copies up to `planes`. What is changed now will be stale once undone."""
        zoom = self._figure.zoom
        for part in self._stale:
            *changed, colours = views([*self.planes, self._colours], *part)
            outer = tuple(slice(zoom * span.start, zoom * span.stop) for span in part)
            inner = tuple(
                slice(zoom * EDGE * (span.start > 0), -zoom * EDGE if span.stop < side else None)
                for span, side in zip(part, self.planes[0].shape, strict=True)
            )
            for fine, plane in zip(self._fine, self._whole(changed), strict=True):
                fine[outer][inner] = self._enlarged(plane)[inner]
            colours[:] = self._merged(changed)
        self._stale = self._changed.copy()

    def _whole(self, every: list[np.ndarray]) -> list[np.ndarray]:
        """The planes of the luma's size."""
        return every[::3] if self._cut_out else every[:1]

    def _merged(self, every: list[np.ndarray]) -> np.ndarray:
        """The others, as four channels, which OpenCV warps as quickly as one."""
        return cv2.merge([*every[1:3], *[every[1 if self._cut_out else 3]] * 2])

    def _enlarged(self, plane: np.ndarray) -> np.ndarray:
        zoom = self._figure.zoom
        return cv2.resize(plane, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)


def _with_face(matte: NDArray, face: Landmarks) -> NDArray:
    """The face must move with its mouth, whatever the matte has missed."""
    inner = face.points.mean() + 0.9 * (face.points - face.points.mean())
    pixels = inner * face.pose[0] + face.pose[1]
    outline = cv2.convexHull(np.c_[pixels.real, pixels.imag].astype(np.int32))
    return cv2.fillConvexPoly(matte.copy(), outline, (255,))


def _copy(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[:] = source
