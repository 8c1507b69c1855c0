"""The face of a voice that was built from video."""

from collections.abc import Iterator
from itertools import repeat, starmap
from typing import Self

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.face.expression import Expression
from avtts.face.frame_plan import FramePlan, Mixture, plan_frames
from avtts.face.interface import Cutout, FacePlan
from avtts.geometry import Pose
from avtts.media.formats import Screen
from avtts.store.media import Media
from avtts.store.pictures import Pictures
from avtts.timeline import Timeline


def pictures_of(media: Media) -> Pictures:
    if not media.pictures:
        raise AvttsError(
            "This voice was built from sound alone, so it has no face. "
            "Give it one with --face PHOTO or --face default, or ask for sound, such as a .wav."
        )
    return media.pictures


class RecordedFace:
    def __init__(self, media: Media) -> None:
        from avtts.face.renderer import FrameRenderer  # Sound alone needs neither OpenCV nor PyAV.

        self._pictures = pictures = pictures_of(media)
        self._renderer, self.screen = FrameRenderer(pictures), Screen(*pictures.size, pictures.fps)

    @property
    def pose(self) -> Pose:
        return self._renderer.pose

    def reduced(self, zoom: float) -> Self:
        return self

    def plan_mouths(self, timeline: Timeline) -> FramePlan:
        return plan_frames(self._pictures, timeline)

    def draw(self, plan: FacePlan[FramePlan]) -> Iterator[NDArray[np.uint8]]:
        return starmap(self._renderer.draw, _frames(plan))

    def cut_out(self, plan: FacePlan[FramePlan]) -> Iterator[Cutout]:
        for frame in _frames(plan):
            matte = np.empty((self.screen.height, self.screen.width), np.uint8)
            yield Cutout(self._renderer.draw(*frame, matte), matte)


def _frames(plan: FacePlan[FramePlan]) -> Iterator[tuple[int, Mixture, Expression, list[int]]]:
    motion = plan.motion
    return zip(plan.numbers, plan.mouths.mixtures(), motion.expressions, repeat(motion.blinks))
