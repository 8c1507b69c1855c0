"""Which stored frames each output frame shows.

Away from joins and pauses, a frame shows the first stored frame at or after the sound, so the
picture leads by zero to one frame. Around a join both recordings run on, and a morph passes from
one to the other. Near a pause the mouth passes to the rest pose in the same way.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.geometry import FIRMLY_SHUT
from avtts.phonetics import BILABIAL, PAUSE
from avtts.store.pictures import Pictures
from avtts.timeline import Timeline, TimeMap

_MORPH_SECONDS = 0.04
"""How far a morph reaches on each side of a join."""
_STILL_SECONDS = 0.19
"""This far from speech, the mouth is at rest."""
_OPENING_SECONDS, _CLOSING_SECONDS = 0.14, 0.17
"""How long the mouth takes to leave the rest pose, and to return to it."""
_SLOW = 0.9
"""Below this many stored frames for each frame's time, frames are morphed and not repeated."""
_FAINT = 0.06
"""A smaller share of a morph cannot be seen."""

Mixture = list[tuple[int, float]]


class FramePlan(NamedTuple):
    frames: NDArray[np.int64]
    """(output frames, 2) stored frames."""
    shares: NDArray[np.float64]
    """(output frames,) the second one's share of a morph: 0 for none, and at most a half."""

    def mixtures(self) -> Iterator[Mixture]:
        """Each output frame as stored frames and their weights."""
        for (first, second), share in zip(self.frames, self.shares, strict=True):
            yield [(first, 1 - share), (second, share)] if share else [(first, 1.0)]


def plan_frames(pictures: Pictures, timeline: Timeline) -> FramePlan:
    """The frames of a timeline that leads into the voice of `pictures`."""
    count = timeline.frame_count
    plan = FramePlan(np.full((count, 2), pictures.rest), np.zeros(count))
    times = np.arange(count) * float(timeline.media.sample_rate / timeline.clock.fps)
    if (moving := _near_speech(timeline, times)).any():
        moves = _mix(pictures, timeline, times[moving])
        _keep_closures(moves, pictures, timeline, times[moving])
        plan.frames[moving], plan.shares[moving] = moves
    return plan


def _near_speech(timeline: Timeline, times: NDArray) -> NDArray[np.bool_]:
    """(times,) where the mouth may be away from its rest."""
    spoken, reach = timeline.phone_numbers != PAUSE, 2 * _STILL_SECONDS * timeline.media.sample_rate
    begun = timeline.phone_bounds[:-1][spoken].searchsorted(times + reach)
    return begun > timeline.phone_bounds[1:][spoken].searchsorted(times - reach)


def _mix(pictures: Pictures, timeline: Timeline, times: NDArray) -> FramePlan:
    """Weigh the frames of the nearby units and the rest pose, and keep the strongest two."""
    units, weights = _unit_weights(timeline.map, times, _MORPH_SECONDS * timeline.media.sample_rate)
    frames, following, progress = _stored_frames(pictures, timeline, units, times[:, None])
    resting = _rest_weights(timeline, times)[:, None]
    weights *= 1 - resting

    options = np.hstack([frames, following, np.full_like(resting, pictures.rest, np.int64)])
    weights = np.hstack([weights * (1 - progress), weights * progress, resting])
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :2]
    first, second = np.take_along_axis(weights, strongest, axis=1).T
    plan = FramePlan(np.take_along_axis(options, strongest, axis=1), second / (first + second))
    plan.shares[(plan.shares < _FAINT) | (plan.frames[:, 0] == plan.frames[:, 1])] = 0
    return plan


def _unit_weights(map: TimeMap, times: NDArray, reach: float) -> tuple[NDArray, NDArray]:
    """(times, 3) the unit that sounds at each time with its two neighbours, and their weights.

    A unit's weight is its share of the time within `reach`, so close joins share their frames.
    """
    starts, ends = map.output[map.ends]
    joins = (starts[1:] + ends[:-1]) / 2
    units = joins.searchsorted(times, "right")[:, None] + np.arange(-1, 2)
    borders = np.concatenate([[-np.inf], joins, [np.inf]])
    around = borders[units[:, 1:]] - times[:, None]
    shares = np.clip(0.5 + around / (2 * reach), 0, 1)
    return np.clip(units, 0, len(starts) - 1), np.diff(shares, axis=1, prepend=0, append=1)


def _stored_frames(
    pictures: Pictures, timeline: Timeline, units: NDArray, times: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Each unit's frame at each time, the frame after it, and the share of that in slow speech."""
    media, map = timeline.media, timeline.map
    (starts, ends), (first, last) = map.output[map.ends], map.source[map.ends]
    utterances = media.starts.searchsorted((first + last) // 2, "right") - 1
    lowest = pictures.first_frames[utterances][units]
    highest = pictures.first_frames[utterances + 1][units] - 1
    # A recording runs on for a morph, but not through a hold, where other words would begin.
    reach = _MORPH_SECONDS * media.sample_rate
    source = map.source_at(units, np.clip(times, starts[units] - reach, ends[units] + reach))

    slow = ((last - first) / (ends - starts) < _SLOW)[units]
    source = np.ceil(source + slow * float(media.sample_rate / pictures.fps / 2)).astype(np.int64)
    after = np.clip(pictures.times.searchsorted(source), lowest, highest)
    before = np.where(slow, np.maximum(after - 1, lowest), after)
    gaps = pictures.times[after] - pictures.times[before]
    progress = np.clip((source - pictures.times[before]) / np.maximum(gaps, 1), 0, 1) * (gaps > 0)
    return before, after, progress


def _rest_weights(timeline: Timeline, times: NDArray) -> NDArray[np.float64]:
    """(times,) from 0 in speech to 1 far from it, and at both ends of the sentence."""
    bounds = timeline.phone_bounds
    phones = np.minimum(bounds.searchsorted(times, "right"), len(timeline.phone_numbers)) - 1
    still = _STILL_SECONDS * timeline.media.sample_rate
    since = (times - bounds[phones]) / max(min(still, bounds[-1] - bounds[-2]), 1)
    until = (bounds[phones + 1] - times) / max(min(still, bounds[1]), 1)
    closed = 1 - (1 - since) * _STILL_SECONDS / _CLOSING_SECONDS
    unopened = 1 - (1 - until) * _STILL_SECONDS / _OPENING_SECONDS
    closed[phones == 0] = unopened[phones == len(timeline.phone_numbers) - 1] = 1
    weights = np.clip(np.minimum(closed, unopened), 0, 1) * (
        timeline.phone_numbers[phones] == PAUSE
    )
    return weights * weights * (3 - 2 * weights)


def _keep_closures(plan: FramePlan, pictures: Pictures, timeline: Timeline, times: NDArray) -> None:
    """Show the most closed frame of each p, b and m unmorphed, so that the lips do meet."""
    for phone in np.flatnonzero(BILABIAL[timeline.phone_numbers]):
        start, end = timeline.phone_bounds[phone : phone + 2]
        near = slice(max(times.searchsorted(start, "right") - 1, 0), times.searchsorted(end) + 1)
        number, frame = _planned_closure(plan, pictures, near)
        if pictures.opening[frame] > FIRMLY_SHUT:  # A cut or a fast rate may have skipped it.
            moment, recorded = _recorded_closure(pictures, timeline, start, end)
            if pictures.opening[recorded] < pictures.opening[frame]:
                number, frame = int(np.abs(times - moment).argmin()), recorded
        plan.frames[number], plan.shares[number] = frame, 0


def _planned_closure(plan: FramePlan, pictures: Pictures, near: slice) -> tuple[int, int]:
    """The output frame and the stored one that are most closed, and then change the plan least."""
    openings = pictures.opening[plan.frames[near]].astype(np.float64)
    openings[plan.shares[near] == 0, 1] = np.inf
    changes = np.abs(plan.shares[near, None] - [0, 1])
    ranks = np.maximum(openings, FIRMLY_SHUT) + changes * FIRMLY_SHUT / 10
    place, side = divmod(int(ranks.argmin()), 2)
    return near.start + place, plan.frames[near.start + place, side]


def _recorded_closure(
    pictures: Pictures, timeline: Timeline, start: float, end: float
) -> tuple[float, int]:
    """The output time and the most closed stored frame of the units between two times."""
    starts, ends = timeline.map.output[timeline.map.ends]
    overlapping = np.flatnonzero((starts <= end) & (ends >= start))
    moments = np.linspace(start - _MORPH_SECONDS * timeline.media.sample_rate / 2, end, 9)
    units, moments = overlapping.repeat(len(moments)), np.tile(moments, len(overlapping))
    recorded = _stored_frames(pictures, timeline, units, moments)[1]
    best = pictures.opening[recorded].argmin()
    return max(moments[best], start), recorded[best]
