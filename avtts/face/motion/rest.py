"""What a face does whether or not it speaks: it drifts and glances. Times are the clock's."""

import numpy as np

from avtts.face.motion.chance import chance, either_way, scattered, wander
from avtts.face.motion.channels import Channels

DRIFTS = (
    ("turn", 0.026, 1.25),
    ("turn", 0.010, 0.55),
    ("nod", 0.028, 1.15),
    ("nod", 0.005, 0.7),
    ("roll", 0.015, 1.4),
    ("shift", 0.020, 1.55),
    ("shift", 0.012j, 1.05),
    ("brows", 0.005, 0.9),
)
"""A channel, its furthest reach, and the seconds in which it changes course."""
GLANCE_GAP, LEAST_GLANCE_GAP = 1.7, 1.0
GLANCE_SECONDS = 0.25, 0.9
GLANCE = 0.012 + 0.004j
"""How far the irises go, across and down: about as from one of a listener's eyes to the other."""
SACCADE = 0.05
"""Seconds."""


def drift(channels: Channels) -> None:
    for number, (name, reach, step) in enumerate(DRIFTS):
        channels.add(wander(f"drift {number}", channels.times, step), slice(None), **{name: reach})


def glance(channels: Channels) -> None:
    """The gaze leaves the camera by a little, and returns."""
    first, last = channels.times[[0, -1]]
    numbers, starts = scattered("glance", first, last, GLANCE_GAP, LEAST_GLANCE_GAP)
    ends = starts + np.interp(chance("glance's length", numbers), (0, 1), GLANCE_SECONDS)
    across = GLANCE.real * either_way("glance across", numbers)
    down = GLANCE.imag * either_way("glance down", numbers)
    for start, end, gaze in zip(starts, ends, across + 1j * down, strict=True):
        channels.gesture(start + SACCADE, end, SACCADE, SACCADE, gaze=gaze)
