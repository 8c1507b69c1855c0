"""A person who moves: in front of the clean plate of their picture, or cut out of it."""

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
from avtts.face.quads import QUAD, FineQuads, interpolated, quads_of, unpack
from avtts.face.warp import Region, halved, in_chroma, views
from avtts.media.colour import planes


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
        plate, cover = (picture, figure.matte) if cut_out else figure.parted
        self.still = [*planes(picture), cover]
        """Y, U and V, then the matte if it is cut out, or else the opacity over the plate."""
        self._picture = picture.copy()
        self.planes = [*planes(self._picture), cover.copy()]
        """The same with this frame's changes, before the head moves."""
        self._fine = list(map(FineQuads, self.planes[::3] if cut_out else self.planes[:1]))
        self._colours = self._merged(self.planes)
        self._plate = [quads_of(planes(plate)[0]), *planes(plate)[1:]]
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
        places = window.spread(in_chroma(nodes), step=2)
        if gaze:
            self._look(places, gaze)
        luma, u, v = window.of(planes(picture))
        u[:], v[:], opacity, _ = cv2.split(interpolated(self._colours, places))
        places *= QUAD
        quads = self._fine[0].read(places)
        if matte is None:
            lay_person([quads, u, v], opacity, [p[halved(window.part)] for p in self._plate])
        else:
            unpack(self._fine[1].read(places), matte[window.part])
        unpack(quads, luma)

    def _look(self, places: NDArray, gaze: complex) -> None:
        """Read what lies between the lids from a little to one side."""
        eyes, head = self._figure.eyes, self._figure.head
        around, step = places[:, *halved(head.around(eyes.part))], eyes.step(gaze) / 2
        shares = eyes.irises(*around)
        for axis, distance in zip(around, (step.real, step.imag), strict=True):
            cv2.scaleAdd(shares, -distance, axis, axis)

    def _refresh(self) -> None:
        """Bring the copies up to `planes`. What is changed now will be stale once undone."""
        for part in self._stale:
            for fine in self._fine:
                fine.refresh(part)
            self._colours[halved(part)] = self._merged(views(self.planes, *part))
        self._stale = self._changed.copy()

    def _merged(self, every: list[np.ndarray]) -> np.ndarray:
        """The planes of the chroma's size, as four channels: OpenCV warps no fewer as quickly."""
        return cv2.merge([*every[1:3], *[every[1 if self._cut_out else 3]] * 2])


def _with_face(matte: NDArray, face: Landmarks) -> NDArray:
    """The face must move with its mouth, whatever the matte has missed."""
    inner = face.points.mean() + 0.9 * (face.points - face.points.mean())
    pixels = inner * face.pose[0] + face.pose[1]
    outline = cv2.convexHull(np.c_[pixels.real, pixels.imag].astype(np.int32))
    return cv2.fillConvexPoly(matte.copy(), outline, (255,))


def _copy(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[:] = source
