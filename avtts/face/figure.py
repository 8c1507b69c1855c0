"""A person who moves: in front of the clean plate of their picture, or cut out of it.

Luma is interpolated linearly in a copy of twice the size. That keeps moving hair nearly as sharp as
cubic interpolation does, at a third of its cost. H.264 predicts movement in the same two steps, so
the frames also take few bits.
"""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from avtts.face.expression import Expression
from avtts.face.eyes import Eyes
from avtts.face.grid import Window
from avtts.face.head import Head, wears_glasses
from avtts.face.landmarks import Landmarks
from avtts.face.plate import lay_person, split
from avtts.face.warp import Region, in_chroma, views
from avtts.media.colour import joined, planes

HALFWAY = np.array([1, -5, 20, 20, -5, 1], np.float32) / 32
"""The filter that gives what lies between two pixels."""
EDGE = 3
"""Pixels at the edge of a change that are left out: enlarging them needs their neighbours.
At the edge of the picture there are none to need, and a chin may move there."""


class Figure:
    """It never changes, so threads may share one."""

    def __init__(self, picture: NDArray[np.uint8], face: Landmarks, matte: NDArray) -> None:
        luma = planes(picture)[0]
        size, glasses = (luma.shape[1], luma.shape[0]), wears_glasses(luma, face)
        self.picture, self.matte, self._span = picture, _with_face(matte, face), 1 / face.pixel
        self.eyes, self.head = Eyes(face, size, glasses), Head(face, size, glasses)

    @cached_property
    def parted(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The clean plate, and the person's opacity."""
        return split(self.picture, self.matte, self._span)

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
        self._plate, cover = (picture, figure.matte) if cut_out else figure.parted
        self.still = [*planes(picture), cover]
        """Y, U and V, then the matte if it is cut out, or else the opacity over the plate."""
        self._picture = picture.copy()
        self.planes = [*planes(self._picture), cover.copy()]
        """The same with this frame's changes, before the head moves."""
        self._fine = list(map(_doubled, self._whole(self.planes)))
        self._colours = self._merged(self.planes)
        self._changed: list[Region] = []
        self._stale: list[Region] = []
        self._lids: dict[float, tuple[list[np.ndarray], list[np.ndarray]]] = {}
        """For each share that was drawn, the eyes before and after."""

    def change(self, part: Region) -> list[np.ndarray]:
        """A part of `planes`, to draw on for the next frame only. Its edges must stay the same."""
        self._changed += [part] * (part not in self._changed)
        return views(self.planes, *part)

    def draw(
        self, expression: Expression, nodes: NDArray | None = None, matte: NDArray | None = None
    ) -> NDArray[np.uint8]:
        """A new yuv420p picture. One that is cut out fills `matte` too.

        `nodes` are as the head gives them for the expression, with some further movement.
        """
        figure = self._figure
        if expression.lids:
            self._close_lids(round(expression.lids, 3))
        self._stale += [part for part in self._changed if part not in self._stale]
        if matte is not None:
            matte[:] = self.planes[3]
        nodes = figure.head.nodes(expression) if nodes is None else nodes
        window = figure.head.grid.whole if expression.moves else figure.head.displaced(nodes)
        if window.empty:
            picture = self._picture.copy()
        else:
            self._refresh()
            moved = self._moved(window, nodes[window.nodes], expression.gaze, matte)
            picture = _pasted(moved, window, self._picture)
        while self._changed:
            part = self._changed.pop()
            _copy(views(self.still, *part), views(self.planes, *part))
        return picture

    def _close_lids(self, share: float) -> None:
        """Every blink passes through the same few shares, so the same eyes are closed once."""
        eyes = self.change(self._figure.eyes.part)[:3]
        before, after = self._lids.get(share, ([], []))
        if before and all(map(np.array_equal, eyes, before)):
            _copy(after, eyes)
        else:
            before = [plane.copy() for plane in eyes]
            self._figure.eyes.close(self.planes[:3], share)
            self._lids[share] = before, [plane.copy() for plane in eyes]

    def _moved(
        self, window: Window, nodes: NDArray, gaze: complex, matte: NDArray | None
    ) -> NDArray[np.uint8]:
        """A picture of a window. One that is cut out fills that part of `matte`."""
        plate = _cropped(self._plate, window)
        picture = np.empty_like(plate)
        places, halves = window.spread(2 * nodes), window.spread(in_chroma(nodes), step=2)
        if gaze:
            self._look(places, halves, gaze)
        opacity = np.empty_like(picture)
        (luma, *chroma), (whole, *half) = planes(picture), planes(opacity)
        _read(self._fine[0], places, luma)
        cv2.split(_read(self._colours, halves), [*chroma, *half])
        if matte is not None:
            _read(self._fine[1], places, matte[window.part])
        else:
            cv2.pyrUp(half[0], whole)
            lay_person(picture, opacity, plate)
        return picture

    def _look(self, places: NDArray, halves: NDArray, gaze: complex) -> None:
        """Read what lies between the lids from a little to one side."""
        figure, step = self._figure, self._figure.eyes.step(gaze)
        x, y, half_x, half_y = views([*places, *halves], *figure.head.around(figure.eyes.part))
        half = figure.eyes.irises(half_x, half_y)
        shares = cv2.resize(half, x.shape[::-1])
        for fine, coarse, distance in (x, half_x, step.real), (y, half_y, step.imag):
            cv2.scaleAdd(shares, -distance * 2, fine, fine)
            cv2.scaleAdd(half, -distance / 2, coarse, coarse)

    def _refresh(self) -> None:
        """Bring the copies up to `planes`. What is changed now will be stale once undone."""
        for part in self._stale:
            *changed, colours = views([*self.planes, self._colours], *part)
            outer = tuple(slice(2 * span.start, 2 * span.stop) for span in part)
            inner = tuple(
                slice(2 * EDGE * (span.start > 0), -2 * EDGE if span.stop < side else None)
                for span, side in zip(part, self.planes[0].shape, strict=True)
            )
            for fine, plane in zip(self._fine, self._whole(changed), strict=True):
                fine[outer][inner] = _doubled(plane)[inner]
            colours[:] = self._merged(changed)
        self._stale = self._changed.copy()

    def _whole(self, every: list[np.ndarray]) -> list[np.ndarray]:
        """The planes of the luma's size."""
        return every[::3] if self._cut_out else every[:1]

    def _merged(self, every: list[np.ndarray]) -> np.ndarray:
        """The others, as four channels, which OpenCV warps as quickly as one."""
        return cv2.merge([*every[1:3], *[every[1 if self._cut_out else 3]] * 2])


def _cropped(picture: NDArray[np.uint8], window: Window) -> NDArray[np.uint8]:
    parts = window.of(planes(picture))
    return picture if parts[0].shape == planes(picture)[0].shape else joined(parts)


def _pasted(part: NDArray[np.uint8], window: Window, onto: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A new picture, with `part` in the window."""
    if part.shape == onto.shape:
        return part
    picture = onto.copy()
    _copy(planes(part), window.of(planes(picture)))
    return picture


def _doubled(plane: np.ndarray) -> np.ndarray:
    """A plane at twice its size, whose even pixels are its own. A head at rest is thus exact."""

    def halfway(of: np.ndarray, taps: np.ndarray, anchor: tuple[int, int]) -> np.ndarray:
        return cv2.filter2D(of, -1, taps, anchor=anchor, borderType=cv2.BORDER_REFLECT)

    wide = cv2.merge([plane, halfway(plane, HALFWAY[None], (2, 0))]).reshape(len(plane), -1)
    return np.hstack([wide, halfway(wide, HALFWAY[:, None], (0, 2))]).reshape(2 * len(plane), -1)


def _read(source: NDArray, maps: NDArray, target: NDArray | None = None) -> NDArray:
    # A plain pass over its rows fills the cache far sooner than a warp's scattered reads do.
    source[max(int(maps[1, 0, 0]), 0) : int(maps[1, -1, 0])].max(initial=0)
    return cv2.remap(source, maps[0], maps[1], cv2.INTER_LINEAR, target, cv2.BORDER_REFLECT)


def _with_face(matte: NDArray, face: Landmarks) -> NDArray:
    """The face must move with its mouth, whatever the matte has missed."""
    inner = face.points.mean() + 0.9 * (face.points - face.points.mean())
    pixels = inner * face.pose[0] + face.pose[1]
    outline = cv2.convexHull(np.c_[pixels.real, pixels.imag].astype(np.int32))
    return cv2.fillConvexPoly(matte.copy(), outline, (255,))


def _copy(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[:] = source
