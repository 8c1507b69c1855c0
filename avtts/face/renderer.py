"""Draw the frames of a recorded face: a patch, or a morph of two, on its moving background."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from avtts.face.expression import Expression
from avtts.face.figure import Figure, Puppet
from avtts.face.frame_plan import Mixture
from avtts.face.grain import restore_grain
from avtts.face.grid import Window
from avtts.face.head import FURTHEST
from avtts.face.landmarks import Landmarks
from avtts.face.morph import morph
from avtts.face.person import Person, stored_person
from avtts.face.replay import Replay
from avtts.geometry import CHIN, FIELD, PATCH, Pose, quadratic, view_between
from avtts.media.colour import planes
from avtts.pool import Pool
from avtts.store.patches import Patch, PatchReader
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


class _Mouth(NamedTuple):
    """One stored frame, or a morph that is `share` of a second one."""

    patches: list[Patch]
    meshes: np.ndarray
    share: float


class FrameRenderer:
    """Draws a voice's frames. Threads may share one."""

    def __init__(self, pictures: Pictures, zoom: float = 1) -> None:
        self._pictures, self._patches = pictures, PatchReader(pictures)
        person, figure = _background(pictures)
        if zoom < 1:
            person, figure = _with_figure(person.reduced(zoom))
        self.size = person.matte.shape[1], person.matte.shape[0]
        self._head, self.pose = figure.head, person.pose
        self._puppets = [Pool(partial(Puppet, figure, cut_out)) for cut_out in (False, True)]
        self._replays = Pool(partial(Replay, person, float(pictures.fps)))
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

    def drawings(
        self,
        numbers: Iterable[int],
        mixtures: Iterable[Mixture],
        expressions: Iterable[Expression],
        blinks: Sequence[int] = (),
    ) -> Iterator[Callable[..., np.ndarray]]:
        """For each frame, what does as `draw` does, given only the matte.

        Patches are decoded here, in order, so the frames can be drawn in any and on any thread.
        """
        mouths = self._mouths([[(int(f), float(w)) for f, w in each if w] for each in mixtures])
        for number, mouth, expression in zip(numbers, mouths, expressions, strict=False):
            yield partial(self._draw, number, mouth, expression, blinks)

    def draw(
        self,
        number: int,
        mixture: Mixture,
        expression: Expression = _AT_REST,
        blinks: Sequence[int] = (),
        matte: np.ndarray | None = None,
    ) -> np.ndarray:
        """Frame `number`, as a new yuv420p picture. Given a `matte` to fill, it is cut out.

        `mixture` is one or two (stored frame, weight) pairs whose weights sum to 1.
        """
        (drawing,) = self.drawings([number], [mixture], [expression], blinks)
        return drawing(matte)

    def _mouths(self, mixtures: list[Mixture]) -> Iterator[_Mouth]:
        patches = self._patches.in_turn([frame for mixture in mixtures for frame, _ in mixture])
        for mixture in mixtures:
            frames, weights = zip(*mixture, strict=True)
            meshes = self._pictures.mesh(np.array(frames))
            yield _Mouth([next(patches) for _ in frames], meshes, sum(weights[1:]))

    def _draw(
        self,
        number: int,
        mouth: _Mouth,
        expression: Expression,
        blinks: Sequence[int],
        matte: np.ndarray | None = None,
    ) -> np.ndarray:
        with self._puppets[matte is not None].lent() as puppet, self._replays.lent() as replay:
            expression = replay.frame(puppet, number, expression, blinks)
            nodes = self._head.nodes(expression)
            opacity = self._lower_jaw(nodes[self._jaw.nodes], mouth)
            picture = puppet.draw(expression, nodes, matte)

        window = self._jaw.where(opacity > FAINTEST)
        if not window.empty:
            under = window.of(planes(picture))
            over = self._mouth(window, mouth, self._head.moved_pose(self.pose, expression))
            if self._pictures.compact:
                restore_grain(over[0], under[0])
            window.blend(under, over, opacity[window.within(self._jaw)])
        return picture

    def _lower_jaw(self, nodes: np.ndarray, mouth: _Mouth) -> np.ndarray:
        """Make the nodes around the jaw follow its drop. Returns the patch's opacity at each."""
        chins = mouth.meshes[:, CHIN].imag.tolist()
        drop = chins[0] + mouth.share * (chins[-1] - chins[0]) - self._pictures.chin
        x, y = cv2.split(cv2.transform(cv2.merge(list(nodes)), self._field))
        fall = drop * FIELD.pose(len(self._pull))[0]
        pull = _values_at(self._pull, x, y - fall)
        step = 1j * drop * self.pose[0]
        nodes[0] -= step.real * pull
        nodes[1] -= step.imag * pull
        return _values_at(self._opacity, x, y - fall * pull)

    def _mouth(self, window: Window, mouth: _Mouth, pose: Pose) -> list[np.ndarray]:
        """The window filled with the mouth."""
        patches, meshes, share = mouth
        if len(patches) == 1:
            return self._sample(window, patches[0], pose)
        x, y = self._grid.x[window.columns], self._grid.y[window.rows]
        first, second = meshes * pose[0] + pose[1]
        flow, seconds = morph(first, second, share, x, y, abs(pose[0]))
        mixed = self._sample(window, patches[0], pose, flow, -share)
        window.blend(mixed, self._sample(window, patches[1], pose, flow, 1 - share), seconds)
        return mixed

    def _sample(
        self,
        window: Window,
        patch: Patch,
        pose: Pose,
        flow: np.ndarray | None = None,
        by: float = 0,
    ) -> list[np.ndarray]:
        """The window filled from a patch, read `by` times the flow from each node."""
        stored, shift = patch
        scale, offset = PATCH.pose(len(stored[0]))
        zoom = scale / pose[0]
        weights = np.array([zoom, 1j * zoom, *(shift * scale).tolist()], np.complex64)
        weights[2] += offset - zoom * pose[1]
        places = self._terms[window.rows, window.columns] @ weights.view(np.float32).reshape(-1, 2)
        places = places.transpose(2, 0, 1).copy()
        if flow is not None:
            moved = flow * (by * zoom)
            places[0] += moved.real
            places[1] += moved.imag
        return window.sample(stored, places)


def _values_at(field: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cv2.remap(field, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
