"""When the eyes blink, and how the lids move.

The clock gives blinks at uneven gaps. Speech draws them to the ends of its phrases, where
speakers blink most (Nakano and Kitazawa 2010).
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from avtts.face.motion.chance import chance, scattered
from avtts.face.motion.channels import Channels
from avtts.face.motion.cues import TimedPhrase
from avtts.timeline import Timeline

BLINK_SECONDS = 0.36
"""No blink lasts longer, whether it is drawn or recorded."""
GAP, LEAST_GAP = 3.5, 0.7
PULL = 1.1
"""Seconds from which the end of a phrase draws a blink."""
EXTRA = 0.15
"""The share of the other ends that have a blink of their own."""
CLOSING, SHUT, OPENING = 0.08, 0.02, 0.22
"""Seconds."""


def plan_blinks(timeline: Timeline, phrases: Sequence[TimedPhrase]) -> list[int]:
    """The frame, on the clock, before each blink that shows in a timeline.

    One that crosses either end of it stays put, since the neighbour shows the rest of it.
    """
    fps, first, stop = float(timeline.clock.fps), timeline.clock.frame, timeline.end.frame
    length, least = ceil(BLINK_SECONDS * fps), LEAST_GAP * fps
    said = first + round(timeline.phone_bounds[-1] / timeline.media.sample_rate * fps)
    times = scattered("blink", first / fps, max(stop, said) / fps + LEAST_GAP, GAP, LEAST_GAP)[1]
    blinks = set((times * fps).round().astype(int).tolist())
    crossing = {blink for blink in blinks if blink < stop < blink + length}
    movable = {blink for blink in blinks if first <= blink <= said - length}
    for phrase in phrases:
        end = min(first + round(phrase.end * fps) - 1, said - length)
        near = {blink for blink in movable if abs(blink - end) < PULL * fps}
        crowded = any(abs(blink - end) < least for blink in blinks - near)
        if end >= first and not crowded and (near or chance("pause", end)[0] < EXTRA):
            blinks, movable = blinks - near | {end}, movable - near
    return sorted(crossing | {blink for blink in blinks if first < blink + length <= stop})


def close_lids(channels: Channels, starts: Sequence[float]) -> None:
    """Lids fall fast, and rise slowly with a long tail."""
    for start in starts:
        where = slice(*channels.times.searchsorted([start, start + BLINK_SECONDS]))
        since = channels.times[where] - start
        risen = ((since - CLOSING - SHUT) / OPENING).clip(0, 1)
        channels.add(np.minimum(since / CLOSING, (1 - risen) ** 2), where, lids=1.0)
