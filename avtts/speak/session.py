"""A face that stays: it idles, speaks text as that arrives, and can be interrupted."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil
from threading import Lock
from typing import NamedTuple, Self

import numpy as np

from avtts.errors import AvttsError
from avtts.face.interruption import interrupted
from avtts.media.formats import Audio
from avtts.prosody.pauses import LEAD_SECONDS
from avtts.render.passage import Passage
from avtts.scene.scene import Scene
from avtts.speak.diction import ArrivingText, Diction
from avtts.speak.moments import Event, FrameCursor, FrameRange, Moment, passage_events
from avtts.store.media import Media
from avtts.timeline import Clock, Timeline, frame_start
from avtts_frontend import Notice, Sentence, TextError

PROMPT_LEAD = 0.045
"""The seconds in which an idle face opens its mouth to speak."""
FADE_SECONDS = 0.06
"""In which interrupted speech dies away."""
_IDLE_SECONDS = 1
"""Idling is planned this far at a time. It follows the clock alone, so any frame may end it."""

Speak = Callable[[Iterable[Sentence], int, float], Iterator[Passage]]
"""Renders sentences from a frame of the clock on, after some seconds of silence."""

log = logging.getLogger(__name__)


class _Showing(NamedTuple):
    """What the clock is passing through."""

    timeline: Timeline
    sound: Audio
    start: int
    """The sample at which the sound begins."""
    stop: int
    """The frame at which the next begins."""


class Session:
    """Its clock moves only as it is `read`. One thread may feed it while another reads.

    No text can end it: a word or a tag that cannot be read is skipped, and faulty SSML ends only
    its own text. Each is told in an event, and logged unless the session is `quiet`.
    """

    def __init__(
        self,
        media: Media,
        clock: Clock,
        diction: Diction,
        speak: Speak,
        scene: Scene | None,
        quiet: bool = False,
    ) -> None:
        self.sample_rate, self.scene = media.sample_rate, scene
        self.fps = float(clock.fps) if scene else None
        """None without a face."""
        self._media, self._fps, self._speak, self._quiet = media, clock.fps, speak, quiet
        self._diction, self._cursor = replace(diction, notify=self._notice), FrameCursor(scene)
        self._lock, self._closed = Lock(), False
        self._asked, self._now = Fraction(0), 0
        """The seconds that have been read, and the same in whole samples."""
        self._texts: deque[ArrivingText] = deque()
        self._passages: Iterator[Passage] = iter(())
        self._events: list[Event] = []
        self._speaking = False
        self._showing = self._idle(0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop what is unsaid. What has been read can still be used."""
        self.interrupt()
        self._closed = True

    @property
    def time(self) -> float:
        """The seconds that have been read."""
        return self._now / self.sample_rate

    @property
    def speaking(self) -> bool:
        """Whether the last `speaking` event has had no `idle` yet."""
        return self._speaking

    @property
    def held(self) -> list[int]:
        """The length of each text that has not been said to its end."""
        with self._lock:
            return [len(arriving.text) for arriving in self._texts]

    def feed(self, piece: str) -> None:
        """Add to the text, which may be split anywhere. Each phrase is said once it is certain."""
        with self._lock:
            self._check_open()
            if not self._texts or self._texts[-1].ended:
                self._texts.append(ArrivingText(self._diction))
            self._texts[-1].text += piece
            self._wake()

    def flush(self) -> None:
        """End the text, so that the rest of it is said. What is fed next is a new text."""
        with self._lock:
            if self._texts:
                self._texts[-1].ended = True
                self._wake()

    def say(self, text: str) -> None:
        """Feed a text, and end it."""
        self.feed(text)
        self.flush()

    def interrupt(self) -> None:
        """Drop what is unsaid, fade the sound, and close the mouth."""
        with self._lock:
            self._texts.clear()
            self._passages = iter(())
            if self._speaking:
                self._events = [e for e in self._events if e.type not in ("word", "mark")]
                self._showing = self._interrupted(self._showing)
                self._become("idle", self.time + FADE_SECONDS)

    def read(self, seconds: float | Fraction) -> Moment:
        """The next `seconds` of speech, or of the idle face. It never waits for text."""
        if not 0 <= seconds < float("inf"):
            raise AvttsError(f"Cannot read {seconds} seconds of a session. Give 0 or more.")
        with self._lock:
            self._check_open()
            self._asked += Fraction(seconds)
            start, stop = self.time, round(self._asked * self.sample_rate)
            sounds, ranges = [np.zeros(0, np.float32)], []
            while self._now < stop:
                if self._now == self._sample_of(self._showing.stop):
                    self._showing = self._following(self._showing.stop)
                timeline, sound, first, last = self._showing
                end = min(stop, self._sample_of(last))
                sounds.append(sound[self._now - first : end - first])
                numbers = range(self._frame_at(self._now), self._frame_at(end))
                ranges.append(FrameRange(timeline, numbers))
                self._now = end
            due = sorted((e for e in self._events if e.time < self.time), key=lambda e: e.time)
            self._events = [event for event in self._events if event.time >= self.time]
        return Moment(start, np.concatenate(sounds), self.sample_rate, due, ranges, self._cursor)

    def _check_open(self) -> None:
        if self._closed:
            raise AvttsError("The session is closed. Open another.")

    def _sample_of(self, frame: int) -> int:
        return frame_start(frame, self._fps, self.sample_rate)

    def _frame_at(self, sample: int) -> int:
        """The first frame that starts at a sample or after it."""
        frame = int(sample * self._fps / self.sample_rate)
        return frame + (self._sample_of(frame) < sample)

    def _wake(self) -> None:
        if not (self._speaking or self._showing.timeline.intended):
            self._showing = self._showing._replace(stop=self._frame_at(self._now))

    def _following(self, frame: int) -> _Showing:
        if not (passage := self._next_passage(frame)):
            self._become("idle", self.time)
            return self._idle(frame, ceil(_IDLE_SECONDS * self._fps))
        timeline, text = self._texts[0].captioned(passage.timeline), self._texts[0].text
        self._become("speaking", self.time)
        self._events += passage_events(text, timeline, self.time)
        return _Showing(timeline, passage.sound, self._now, timeline.end.frame)

    def _next_passage(self, frame: int) -> Passage | None:
        lead = LEAD_SECONDS if self._speaking else PROMPT_LEAD
        passage = self._taken()
        while not passage and self._texts:
            self._passages = self._speak(self._texts[0].sentences(), frame, lead)
            if (passage := self._taken()) or not self._texts[0].ended:
                break
            self._texts.popleft()
        return passage

    def _taken(self) -> Passage | None:
        try:
            return next(self._passages, None)
        except TextError as error:
            self._tell("error", str(error), span=error.span)
            self._texts[0].abandon()
            return None

    def _idle(self, frame: int, count: int) -> _Showing:
        timeline = Timeline.idle(self._media, Clock(self._fps, frame), count)
        return _Showing(timeline, np.zeros(timeline.length, np.float32), self._now, frame + count)

    def _interrupted(self, showing: _Showing) -> _Showing:
        at, fade = self._now - showing.start, round(FADE_SECONDS * self.sample_rate)
        rest = interrupted(showing.timeline, self._frame_at(self._now), at + fade // 2)
        sound = np.zeros(self._sample_of(rest.end.frame) - self._now, np.float32)
        fading = showing.sound[at : at + min(fade, len(sound))]
        sound[: len(fading)] = fading * np.cos(np.linspace(0, np.pi / 2, len(fading))) ** 2
        return _Showing(rest, sound, self._now, rest.end.frame)

    def _become(self, state: str, time: float) -> None:
        if self._speaking != (state == "speaking"):
            self._speaking = not self._speaking
            # An interruption's event may still be to come.
            self._events = [e._replace(time=min(e.time, time)) for e in self._events]
            self._events.append(Event(state, time, {}))

    def _notice(self, notice: Notice) -> None:
        if notice.kind != "markup":
            self._tell("skipped", notice.message, text=notice.text, span=notice.span)

    def _tell(self, kind: str, message: str, **details: object) -> None:
        self._events.append(Event(kind, self.time, {"message": message, **details}))
        if not self._quiet:
            log.warning("%s", message)
