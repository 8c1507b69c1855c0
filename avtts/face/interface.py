"""What any face does: it plans the frames of a timeline, and draws them."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from avtts.media.formats import Screen
from avtts.timeline import Timeline

Mouths = TypeVar("Mouths")
"""A face's own account of its mouth in each frame."""


class FacePlan(NamedTuple, Generic[Mouths]):
    """What a face does in each frame of a passage."""

    numbers: range
    """The frames on the caller's clock, which the head follows from one passage to the next."""
    mouths: Mouths


class Face(Protocol[Mouths]):
    """It may keep decoders open from one passage to the next, so use one for each thread."""

    screen: Screen

    def plan_mouths(self, timeline: Timeline) -> Mouths: ...

    def draw(self, plan: FacePlan[Mouths]) -> Iterator[NDArray[np.uint8]]:
        """Each frame as a new yuv420p picture."""
        ...


def plan_face(face: Face[Mouths], timeline: Timeline) -> FacePlan[Mouths]:
    return FacePlan(range(timeline.clock.frame, timeline.end.frame), face.plan_mouths(timeline))
