"""A recorded face that shows the speech of another voice."""

from avtts.face.frame_plan import FramePlan
from avtts.face.mouth_selection import MouthSelector
from avtts.face.recorded import RecordedFace
from avtts.timeline import Timeline


class BorrowedFace(RecordedFace):
    def __init__(self, selector: MouthSelector) -> None:
        super().__init__(selector.media)
        self._selector = selector

    def plan_mouths(self, timeline: Timeline) -> FramePlan:
        return super().plan_mouths(self._selector.fit(timeline) if timeline.phrases else timeline)
