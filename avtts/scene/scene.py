"""The output frames of a timeline."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from avtts.face.interface import Face, plan_face
from avtts.media.formats import Screen
from avtts.scene.composition import Canvas, Frame, Picture
from avtts.timeline import Timeline


class Scene(ABC):
    """Frames are planned and drawn as they are asked for. Threads may share a scene."""

    screen: Screen
    mute: bool
    """Whether its video has no sound track."""

    @abstractmethod
    def compositions(self, timeline: Timeline) -> Iterator[Frame]:
        """Each frame yet to be drawn, in the form that is quickest to encode."""

    def frames(self, timeline: Timeline) -> Iterator[Picture]:
        """Each frame as a picture of its own."""
        return (Canvas().show(frame) for frame in self.compositions(timeline))


class PlainScene(Scene):
    """A face as it was recorded, which fills the screen."""

    def __init__(self, face: Face, moving: bool, mute: bool = False) -> None:
        self._face, self._moving, self.screen = face, moving, face.screen
        self.mute = mute

    def compositions(self, timeline: Timeline) -> Iterator[Frame]:
        yield from self._face.drawings(plan_face(self._face, timeline, self._moving))
