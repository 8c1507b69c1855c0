"""The face of a voice that was built from video."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.face.frame_plan import FramePlan, plan_frames
from avtts.face.interface import WORTH_REDUCING, Cutout, Face, FacePlan
from avtts.geometry import Pose
from avtts.media.formats import Screen
from avtts.store.media import Media
from avtts.store.pictures import Pictures
from avtts.timeline import Timeline

LEAST_ZOOM = 0.55
"""A mouth that was drawn smaller would alias. The scene halves the frames instead."""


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

        self._renderer = FrameRenderer(self._pictures, zoom)
        self.screen = Screen(*self._renderer.size, self._pictures.fps)

    @property
    def pose(self) -> Pose:
        return self._renderer.pose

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
        return self._renderer.drawings(plan.numbers, plan.mouths.mixtures(), *plan.motion)

    def cutouts(self, plan: FacePlan[FramePlan]) -> Iterator[Callable[[], Cutout]]:
        return (partial(_cut_out, draw, self.screen) for draw in self.drawings(plan))


def _cut_out(draw: Callable[..., NDArray[np.uint8]], screen: Screen) -> Cutout:
    matte = np.empty((screen.height, screen.width), np.uint8)
    return Cutout(draw(matte), matte)
