"""A person who moves: in front of the still wall of their picture, or cut out of it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from avtts.face.expression import Expression
from avtts.face.eyes import Eyes
from avtts.face.grid import Window
from avtts.face.head import Head, wears_glasses
from avtts.face.landmarks import Landmarks
from avtts.face.quads import QUAD, ChromaRows, Quads, quad_places
from avtts.face.wall import Wall
from avtts.face.warp import Region, halved, views
from avtts.media.colour import planes

LOWEST_CHIN = 0.2
"""Eye spans that a jaw drops."""


class Figure:
    """It never changes, so threads may share one."""

    def __init__(self, picture: NDArray[np.uint8], face: Landmarks, matte: NDArray) -> None:
        luma = planes(picture)[0]
        size, glasses = (luma.shape[1], luma.shape[0]), wears_glasses(luma, face)
        self.picture, self.matte, self._face = picture, _with_face(matte, face), face
        self.eyes, self.head = Eyes(face, size, glasses), Head(face, size, glasses)

    @cached_property
    def wall(self) -> Wall:
        matte = _with_face(self.matte, self._face, LOWEST_CHIN)
        return Wall(self.picture, matte, 1 / self._face.pixel)

    @cached_property
    def foreground(self) -> NDArray[np.uint8]:
        """The picture to lay on something else with the matte."""
        from avtts.face.matte import foreground  # Plain speech starts sooner without the models.

        return foreground(self.picture, self.matte)


class Puppet:
    """Draws a figure, with whatever has been changed in its face. Use one for each thread."""

    def __init__(self, figure: Figure, cut_out: bool = False) -> None:
        self._figure = figure
        picture, mattes = (figure.foreground, [figure.matte]) if cut_out else (figure.picture, [])
        self.still = [*planes(picture), *mattes]
        """Y, U and V, then the matte if it is cut out."""
        self._picture = picture.copy()
        self.planes = [*planes(self._picture), *map(np.copy, mattes)]
        """The same with this frame's changes, before the head moves."""
        self._quads, self._chroma = (
            list(map(Quads, self.planes[::3])),
            ChromaRows(*self.planes[1:3]),
        )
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
        picture = self._picture.copy()
        if not window.empty:
            self._refresh()
            self._move(window, nodes[window.nodes], expression.gaze, picture, matte)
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

    def _move(
        self, window: Window, nodes: NDArray, gaze: complex, picture: NDArray, matte: NDArray | None
    ) -> None:
        """Draw a window of the picture, and of the matte if it is cut out."""
        places, moved = window.spread(quad_places(nodes), step=2), window.of(planes(picture))
        if gaze:
            self._look(places, gaze)
        self._chroma.warp(places, *moved[1:])
        self._quads[0].warp(places, moved[0])
        if matte is None:
            self._figure.wall.restore(moved, window.part)
        else:
            self._quads[1].warp(places, matte[window.part])

    def _look(self, places: NDArray, gaze: complex) -> None:
        """Read what lies between the lids from a little to one side."""
        eyes, head = self._figure.eyes, self._figure.head
        around, step = places[:, *halved(head.around(eyes.part))], 2 * eyes.step(gaze)
        shares = eyes.irises(*around * (1 / QUAD))
        for axis, distance in zip(around, (step.real, step.imag), strict=True):
            cv2.scaleAdd(shares, -distance, axis, axis)

    def _refresh(self) -> None:
        """Bring the copies up to `planes`. What is changed now will be stale once undone."""
        for part, quads in product(self._stale, self._quads):
            quads.refresh(part)
        if self._stale:
            self._chroma = ChromaRows(*self.planes[1:3])
        self._stale = self._changed.copy()


def _with_face(matte: NDArray, face: Landmarks, drop: float = 0) -> NDArray:
    """The face must move with its mouth, whatever the matte has missed."""
    inner = face.points.mean() + 0.9 * (face.points - face.points.mean())
    pixels = np.append(inner, inner + 1j * drop) * face.pose[0] + face.pose[1]
    outline = cv2.convexHull(np.c_[pixels.real, pixels.imag].astype(np.int32))
    return cv2.fillConvexPoly(matte.copy(), outline, (255,))


def _copy(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[:] = source
