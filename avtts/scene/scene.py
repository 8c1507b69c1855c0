"""The output frames of a timeline."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from avtts.face.interface import Face, plan_face
from avtts.timeline import Timeline


class Scene:
    """A face that fills the screen. Use one for each thread."""

    def __init__(self, face: Face, moving: bool) -> None:
        self._face, self._moving, self.screen = face, moving, face.screen

    def frames(self, timeline: Timeline) -> Iterator[NDArray[np.uint8]]:
        """yuv420p pictures, which are planned and drawn as they are asked for."""
        yield from self._face.draw(plan_face(self._face, timeline, self._moving))
