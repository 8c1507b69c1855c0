"""Give timelines the cues of their subtitles, for a scene to draw."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile, tee

from avtts.export.subtitles import cues, cues_of
from avtts.timeline import Timeline
from avtts.timing import Cue
from avtts_frontend import written_words


def with_cues(text: str, timelines: Iterable[Timeline]) -> Iterator[Timeline]:
    """The timelines of the whole of `text`. It reads a sentence or two ahead of what it gives."""
    ahead, behind = tee(with_offsets(timelines))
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


def with_own_cues(text: str, timeline: Timeline) -> Timeline:
    """One timeline of a text that may still be arriving. No cue outlasts it."""
    words = list(timeline.words())
    first, last = words[0].span[0], words[-1].span[1]
    begun = takewhile(lambda each: each.span[0] < last, written_words(text, whole=False))
    return replace(timeline, cues=tuple(cues_of((w for w in begun if w.span[1] > first), words)))


def with_offsets(timelines: Iterable[Timeline]) -> Iterator[tuple[Timeline, float]]:
    """Each with the seconds before it."""
    samples = 0
    for timeline in timelines:
        yield timeline, samples / timeline.media.sample_rate
        samples += timeline.length
