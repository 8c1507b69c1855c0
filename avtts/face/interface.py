"""What any face does: it plans the frames of a timeline, and draws them."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from avtts.face.motion.plan import Motion, plan_motion
from avtts.geometry import Pose
from avtts.media.formats import Screen
from avtts.timeline import Timeline

WORTH_REDUCING = 0.85
"""A face that is shown at more of its size than this is drawn whole."""

Mouths = TypeVar("Mouths")
"""A face's own account of its mouth in each frame."""


class FacePlan(NamedTuple, Generic[Mouths]):
    """What a face does in each frame of a passage."""

    numbers: range
    """The frames on the caller's clock, which the head follows from one passage to the next."""
    mouths: Mouths
    motion: Motion


class Cutout(NamedTuple):
    picture: NDArray[np.uint8]
    """yuv420p. Where the matte is 0, it holds nothing worth showing."""
    matte: NDArray[np.uint8]
    """(height, width): 255 on the person, and 0 on what is behind."""


class Face(Protocol[Mouths]):
    """Threads may share one. It may keep decoders open from one passage to the next."""

    screen: Screen

    @property
    def pose(self) -> Pose:
        """Where the face is on the screen, at rest. The mouth lies in `avtts.geometry.PATCH`."""
        ...

    def reduced(self, zoom: float) -> "Face[Mouths]":
        """For showing at `zoom` times its size: a smaller face if that is quicker, or itself."""
        ...

    def plan_mouths(self, timeline: Timeline) -> Mouths: ...

    def drawings(self, plan: FacePlan[Mouths]) -> Iterator[Callable[[], NDArray[np.uint8]]]:
        """For each frame, what draws it as a new yuv420p picture. In order they are quickest."""
        ...

    def cutouts(self, plan: FacePlan[Mouths]) -> Iterator[Callable[[], Cutout]]:
        """Likewise, each with its matte."""
        ...

    def draw(self, plan: FacePlan[Mouths]) -> Iterator[NDArray[np.uint8]]:
        return (drawing() for drawing in self.drawings(plan))


def plan_face(face: Face[Mouths], timeline: Timeline, moving: bool) -> FacePlan[Mouths]:
    numbers = range(timeline.clock.frame, timeline.end.frame)
    followed = timeline.intended or timeline
    motion = plan_motion(followed, moving)
    expressions = motion.expressions[numbers.start - followed.clock.frame :]
    return FacePlan(numbers, face.plan_mouths(timeline), motion._replace(expressions=expressions))
