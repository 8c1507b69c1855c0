"""The face of a photo, driven by a timeline's phones."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from avtts.face.expression import Expression
from avtts.face.interface import WORTH_REDUCING, Cutout, Face, FacePlan
from avtts.face.photo.animator import Animator
from avtts.face.photo.articulation import Articulation, articulate
from avtts.geometry import Pose
from avtts.media.formats import Screen
from avtts.timeline import Timeline
from avtts_frontend.features import phone_sequence

LEAD = 0.5
"""Frames by which the mouth is ahead of the sound, as a recorded one is on average."""


class PhotoFace(Face[list[Articulation]]):
    def __init__(self, animator: Animator, fps: Fraction) -> None:
        self._animator, self.screen = animator, Screen(*animator.size, fps)

    @property
    def pose(self) -> Pose:
        return self._animator.pose

    def reduced(self, zoom: float) -> "PhotoFace":
        if zoom > WORTH_REDUCING:
            return self
        return PhotoFace(Animator(self._animator.portrait.scaled(zoom)), self.screen.fps)

    def plan_mouths(self, timeline: Timeline) -> list[Articulation]:
        bounds, fps = timeline.phone_bounds / timeline.media.sample_rate, float(timeline.clock.fps)
        phones = phone_sequence(timeline.phrases)
        return articulate(phones, bounds.tolist(), timeline.frame_count, fps, LEAD)

    def drawings(
        self, plan: FacePlan[list[Articulation]]
    ) -> Iterator[Callable[[], NDArray[np.uint8]]]:
        return map(partial, repeat(self._animator.draw), plan.mouths, plan.motion.expressions)

    def cutouts(self, plan: FacePlan[list[Articulation]]) -> Iterator[Callable[[], Cutout]]:
        return map(partial, repeat(self._cut_out), plan.mouths, plan.motion.expressions)

    def _cut_out(self, mouth: Articulation, expression: Expression) -> Cutout:
        return Cutout(*self._animator.draw_with_matte(mouth, expression))
