"""Draw the frames of the talking face: a patch, or a morph of two, on the background loop."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from avtts.media.colour import Planes, planes
from avtts.media.frames import warp
from avtts.media.h264 import PacketDecoder
from avtts.render.grid import Grid, Window
from avtts.render.morph import morph
from avtts.render.patches import Group, PatchReader
from avtts.store.pictures import CHIN, FIELD, PATCH, Pictures, quadratic, view_between

BACKGROUND_BYTES = 80 * 2**20  # of decoded frames kept for each voice
LEAST_PULL = 0.1  # pixels; the background is left alone where the jaw moves it less
CORNERS = np.array([0, 1, 1j, 1 + 1j])

_backgrounds: WeakKeyDictionary[Pictures, dict[int, np.ndarray]] = WeakKeyDictionary()


class Face:
    """Draws a voice's frames. Use one for each thread."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._patches = PatchReader(pictures)
        self._loop = _Loop(pictures)
        scales, shifts = pictures.poses.T
        corners = np.outer(FIELD.corner + FIELD.side * CORNERS, scales) + shifts
        self._grid = Grid(corners, abs(scales).mean(), pictures.size)
        middle = (self._grid.nodes - shifts.mean()) / scales.mean()
        self._terms = quadratic(middle).astype(np.float32)

    def draw(self, number: int, shots: Sequence[tuple[int, float]]) -> np.ndarray:
        """Output frame `number`, as a new yuv420p picture.

        `shots` are one or two (stored frame, weight) pairs whose weights sum to 1.
        """
        number %= len(self._pictures.poses)
        scale, shift = self._pictures.poses[number].tolist()
        background = self._loop.frame(number)
        picture = background.copy()
        shots = [(int(frame), float(weight)) for frame, weight in shots if weight > 0]
        meshes = [self._pictures.mesh(frame) for frame, _ in shots]
        chin = sum(mesh[CHIN].imag * shot[1] for mesh, shot in zip(meshes, shots, strict=True))
        opacity = self._move_jaw(background, picture, (scale, shift), chin - self._pictures.chin)

        window = Window(self._grid, opacity > 0)
        if window.empty:
            return picture
        nodes = self._grid.nodes[window.nodes]
        if len(shots) == 1:
            mouth = self._sample(window, shots[0][0], (nodes - shift) / scale)
        else:
            (first, _), (second, share) = shots
            x, y = self._grid.x[window.columns], self._grid.y[window.rows]
            flow, seconds = morph(*(m * scale + shift for m in meshes), share, x, y, abs(scale))
            flow = flow.astype(np.complex64, order="C") / scale
            places = (nodes - shift) / scale - share * flow
            mouth = self._sample(window, first, places)
            window.blend(mouth, self._sample(window, second, places + flow), seconds)
        window.blend(window.of(planes(picture)), mouth, opacity[window.nodes])
        return picture

    def _move_jaw(
        self,
        background: np.ndarray,
        picture: np.ndarray,
        pose: tuple[complex, complex],
        drop: float,
    ) -> np.ndarray:
        """Lower the picture's jaw by `drop` eye distances. Returns the patch's opacity per node."""
        opacity, pull = self._pictures.fields
        scale, shift = pose
        field = FIELD.pose(len(pull))
        step = complex(1j * drop * scale)
        to_pixels, nodes = self._grid.view()
        pull = warp(pull, view_between((scale, shift + step), field) @ to_pixels, nodes)
        sources = self._grid.nodes - step * pull
        window = Window(self._grid, pull * abs(step) > LEAST_PULL)
        if not window.empty:
            moved = window.sample(planes(background), sources[window.nodes])
            for plane, new in zip(window.of(planes(picture)), moved, strict=True):
                plane[:] = new
        in_field = (sources - shift) * (field[0] / scale) + field[1]
        positions = in_field.view(np.float32).reshape(*in_field.shape, 2)
        return cv2.remap(opacity, positions, None, cv2.INTER_LINEAR)

    def _sample(self, window: Window, frame: int, places: np.ndarray) -> list[np.ndarray]:
        """The window filled from a frame's patch, given each node's place in face space."""
        patch: Planes = self._patches.read(frame)
        terms = self._pictures.matches[self._pictures.utterance_of(frame)]["shift"]
        shifts = self._terms[window.nodes] @ terms.view(np.float32).reshape(-1, 2)
        scale, offset = PATCH.pose(len(patch[0]))
        return window.sample(patch, (places + shifts.view(np.complex64)[..., 0]) * scale + offset)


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
