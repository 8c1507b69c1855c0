"""One spoken sentence, and its place in a longer speech."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.export.records import TimedMark, TimedPhone, TimedUnit, TimedWord
from avtts.render.shots import Shots, plan_shots
from avtts.render.sound import Pacing, Sound, render_sound
from avtts.render.timeline import frame_start
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media
from avtts_frontend import Mark
from avtts_frontend.features import phone_sequence, word_ranges
from avtts_frontend.phones import viseme

_TICKS = Fraction(100)
"""Stands in for the frame rate of a voice without pictures."""


@dataclass(frozen=True)
class Passage:
    """It lasts a whole number of frames, so that what comes before it cannot change it.

    The methods that give times count `offset` seconds before the passage.
    """

    media: Media
    selection: Selection
    sound: Sound
    first_frame: int
    frame_count: int
    ssml_marks: tuple[Mark, ...] = ()

    @property
    def duration(self) -> float:
        return len(self.sound.samples) / self.media.sample_rate

    def shots(self) -> Shots:
        assert self.media.pictures
        return plan_shots(self.media, self.media.pictures, self.sound.timeline, self.frame_count)

    def _bounds(self, offset: float) -> list[float]:
        bounds = self.sound.timeline.phone_bounds[:-1] / self.media.sample_rate
        return (offset + np.append(bounds, self.duration)).tolist()

    def timings(self, offset: float) -> tuple[Iterator[NamedTuple], ...]:
        """Its words, phones, units and marks, in the order of the marks file."""
        return self.words(offset), self.phones(offset), self.units(offset), self.marks(offset)

    def phones(self, offset: float = 0) -> Iterator[TimedPhone]:
        phones = phone_sequence(self.selection.phrases)
        for phone, times in zip(phones, pairwise(self._bounds(offset)), strict=True):
            yield TimedPhone(phone, viseme(phone), *times)

    def words(self, offset: float = 0) -> Iterator[TimedWord]:
        phrases, bounds = self.selection.phrases, self._bounds(offset)
        words = (word for phrase in phrases for word in phrase.words)
        for word, (first, stop) in zip(words, word_ranges(phrases), strict=True):
            yield TimedWord(word.text, word.span, bounds[first], bounds[stop])

    def marks(self, offset: float = 0) -> Iterator[TimedMark]:
        if self.ssml_marks:
            words = list(self.words(offset))
            starts = [*(word.start for word in words), words[-1].end]
            ends = [offset, *(word.end for word in words)]
            for mark in self.ssml_marks:
                time = starts[mark.word] if mark.delay is None else ends[mark.word] + mark.delay
                yield TimedMark(mark.name, min(time, offset + self.duration))

    def units(self, offset: float = 0) -> Iterator[TimedUnit]:
        media, timeline = self.media, self.sound.timeline
        source = timeline.source[timeline.ends]
        utterances = media.starts.searchsorted(source.sum(axis=0) // 2, "right") - 1
        recorded = (
            media.offsets[utterances] + (source - media.starts[utterances]) / media.sample_rate
        )
        output = offset + np.minimum(
            timeline.output[timeline.ends] / media.sample_rate, self.duration
        )
        for utterance, times in zip(
            utterances, np.vstack([recorded, output]).T.tolist(), strict=True
        ):
            yield TimedUnit(media.recordings[utterance], *times)


def make_passage(
    media: Media,
    index: Index,
    selection: Selection,
    pacing: Pacing,
    first_frame: int = 0,
    marks: tuple[Mark, ...] = (),
) -> Passage:
    sound = render_sound(media, index, selection, pacing)
    fps, rate = media.pictures.fps if media.pictures else _TICKS, media.sample_rate
    count = max(round(len(sound.samples) * fps / rate), ceil(sound.heard_length(rate) * fps / rate))
    length = frame_start(first_frame + count, fps, rate) - frame_start(first_frame, fps, rate)
    samples = _fitted(sound.samples, length, index.room)
    return Passage(media, selection, sound._replace(samples=samples), first_frame, count, marks)


def _fitted(samples: NDArray[np.float32], length: int, room: NDArray) -> NDArray[np.float32]:
    """`samples`, with the closing pause cut or continued to make up `length`."""
    more = room.take(np.arange(len(samples), length), mode="wrap")
    return np.concatenate([samples[:length], more])
