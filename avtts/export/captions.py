"""Give timelines the cues of their subtitles, for a scene to draw."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from avtts.export.subtitles import cues
from avtts.timeline import Timeline
from avtts.timing import Cue


def with_cues(text: str, timelines: Iterable[Timeline]) -> Iterator[Timeline]:
    """The timelines of the whole of `text`. It reads a sentence or two ahead of what it gives."""
    ahead, behind = tee(_with_offsets(timelines))
    coming = cues(text, (word for timeline, offset in ahead for word in timeline.words(offset)))
    held: deque[Cue] = deque()
    for timeline, offset in behind:
        end = offset + timeline.duration
        while not (held and held[-1].start >= end) and (cue := next(coming, None)):
            held.append(cue)
        while held and held[0].end <= offset:
            held.popleft()
        shown = (Cue(c.text, c.start - offset, c.end - offset) for c in held if c.start < end)
        yield replace(timeline, cues=tuple(shown))


def _with_offsets(timelines: Iterable[Timeline]) -> Iterator[tuple[Timeline, float]]:
    samples = 0
    for timeline in timelines:
        yield timeline, samples / timeline.media.sample_rate
        samples += timeline.length
