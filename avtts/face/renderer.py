"""Draw the frames of a recorded face: a patch, or a morph of two, on its moving background."""

from collections.abc import Sequence
from functools import cache, partial
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from avtts.face.expression import Expression
from avtts.face.figure import Figure, Puppet
from avtts.face.grain import restore_grain
from avtts.face.grid import Window
from avtts.face.head import FURTHEST
from avtts.face.landmarks import Landmarks
from avtts.face.morph import morph
from avtts.face.person import Person, stored_person
from avtts.face.replay import Replay
from avtts.geometry import CHIN, FIELD, PATCH, Pose, quadratic, view_between
from avtts.media.colour import planes
from avtts.store.patches import PatchReader
from avtts.store.pictures import Pictures

FAINTEST = 0.01  # The background is left alone where the patch's opacity is less
WIDEST_JAW = 0.3  # eye distances
_AT_REST = Expression()

_backgrounds: WeakKeyDictionary[Pictures, tuple[Person, Figure]] = WeakKeyDictionary()


def _background(pictures: Pictures) -> tuple[Person, Figure]:
    """It is prepared once for each open voice."""
    if pictures not in _backgrounds:
        if pictures.person:
            person = stored_person(pictures, pictures.person)
        else:
            from avtts.face.loop import person_in_loop  # Only format 1 needs the models.

            person = person_in_loop(pictures)
        _backgrounds[pictures] = _with_figure(person)
    return _backgrounds[pictures]


def _with_figure(person: Person) -> tuple[Person, Figure]:
    return person, Figure(person.picture, Landmarks.from_pixels(person.landmarks), person.matte)


class FrameRenderer:
    """Draws a voice's frames. Use one for each thread."""

    def __init__(self, pictures: Pictures, zoom: float = 1) -> None:
        self._pictures, self._patches = pictures, PatchReader(pictures)
        person, figure = _background(pictures)
        if zoom < 1:
            person, figure = _with_figure(person.reduced(zoom))
        self.size = person.matte.shape[1], person.matte.shape[0]
        self._head, self.pose = figure.head, person.pose
        self._puppet = cache(partial(Puppet, figure))
        self._replay = Replay(person, float(pictures.fps))
        self._opacity, self._pull = pictures.fields
        scale, shift = self.pose
        self._field = view_between(self.pose, FIELD.pose(len(self._pull)))[:2]
        """The map from the background's pixels to those of the fields."""
        used = FIELD.positions(len(self._pull))[pictures.fields.any(axis=0)]
        left, right = used.real.min() - FURTHEST, used.real.max() + FURTHEST
        top, bottom = used.imag.min() - FURTHEST, used.imag.max() + FURTHEST + WIDEST_JAW
        self._grid = grid = self._head.grid
        self._jaw = grid.around(
            np.add.outer([left, right], [1j * top, 1j * bottom]) * scale + shift
        )
        # Per node: its pixel's x and y, then the terms of an utterance's shift.
        terms = [grid.nodes.real[..., None], grid.nodes.imag[..., None]]
        terms += [quadratic((grid.nodes - shift) / scale)]
        self._terms = np.concatenate(terms, axis=-1, dtype=np.float32)

    def draw(
        self,
        number: int,
        mixture: Sequence[tuple[int, float]],
        expression: Expression = _AT_REST,
        blinks: Sequence[int] = (),
        matte: np.ndarray | None = None,
    ) -> np.ndarray:
        """Frame `number`, as a new yuv420p picture. Given a `matte` to fill, it is cut out.

        `mixture` is one or two (stored frame, weight) pairs whose weights sum to 1.
        """
        puppet = self._puppet(cut_out=matte is not None)
        expression = self._replay.frame(puppet, number, expression, blinks)
        pose = self._head.moved_pose(self.pose, expression)
        frames = [int(frame) for frame, weight in mixture if weight > 0]
        share = float(mixture[1][1]) if len(frames) > 1 else 0.0
        meshes = self._pictures.mesh(np.array(frames))
        chins = meshes[:, CHIN].imag.tolist()
        drop = chins[0] + share * (chins[-1] - chins[0]) - self._pictures.chin
        nodes = self._head.nodes(expression)
        opacity = self._lower_jaw(nodes[self._jaw.nodes], drop)
        picture = puppet.draw(expression, nodes, matte)

        window = self._jaw.where(opacity > FAINTEST)
        if not window.empty:
            under = window.of(planes(picture))
            mouth = self._mouth(window, frames, meshes, share, pose)
            if self._pictures.compact:
                restore_grain(mouth[0], under[0])
            window.blend(under, mouth, opacity[window.within(self._jaw)])
        return picture

    def _lower_jaw(self, nodes: np.ndarray, drop: float) -> np.ndarray:
        """Make the nodes around the jaw follow its drop. Returns the patch's opacity at each."""
        places = cv2.transform(cv2.merge(list(nodes)), self._field)
        fall = drop * FIELD.pose(len(self._pull))[0]
        pull = _values_at(self._pull, places[..., 0], places[..., 1] - fall)
        step = 1j * drop * self.pose[0]
        nodes[0] -= step.real * pull
        nodes[1] -= step.imag * pull
        return _values_at(self._opacity, places[..., 0], places[..., 1] - fall * pull)

    def _mouth(
        self, window: Window, frames: list[int], meshes: np.ndarray, share: float, pose: Pose
    ) -> list[np.ndarray]:
        """The window filled with one frame's patch, or a morph that is `share` of a second one."""
        if len(frames) == 1:
            return self._sample(window, frames[0], pose)
        x, y = self._grid.x[window.columns], self._grid.y[window.rows]
        first, second = meshes * pose[0] + pose[1]
        flow, seconds = morph(first, second, share, x, y, abs(pose[0]))
        mouth = self._sample(window, frames[0], pose, flow, -share)
        window.blend(mouth, self._sample(window, frames[1], pose, flow, 1 - share), seconds)
        return mouth

    def _sample(
        self, window: Window, frame: int, pose: Pose, flow: np.ndarray | None = None, by: float = 0
    ) -> list[np.ndarray]:
        """The window filled from a frame's patch, read `by` times the flow from each node."""
        patch, shift = self._patches.read(frame)
        scale, offset = PATCH.pose(len(patch[0]))
        zoom = scale / pose[0]
        weights = np.array([zoom, 1j * zoom, *(shift * scale).tolist()], np.complex64)
        weights[2] += offset - zoom * pose[1]
        places = self._terms[window.rows, window.columns] @ weights.view(np.float32).reshape(-1, 2)
        places = places.transpose(2, 0, 1).copy()
        if flow is not None:
            moved = flow * (by * zoom)
            places[0] += moved.real
            places[1] += moved.imag
        return window.sample(patch, places)


def _values_at(field: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cv2.remap(field, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
