"""Draw the frames of a recorded face: a patch, or a morph of two, on the background loop."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from avtts.face.grain import restore_grain
from avtts.face.grid import Grid, Window
from avtts.face.morph import morph
from avtts.geometry import CHIN, FIELD, PATCH, Pose, quadratic, view_between
from avtts.media.colour import Planes, planes
from avtts.media.frames import warp
from avtts.media.h264 import PacketDecoder
from avtts.store.patches import Group, PatchReader
from avtts.store.pictures import Pictures

BACKGROUND_BYTES = 80 * 2**20  # of decoded frames kept for each voice
LEAST_PULL = 0.2  # pixels; the background is left alone where the jaw moves it less
FAINTEST = 0.01  # likewise where the patch's opacity is less
WIDEST_JAW = 0.3  # eye distances

_backgrounds: WeakKeyDictionary[Pictures, dict[int, np.ndarray]] = WeakKeyDictionary()


class FrameRenderer:
    """Draws a voice's frames. Use one for each thread."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._patches = PatchReader(pictures)
        self._loop = _Loop(pictures)
        self._opacity, self._pull = pictures.fields
        scales, shifts = pictures.poses.T
        used = FIELD.positions(len(self._pull))[pictures.fields.any(axis=0)]
        left, right = used.real.min(), used.real.max()
        top, bottom = used.imag.min(), used.imag.max() + WIDEST_JAW
        corners = np.add.outer([left, right], [1j * top, 1j * bottom])
        grid = Grid(np.outer(corners, scales) + shifts, abs(scales).mean(), pictures.size)
        places = (grid.nodes[0] + 1j * grid.nodes[1] - shifts.mean()) / scales.mean()
        # Per node: its pixel's x and y, then the terms of an utterance's shift.
        terms = np.concatenate([grid.nodes, np.moveaxis(quadratic(places), -1, 0)])
        self._grid, self._terms = grid, terms.astype(np.float32, order="C").reshape(len(terms), -1)

    def draw(self, number: int, mixture: Sequence[tuple[int, float]]) -> np.ndarray:
        """Output frame `number`, as a new yuv420p picture.

        `mixture` is one or two (stored frame, weight) pairs whose weights sum to 1.
        """
        number %= len(self._pictures.poses)
        pose = scale, shift = self._pictures.poses[number].tolist()
        background = self._loop.frame(number)
        picture = background.copy()
        target = planes(picture)
        frames = [int(frame) for frame, weight in mixture if weight > 0]
        share = float(mixture[1][1]) if len(frames) > 1 else 0.0
        meshes = self._pictures.mesh(np.array(frames))
        chins = meshes[:, CHIN].imag.tolist()
        drop = chins[0] + share * (chins[-1] - chins[0]) - self._pictures.chin
        opacity = self._move_jaw(planes(background), target, pose, drop)

        window = Window(self._grid, opacity > FAINTEST)
        if window.empty:
            return picture
        if len(frames) == 1:
            mouth = self._sample(window, frames[0], pose)
        else:
            x, y = self._grid.x[window.columns], self._grid.y[window.rows]
            first, second = meshes * scale + shift
            flow, seconds = morph(first, second, share, x, y, abs(scale))
            mouth = self._sample(window, frames[0], pose, flow, -share)
            window.blend(mouth, self._sample(window, frames[1], pose, flow, 1 - share), seconds)
        if self._pictures.compact:
            restore_grain(mouth[0], window.of(target)[0])
        window.blend(window.of(target), mouth, opacity[window.nodes])
        return picture

    def _move_jaw(self, background: Planes, target: Planes, pose: Pose, drop: float) -> np.ndarray:
        """Lower the jaw by `drop` eye distances. Returns the patch's opacity at each node."""
        grid, field = self._grid, FIELD.pose(len(self._pull))
        to_field = view_between(pose, field)
        lowered = to_field @ grid.pose
        lowered[1, 2] -= drop * field[0]
        pull = warp(self._pull, lowered, grid.shape)
        step = 1j * drop * pose[0]
        sources = grid.nodes - np.array([[[step.real]], [[step.imag]]], np.float32) * pull
        if abs(step) > LEAST_PULL:
            window = Window(grid, pull > LEAST_PULL / abs(step))
            if not window.empty:
                window.sample(background, sources[window.nodes], window.of(target))
        in_field = cv2.transform(cv2.merge(list(sources)), to_field[:2])
        return cv2.remap(self._opacity, in_field, None, cv2.INTER_LINEAR)

    def _sample(
        self, window: Window, frame: int, pose: Pose, flow: np.ndarray | None = None, by: float = 0
    ) -> Planes:
        """The window filled from a frame's patch, read `by` times the flow from each node."""
        patch, shift = self._patches.read(frame)
        scale, offset = PATCH.pose(len(patch[0]))
        zoom = scale / pose[0]
        weights = np.array([zoom, 1j * zoom, *(shift * scale).tolist()], np.complex64)
        weights[2] += offset - zoom * pose[1]
        places = weights.view(np.float32).reshape(-1, 2).T @ self._terms
        places = places.reshape(self._grid.nodes.shape)[window.nodes]
        if flow is not None:
            moved = flow * (by * zoom)
            places[0] += moved.real
            places[1] += moved.imag
        return window.sample(patch, places)


class _Loop:
    """Decodes the background as it is needed. A voice's faces share the frames that are kept."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._kept = _backgrounds.setdefault(pictures, {})
        self._decoder = PacketDecoder()
        self._key, self._group = -1, Group(pictures.background, 0, self._decoder, keep=False)

    def frame(self, number: int) -> np.ndarray:
        if number in self._kept:
            return self._kept[number]
        key = number - number % self._pictures.background_group
        if key != self._key or not self._group.reaches(number):
            self._key = key
            self._group = Group(self._pictures.background, key, self._decoder, keep=False)
        y, u, v = self._group.planes(number)
        picture = np.concatenate([y, u, v], axis=None).reshape(-1, y.shape[1])
        if (number + 1) * picture.nbytes <= BACKGROUND_BYTES:
            self._kept[number] = picture
        return picture
