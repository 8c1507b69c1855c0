"""What a face does when its speech is broken off."""

from dataclasses import replace
from math import ceil

import numpy as np

from avtts.face.motion.plan import SETTLING
from avtts.phonetics import PAUSE
from avtts.timeline import Clock, Timeline
from avtts_frontend import Phrase, Word
from avtts_frontend.features import phone_sequence

_RECENT = 0.15
"""Seconds. A phone that ended longer ago no longer shapes the mouth."""


def interrupted(timeline: Timeline, frame: int, heard: int) -> Timeline:
    """What takes the place of a timeline from a `frame` of the clock, if only `heard` samples are.

    The mouth closes from the last phone, and the head goes on until its gestures have died away.
    """
    clock, sample_rate = timeline.clock, timeline.media.sample_rate
    shown = frame - clock.frame
    count = min(ceil(SETTLING * clock.fps), timeline.frame_count - shown)
    rest = Timeline.idle(timeline.media, Clock(clock.fps, frame), count)
    rest = replace(rest, intended=replace(timeline, frame_count=shown + count))

    past, recent = clock.samples_in(shown, sample_rate), _RECENT * sample_rate
    begins, ends = timeline.phone_bounds[:-1], timeline.phone_bounds[1:]
    near = (timeline.phone_numbers != PAUSE) & (begins < heard) & (ends > past - recent)
    if not near.any():
        return rest
    last = np.flatnonzero(near)[-1]
    begin, end = max(begins[last] - past, -recent), min(ends[last], heard) - past
    return replace(
        rest,
        map=timeline.map._replace(output=timeline.map.output - past),
        phrases=(Phrase((Word("", (0, 0), (phone_sequence(timeline.phrases)[last],)),)),),
        phone_numbers=np.array([PAUSE, timeline.phone_numbers[last], PAUSE], np.uint8),
        phone_bounds=np.array([begin - recent, begin, end, max(rest.length, end + 1)]),
    )
