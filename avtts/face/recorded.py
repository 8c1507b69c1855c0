"""The face of a voice that was built from video."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.face.expression import Expression
from avtts.face.frame_plan import FramePlan, Mixture, plan_frames
from avtts.face.interface import WORTH_REDUCING, Cutout, Face, FacePlan
from avtts.geometry import Pose
from avtts.media.formats import Screen
from avtts.pool import Pool
from avtts.store.media import Media
from avtts.store.pictures import Pictures
from avtts.timeline import Timeline

LEAST_ZOOM = 0.55
"""A mouth that was drawn smaller would alias. The scene halves the frames instead."""

_Planned = tuple[int, Mixture, Expression, list[int]]
"""A frame's number, mouth and expression, and the blinks of its passage."""


def pictures_of(media: Media) -> Pictures:
    if not media.pictures:
        raise AvttsError(
            "This voice was built from sound alone, so it has no face. "
            "Give it one with --face PHOTO or --face default, or ask for sound, such as a .wav."
        )
    return media.pictures


class RecordedFace(Face[FramePlan]):
    def __init__(self, media: Media) -> None:
        self._pictures = pictures_of(media)
        self._draw_at(1)

    def _draw_at(self, zoom: float) -> None:
        from avtts.face.renderer import FrameRenderer  # Sound alone needs neither OpenCV nor PyAV.

        self._renderers = Pool(partial(FrameRenderer, self._pictures, zoom))
        with self._renderers.lent() as renderer:
            self.screen, self._pose = Screen(*renderer.size, self._pictures.fps), renderer.pose

    @property
    def pose(self) -> Pose:
        return self._pose

    def reduced(self, zoom: float) -> Self:
        while zoom < LEAST_ZOOM:
            zoom *= 2
        if zoom > WORTH_REDUCING:
            return self
        face = copy(self)
        face._draw_at(zoom)
        return face

    def plan_mouths(self, timeline: Timeline) -> FramePlan:
        return plan_frames(self._pictures, timeline)

    def drawings(self, plan: FacePlan[FramePlan]) -> Iterator[Callable[[], NDArray[np.uint8]]]:
        return (partial(self._drawn, frame) for frame in _frames(plan))

    def cutouts(self, plan: FacePlan[FramePlan]) -> Iterator[Callable[[], Cutout]]:
        return (partial(self._cut_out, frame) for frame in _frames(plan))

    def _drawn(self, frame: _Planned, matte: NDArray | None = None) -> NDArray[np.uint8]:
        with self._renderers.lent() as renderer:
            return renderer.draw(*frame, matte)

    def _cut_out(self, frame: _Planned) -> Cutout:
        matte = np.empty((self.screen.height, self.screen.width), np.uint8)
        return Cutout(self._drawn(frame, matte), matte)


def _frames(plan: FacePlan[FramePlan]) -> Iterator[_Planned]:
    motion = plan.motion
    return zip(plan.numbers, plan.mouths.mixtures(), motion.expressions, repeat(motion.blinks))
