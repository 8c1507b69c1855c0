"""Say what a build corrects in its recordings."""

from collections.abc import Sequence

import numpy as np

from avtts.building.sync import sittings

DRIFT = 0.045
"""Seconds. A delay that changes less is given as one figure."""


def describe_delays(names: Sequence[str], delays: Sequence[float]) -> list[str]:
    """A sentence for each sitting that is out of step, given each utterance's recording."""
    seconds = np.array(delays, float)
    groups, lines = sittings(np.where(seconds == 0, np.nan, seconds)), []
    if groups and len(set(names)) == 1:
        groups = [np.sort(np.concatenate(groups))]
    for sitting in groups:
        some = seconds[sitting]
        if np.ptp(some) < DRIFT:
            how = f"is {_offset(float(np.median(some)))}"
        else:
            first, last = sorted([some.argmin(), some.argmax()])
            how = f"drifts from {_offset(some[first])} to {_offset(some[last])}"
        lines.append(
            f"The sound {how} the picture in {describe_places([names[n] for n in sitting])}"
        )
    return lines


def describe_noise(names: Sequence[str]) -> list[str]:
    """A sentence on the recordings of the noisy utterances, if there are any."""
    return [f"There is steady noise or hum in {describe_places(names)}"] if names else []


def _offset(seconds: float) -> str:
    return f"{1000 * abs(seconds):.0f} ms {'behind' if seconds > 0 else 'ahead of'}"


def describe_places(names: Sequence[str]) -> str:
    """The recordings of some utterances, in a few words."""
    first, *others = dict.fromkeys(names)
    return f"{first} and {len(others)} more" if others else first
