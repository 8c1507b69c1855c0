"""A sentence as a row of pitch periods, and how each must change to smooth the joins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avtts.render.units import Units, mark_places
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media

_GLIDE_PERIODS = 6
"""On each side of a join, the periods over which the two pitches and levels meet."""
_WIDEST_PITCH_STEP = 0.6
"""In log Hz. A wider step is an octave error, which a glide would only spread."""
_WIDEST_LEVEL_STEP = 0.8
_QUIET = np.log(0.004)
"""A log amplitude. A step between sounds below it is not heard, and says nothing of the units."""


@dataclass(frozen=True)
class Periods:
    """Each runs from one pitch mark to the next. Voiceless sound has periods of about 5 ms."""

    marks: NDArray[np.int64]
    """The pitch mark at which each starts."""
    places: NDArray[np.int64]
    """That mark's place on the voice's axis."""
    lengths: NDArray[np.int64]
    voiced: NDArray[np.bool_]
    units: NDArray[np.int64]
    steps: NDArray[np.int64]
    first_periods: NDArray[np.int64]
    """(units + 1,)"""
    step_starts: NDArray[np.float64]
    """(steps + 1,) where each demiphone starts, counted in periods."""


def unit_periods(media: Media, index: Index, selection: Selection, units: Units) -> Periods:
    counts = units.last_marks - units.first_marks
    first_periods = np.concatenate([[0], np.cumsum(counts)])
    owners = np.arange(len(counts)).repeat(counts)
    marks = np.arange(len(owners)) + (units.first_marks - first_periods[:-1])[owners]
    places = mark_places(media, marks)
    lengths = mark_places(media, marks + 1) - places

    bounds = index.bounds[selection.demiphones]
    starts = _step_starts(bounds, selection.first_steps, first_periods, places, lengths)
    steps = starts.searchsorted(np.arange(len(owners)) + 0.5, "right") - 1
    voiced = media.voiced[marks]
    return Periods(marks, places, lengths, voiced, owners, steps, first_periods, starts)


def _step_starts(
    bounds: NDArray, first_steps: NDArray, first_periods: NDArray, places: NDArray, lengths: NDArray
) -> NDArray[np.float64]:
    """Turn the `bounds` of steps on the voice's axis into counts of periods, within their units."""
    first, stop = np.repeat([first_periods[:-1], first_periods[1:]], np.diff(first_steps), axis=1)
    elapsed = np.concatenate([[0], np.cumsum(lengths)])
    starts = np.interp(bounds - places[first] + elapsed[first], elapsed, np.arange(len(elapsed)))
    starts = np.append(np.clip(starts, first, stop), [0])
    starts[first_steps] = first_periods
    return starts


def pitch_glides(media: Media, units: Units, periods: Periods) -> NDArray[np.float64]:
    """(periods,) the change of log length that makes one gliding pitch across each voiced join."""
    sides = np.array([units.last_marks[:-1], units.first_marks[1:]])
    voiced = media.voiced.take([sides[0] - 1, sides[1]], mode="clip").all(axis=0)
    numbers = sides[..., None] + np.array([-1, 0])
    lengths = np.maximum(mark_places(media, numbers + 1) - mark_places(media, numbers), 1)
    counted = media.voiced.take(numbers, mode="clip")
    before, after = (np.log(lengths) * counted).sum(axis=2) / np.maximum(counted.sum(axis=2), 1)
    steps = (after - before) * (voiced & (np.abs(after - before) < _WIDEST_PITCH_STEP))
    return _ramps(steps, periods) * periods.voiced


def level_steps(units: Units) -> NDArray[np.float64]:
    """(joins,) the rise of log amplitude that is to be evened out at each join."""
    before, after = np.maximum(units.levels, _QUIET)
    return np.clip(after - before, -_WIDEST_LEVEL_STEP, _WIDEST_LEVEL_STEP)


def level_glides(units: Units, periods: Periods) -> NDArray[np.float64]:
    """(periods,) the change of log amplitude that makes the levels meet at each join."""
    return _ramps(level_steps(units), periods)


def _ramps(steps: NDArray, periods: Periods) -> NDArray[np.float64]:
    """Corrections that take away half of each join's step on each side, and fade from there."""
    around = np.arange(-_GLIDE_PERIODS, _GLIDE_PERIODS)
    shape = -np.sign(around + 0.5) * (1 - np.abs(around + 0.5) / _GLIDE_PERIODS) / 2
    impulses = np.zeros(len(periods.marks))
    impulses[periods.first_periods[1:-1]] = steps
    return np.convolve(impulses, shape)[_GLIDE_PERIODS : _GLIDE_PERIODS + len(impulses)]
