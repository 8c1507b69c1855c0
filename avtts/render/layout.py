"""Where each pitch period of a selection goes in the output: its timeline, before any sound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.prosody.intonation import question_changes
from avtts.prosody.plan import Prosody
from avtts.render.lead import Leads
from avtts.render.periods import Periods, pitch_glides, unit_periods
from avtts.render.psola import Grains, lay_grains
from avtts.render.units import Units, cut_units
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media
from avtts.timeline import TimeMap


class Layout(NamedTuple):
    """*Joined time* has the units end to end. Output time also has the holds that fill pauses."""

    units: Units
    periods: Periods
    grains: Grains
    f0: NDArray[np.float64]
    """(periods,) in cycles per sample, as it will sound."""
    step_times: NDArray[np.float64]
    """(steps + 1,) where each demiphone starts, in joined time."""
    runs: NDArray[np.int64]
    """The first unit after each pause, and then the number of units."""
    delays: NDArray[np.float64]
    """(units + 1,) what turns each unit's joined time into output time."""

    @property
    def period_times(self) -> NDArray[np.float64]:
        """(periods,) the output sample at which each starts."""
        return self.grains.period_times[:-1] + self.delays[self.periods.units]


def lay_out(media: Media, index: Index, selection: Selection, prosody: Prosody) -> Layout:
    pauses = prosody.pauses * media.sample_rate
    at_own_speed = not selection.exact and (prosody.stretches == 1).all()
    leads = Leads(media) if media.pictures and at_own_speed else None
    units = cut_units(media, index, selection, pauses / prosody.stretches, leads)
    periods = unit_periods(media, index, selection, units)

    lengths = periods.lengths * np.exp(pitch_glides(media, units, periods))
    raised = _pitch_factors(prosody, periods, lengths)
    grains = lay_grains(lengths, prosody.stretches[periods.steps], raised)
    step_times = np.interp(periods.step_starts, np.arange(len(lengths) + 1), grains.period_times)

    runs, holds = _holds(selection, pauses, step_times)
    if leads:
        firsts = periods.first_periods[runs[:-1]]
        places, times = periods.places[firsts], grains.period_times[firsts]
        holds[runs[:-1]] = leads.fit_holds(holds[runs[:-1]], places, times)
    delays = np.cumsum(np.rint(holds))
    return Layout(units, periods, grains, raised / lengths, step_times, runs, delays)


def _pitch_factors(prosody: Prosody, periods: Periods, lengths: NDArray) -> NDArray[np.float64]:
    """(periods,) by how much intonation raises each, given their `lengths` after the glides."""
    middles, voiced = (periods.step_starts[:-1] + periods.step_starts[1:]) / 2, periods.voiced
    changes = np.interp(np.arange(len(lengths)) + 0.5, middles, prosody.pitch) * voiced
    phones, pitch = (periods.steps[voiced] + 1) // 2, changes[voiced] - np.log(lengths[voiced])
    changes[voiced] += question_changes(prosody.rises, phones, pitch)
    return np.exp(changes)


def _holds(selection: Selection, pauses: NDArray, step_times: NDArray) -> tuple[NDArray, NDArray]:
    """`Layout.runs`, and (units + 1,) the samples before each unit that its pause still lacks."""
    silent = np.pad(selection.phones == PAUSE, 1, constant_values=True)
    paused = (silent[:-1] & silent[1:])[selection.first_steps]
    lacking = np.pad(np.where(pauses > 0, pauses - np.diff(step_times), 0), 1)
    holds = np.maximum((lacking[:-1] + lacking[1:])[selection.first_steps], 0)
    return np.flatnonzero(paused), holds * paused


def phone_bounds(layout: Layout, selection: Selection) -> NDArray[np.float64]:
    """(phones + 1,) in output samples."""
    starts = layout.step_times[:-1] + layout.delays[:-1].repeat(np.diff(selection.first_steps))
    return np.concatenate([[0], starts[1::2], [layout.grains.times[-1] + layout.delays[-1]]])


def time_map(layout: Layout) -> TimeMap:
    """A knot at every pitch mark, and one more at the end of each unit."""
    periods, ends = layout.periods, layout.periods.first_periods[1:]
    unit_ends = layout.grains.period_times[ends] + layout.delays[:-1]
    return TimeMap(
        output=np.insert(layout.period_times, ends, unit_ends),
        source=np.insert(periods.places, ends, (periods.places + periods.lengths)[ends - 1]),
        first_knots=periods.first_periods + np.arange(len(ends) + 1),
    )
