"""Pitch-synchronous overlap-add, over a whole sentence at once.

A grain is the sound around one pitch mark, under a Hann window that reaches to the marks on each
side. Grains laid at their recorded distances add up to the recording, sample for sample. Laid
closer they raise the pitch, and repeated or dropped they change the rate.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avtts.render.periods import Periods, level_steps
from avtts.render.units import Units, mark_places
from avtts.store.media import Media

_CROSSFADE = np.arange(-2, 3)
"""The grains, counted from a voiced join, in which both units sound."""
_LOWEST_FULL_WINDOW = 0.79
"""The factor on pitch below which a window stops growing with the gap. It would take in the next
recorded pulse, and so bring the recorded pitch back."""
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Grains:
    periods: NDArray[np.int64]
    """(grains,) the recorded period whose first mark each is taken from."""
    times: NDArray[np.int64]
    """(grains + 1,) the output sample of each, and then the end of the sound."""
    period_times: NDArray[np.float64]
    """(periods + 1,) the output sample at which each recorded period starts."""
    reaches: NDArray[np.float32]
    """(grains,) the share of the gap after each that the windows on its two sides cover."""


def lay_grains(lengths: NDArray, stretch: NDArray, pitch: NDArray) -> Grains:
    """Lay out periods of these `lengths`, each made longer and higher by a factor."""
    counts = np.concatenate([[0], np.cumsum(stretch * pitch)])
    total = max(round(counts[-1]), 1)
    counts *= total / counts[-1]
    periods = counts.searchsorted(np.arange(total) + 0.5) - 1
    times = np.rint(np.concatenate([[0], np.cumsum((lengths / pitch)[periods])])).astype(np.int64)
    reaches = np.minimum(pitch[periods] / _LOWEST_FULL_WINDOW, 1).astype(np.float32)
    return Grains(periods, times, np.interp(counts, np.arange(total + 1), times), reaches)


def synthesise(
    media: Media, units: Units, periods: Periods, grains: Grains, gains: NDArray
) -> NDArray[np.float32]:
    """The sound of `grains`, given each period's gain.

    A voiced join crossfades over five grains, which both units give at the same pitch. Any other
    join fades over the one period in which the last grain of a unit meets the first of the next.
    """
    taken = np.append(grains.periods, grains.periods[-1])
    places = (periods.places + units.offsets[periods.units])[taken]
    places[-1] += periods.lengths[taken[-1]]
    # Noise that is repeated exactly becomes a buzz, so take repeats from a little further on.
    repeats = np.flatnonzero((taken[1:-1] == taken[:-2]) & ~periods.voiced[taken[1:-1]]) + 1
    jitter = 0.2 + 0.6 * (repeats * _GOLDEN % 1)
    places[repeats] += (periods.lengths[taken[repeats]] * jitter).astype(np.int64)

    shares, other_places, other_gains = (
        values[taken] for values in _partners(media, units, periods)
    )
    gains = gains[taken]
    lengths = np.diff(grains.times)
    everywhere = np.arange(len(lengths))
    sound = _overlap_add(units.samples, places, gains * (1 - shares), grains, everywhere)
    mixed = (shares[:-1] > 0) | (shares[1:] > 0)
    sound[mixed.repeat(lengths)] += _overlap_add(
        units.samples, other_places, gains * shares * other_gains, grains, everywhere[mixed]
    )
    return sound


def _partners(media: Media, units: Units, periods: Periods) -> tuple[NDArray, NDArray, NDArray]:
    """For each period, the share of the unit across the join, and that grain's place and gain."""
    joins = np.arange(len(units.first_marks) - 1)[:, None]
    before = _CROSSFADE < 0
    own = periods.first_periods[joins + 1] + _CROSSFADE
    marks = np.where(before, units.first_marks[joins + 1], units.last_marks[joins]) + _CROSSFADE
    counts = np.diff(periods.first_periods)[joins + ~before]
    usable = np.abs(_CROSSFADE + 0.5) < counts / 2  # A short unit is shared between its two joins.
    usable &= media.voiced.take(marks, mode="clip") & periods.voiced.take(own, mode="clip")

    rising = np.sin(np.pi / 2 * (_CROSSFADE - _CROSSFADE[0] + 1) / (len(_CROSSFADE) + 1)) ** 2
    shares, gains = np.zeros((2, len(periods.marks)))
    places = np.zeros(len(shares), np.int64)
    shares[own[usable]] = np.broadcast_to(np.where(before, rising, 1 - rising), own.shape)[usable]
    places[own[usable]] = (mark_places(media, marks) + units.offsets[joins + before])[usable]
    gains[own[usable]] = np.exp(level_steps(units)[:, None] * np.where(before, -1, 1))[usable]
    return shares, places, gains


def _overlap_add(
    samples: NDArray[np.float32], places: NDArray, gains: NDArray, grains: Grains, gaps: NDArray
) -> NDArray[np.float32]:
    """The samples in the given `gaps` between grains, end to end: one fades as the next swells."""
    lengths, gains = np.diff(grains.times)[gaps], gains.astype(np.float32)
    starts = np.cumsum(lengths) - lengths
    count = np.arange(lengths.sum())
    fading = samples.take(count + (places[gaps] - starts).repeat(lengths), mode="clip")
    fading *= gains[gaps].repeat(lengths)
    swelling = samples.take(
        count + (places[gaps + 1] - lengths - starts).repeat(lengths), mode="clip"
    )
    swelling *= gains[gaps + 1].repeat(lengths)
    window = (count - starts.repeat(lengths)).astype(np.float32)
    window *= (np.pi / 2 / np.maximum(lengths, 1)).astype(np.float32).repeat(lengths)
    if (grains.reaches < 1).any():  # The two windows no longer add up to 1.
        angles = np.array([window, np.pi / 2 - window]) / grains.reaches[gaps].repeat(lengths)
        falling, rising = np.cos(np.minimum(angles, np.pi / 2)) ** 2
        return fading * falling + swelling * rising
    np.sin(window, out=window)
    return fading + (swelling - fading) * window * window
