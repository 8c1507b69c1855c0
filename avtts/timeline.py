"""The map from output time to source time, from which samples, frames and marks derive."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.store.media import Media
from avtts.timing import Cue, TimedMark, TimedPhone, TimedUnit, TimedWord, timed_phones, timed_words
from avtts_frontend import Mark, Phrase

MOVEMENT_SECONDS = 0.2
"""How much of a recorded pause goes with the speech beside it, for the mouth's sake."""


def frame_start(number: int, fps: Fraction, sample_rate: int) -> int:
    """The output sample at which a frame starts. Frames are rounded to samples only here."""
    return round(number * sample_rate / fps)


class Clock(NamedTuple):
    """A moment of the output. Whoever keeps it can go on from where the last speech stopped."""

    fps: Fraction
    frame: int = 0

    def after(self, frames: int) -> "Clock":
        return Clock(self.fps, self.frame + frames)

    def samples_in(self, frames: int, sample_rate: int) -> int:
        """The length of the next `frames`."""
        end = frame_start(self.frame + frames, self.fps, sample_rate)
        return end - frame_start(self.frame, self.fps, sample_rate)


class TimeMap(NamedTuple):
    """It is linear between the knots of a unit, and holds between units."""

    output: NDArray[np.float64]
    """(knots,) samples from the start of the passage, never descending."""
    source: NDArray[np.int64]
    """(knots,) samples on the voice's axis."""
    first_knots: NDArray[np.int64]
    """(units + 1,)"""

    @classmethod
    def empty(cls) -> "TimeMap":
        """The map of speech that comes from no recording of the voice."""
        return cls(np.empty(0), np.empty(0, np.int64), np.zeros(1, np.int64))

    @property
    def ends(self) -> NDArray[np.int64]:
        """(2, units) the first and the last knot of each unit."""
        return np.array([self.first_knots[:-1], self.first_knots[1:] - 1])

    def source_at(self, units: NDArray[np.int64], times: NDArray) -> NDArray[np.float64]:
        """Where each unit's recording is at an output time. Past its ends, it runs on."""
        first, last = self.ends[:, units]
        knots = np.clip(self.output.searchsorted(times, "right") - 1, first, last)
        inside = (times >= self.output[first]) & (knots < last)
        left, right = np.where(inside, [knots, knots + 1], [first, last])
        speed = (self.source[right] - self.source[left]) / (self.output[right] - self.output[left])
        return self.source[knots] + (times - self.output[knots]) * speed


@dataclass(frozen=True)
class Timeline:
    """One passage. It lasts a whole number of frames, so that what precedes it cannot change it.

    The methods give times in seconds, counting `offset` before the passage.
    """

    media: Media
    """The recordings that `map` leads into."""
    clock: Clock
    """Where it starts."""
    frame_count: int
    length: int
    """In samples."""
    map: TimeMap
    phrases: tuple[Phrase, ...]
    phone_numbers: NDArray[np.uint8]
    """(phones,) with a pause first and last."""
    phone_bounds: NDArray[np.float64]
    """(phones + 1,) output samples. The last is the length before rounding to frames."""
    ssml_marks: tuple[Mark, ...] = ()
    cues: tuple[Cue, ...] = ()
    """The subtitles that a scene is to draw, in seconds from the start of this timeline."""
    intended: "Timeline | None" = None
    """After an interruption: the speech whose gestures the head is finishing. Both end together."""

    @classmethod
    def idle(cls, media: Media, clock: Clock, frame_count: int) -> "Timeline":
        """A stretch in which nothing is said."""
        length = clock.samples_in(frame_count, media.sample_rate)
        phones, bounds = np.array([PAUSE], np.uint8), np.array([0.0, length])
        return cls(media, clock, frame_count, length, TimeMap.empty(), (), phones, bounds)

    @property
    def duration(self) -> float:
        return self.length / self.media.sample_rate

    @property
    def end(self) -> Clock:
        return self.clock.after(self.frame_count)

    def _bounds(self, offset: float) -> list[float]:
        bounds = self.phone_bounds[:-1] / self.media.sample_rate
        return (offset + np.append(bounds, self.duration)).tolist()

    def phones(self, offset: float = 0) -> Iterator[TimedPhone]:
        return timed_phones(self.phrases, self._bounds(offset))

    def words(self, offset: float = 0) -> Iterator[TimedWord]:
        return timed_words(self.phrases, self._bounds(offset))

    def marks(self, offset: float = 0) -> Iterator[TimedMark]:
        if self.ssml_marks:
            words = list(self.words(offset))
            starts = [*(word.start for word in words), words[-1].end]
            ends = [offset, *(word.end for word in words)]
            for mark in self.ssml_marks:
                time = starts[mark.word] if mark.delay is None else ends[mark.word] + mark.delay
                yield TimedMark(mark.name, min(time, offset + self.duration))

    def units(self, offset: float = 0) -> Iterator[TimedUnit]:
        media, sample_rate, ends = self.media, self.media.sample_rate, self.map.ends
        source = self.map.source[ends]
        utterances = media.starts.searchsorted(source.sum(axis=0) // 2, "right") - 1
        recorded = media.offsets[utterances] + (source - media.starts[utterances]) / sample_rate
        output = offset + np.minimum(self.map.output[ends] / sample_rate, self.duration)
        rows = np.vstack([recorded, output]).T.tolist()
        for utterance, times in zip(utterances, rows, strict=True):
            yield TimedUnit(media.recordings[utterance], *times)
