"""What reading a session gives. Times are seconds on the session's clock."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.scene.composition import Canvas, Frame
from avtts.scene.scene import Scene
from avtts.timeline import Timeline
from avtts.timing import TimedMark, TimedWord


class FrameRange(NamedTuple):
    """Some frames of a timeline, by their numbers on the clock."""

    timeline: Timeline
    numbers: range


class Event(NamedTuple):
    type: str
    """speaking, word, mark, skipped, idle or error."""
    time: float
    details: dict[str, Any]


def passage_events(text: str, timeline: Timeline, start: float) -> Iterator[Event]:
    for name, time in timeline.marks(start):
        yield Event("mark", time, {"name": name})
    for word, span, time, end in timeline.words(start):
        written = text[slice(*span)]
        yield Event("word", time, {"word": word, "text": written, "span": span, "end": end})


class FrameCursor:
    """Draws a session's frames. One that follows the last needs no new plan."""

    def __init__(self, scene: Scene | None) -> None:
        self._scene, self._next = scene, 0
        self._timeline: Timeline | None = None
        self._frames: Iterator[Frame] = iter(())

    @property
    def scene(self) -> Scene:
        if not self._scene:
            raise AvttsError("This voice has no face, so it has no frames. Give it a face.")
        return self._scene

    def frame(self, timeline: Timeline, number: int) -> Frame:
        if timeline is not self._timeline or number < self._next:
            self._timeline, self._frames = timeline, self.scene.compositions(timeline)
            self._next = timeline.clock.frame
        skipped, self._next = number - self._next, number + 1
        return next(islice(self._frames, skipped, None))


class Moment:
    """A stretch of a session: its samples, and the frames and events that start within it."""

    def __init__(
        self,
        start: float,
        audio: NDArray[np.float32],
        sample_rate: int,
        events: list[Event],
        ranges: Sequence[FrameRange],
        cursor: FrameCursor,
    ) -> None:
        self.start, self.duration = start, len(audio) / sample_rate
        self.audio, self.sample_rate, self.events = audio, sample_rate, events
        self._ranges, self._cursor = ranges, cursor

    @property
    def words(self) -> list[TimedWord]:
        words = ((time, details) for kind, time, details in self.events if kind == "word")
        return [TimedWord(word["word"], word["span"], time, word["end"]) for time, word in words]

    @property
    def marks(self) -> list[TimedMark]:
        return [TimedMark(mark["name"], time) for kind, time, mark in self.events if kind == "mark"]

    def compositions(self) -> Iterator[Frame]:
        """Each frame in the form that is quickest to encode."""
        return (self._cursor.frame(each.timeline, n) for each in self._ranges for n in each.numbers)

    def frames(self) -> Iterator[NDArray[np.uint8]]:
        """As `Speech.frames`. Draw a session's frames in one thread, and best in order."""
        from avtts.media.colour import to_rgb, to_rgba

        shown = to_rgba if self._cursor.scene.screen.transparent else to_rgb
        return (shown(Canvas().show(frame)) for frame in self.compositions())

    def __repr__(self) -> str:
        return f"<Moment: {len(self.words)} words, {self.duration:.2f} s from {self.start:.2f} s>"
