"""The movement of a face through one timeline."""

from typing import NamedTuple

import numpy as np

from avtts.face.expression import Expression
from avtts.face.motion import gestures, rest
from avtts.face.motion.blinks import close_lids, plan_blinks
from avtts.face.motion.channels import Channels, ease
from avtts.face.motion.cues import TimedPhrase, timed_phrases
from avtts.timeline import Timeline

SETTLING = 0.36
"""Seconds at each end of a timeline in which its gestures grow from nothing, or die away."""
EYEBALL = 0.12
"""Its radius, in eye spans."""


class Motion(NamedTuple):
    expressions: list[Expression]
    """One for each frame."""
    blinks: list[int]
    """As `plan_blinks` gives them, for a face that has blinks of its own to show."""


def plan_motion(timeline: Timeline, moving: bool) -> Motion:
    """At its ends it depends on the clock alone, so any timeline may follow any other.

    A face that is not `moving` only blinks.
    """
    fps = float(timeline.clock.fps)
    channels = Channels(np.arange(timeline.clock.frame, timeline.end.frame) / fps)
    phrases = list(timed_phrases(timeline)) if moving and timeline.phrases else []
    blinks = plan_blinks(timeline, phrases)
    close_lids(channels, [blink / fps for blink in blinks])
    if moving and timeline.frame_count:
        rest.drift(channels)
        rest.glance(channels)
        if phrases:
            _follow_speech(channels, timeline, phrases)
        _keep_eye_contact(channels)
    return Motion(list(channels.expressions()), blinks)


def _follow_speech(channels: Channels, timeline: Timeline, phrases: list[TimedPhrase]) -> None:
    times = np.arange(timeline.frame_count) / float(timeline.clock.fps)
    spoken = Channels(times)
    random = np.random.default_rng([timeline.clock.frame % 2**32, *timeline.phone_numbers[:32]])
    for add in (gestures.nod, gestures.change_posture, gestures.raise_brows, gestures.look_away):
        add(spoken, phrases, random)
    strength = ease(times / SETTLING) * ease((times[-1] - times) / SETTLING)
    for name, values in spoken.values.items():
        channels.values[name] += strength * values


def _keep_eye_contact(channels: Channels) -> None:
    """The eyes turn against the head, and so stay on the camera."""
    values = channels.values
    values["gaze"] -= EYEBALL * (values["turn"] + 1j * values["nod"])
