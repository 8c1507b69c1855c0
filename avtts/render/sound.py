"""From a selection to a timeline and its sound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.render.intonation import ending_changes
from avtts.render.lead import Leads
from avtts.render.periods import Periods, level_glides, pitch_glides, unit_periods
from avtts.render.psola import lay_grains, synthesise
from avtts.render.timbre import change_timbre
from avtts.render.timeline import Timeline
from avtts.render.units import cut_units, unit_steps
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media
from avtts_frontend.features import word_ranges

_SOUND_BEFORE, _SOUND_AFTER = 0.07, 0.12
"""Seconds of a recorded pause that are heard beside speech. Further out lie breaths and clicks."""
_FADE_SECONDS = 0.02
_LEAST_STRETCH, _MOST_STRETCH = 0.04, 0.3
"""In log seconds. A unit that is nearer than the least to its due length is left as recorded."""
_WIDEST_WISH = 10
"""In log seconds. Large weights can ask for lengths that no float holds."""
_LONG_PAUSE = 1.8
"""A pause after a complete statement or question, as a multiple of the speaker's usual one."""


class Pacing(NamedTuple):
    rate: float
    before: float
    """Seconds from the start of the sentence to its first word."""
    after: float
    """Seconds from its last word to its end."""


class Sound(NamedTuple):
    samples: NDArray[np.float32]
    timeline: Timeline
    first_steps: NDArray[np.int64]
    """(units + 1,) the step of the selection at which each unit starts."""
    pitch: tuple[NDArray[np.float64], NDArray[np.float64]]
    """The output sample and the F0, in Hz, of each voiced period."""

    def heard_length(self, sample_rate: int) -> int:
        """The samples after which there is only the room's sound."""
        last_word = self.timeline.phone_bounds[-2]
        return min(round(last_word + _SOUND_AFTER * sample_rate), len(self.samples))


def render_sound(media: Media, index: Index, selection: Selection, pacing: Pacing) -> Sound:
    stretch, pauses = _timing(index, selection, pacing, media.sample_rate)
    first_steps = unit_steps(selection)
    stretch *= _unit_stretches(index, selection, first_steps).repeat(np.diff(first_steps))
    steady = media.pictures and not selection.exact and (stretch == 1).all()
    leads = Leads(media) if steady else None
    units = cut_units(media, index, selection, first_steps, pauses / stretch, leads)
    periods = unit_periods(media, index, selection, units)
    lengths = periods.lengths * np.exp(pitch_glides(media, units, periods))
    pitch = np.zeros(len(lengths))
    if not selection.exact:
        pitch = ending_changes(selection, periods, -np.log(lengths))
    grains = lay_grains(lengths, stretch[periods.steps], np.exp(pitch))
    joined = synthesise(media, units, periods, grains, np.exp(level_glides(units, periods)))
    step_times = np.interp(periods.step_starts, np.arange(len(lengths) + 1), grains.period_times)
    joined = change_timbre(joined, media.sample_rate, step_times, selection.timbre_changes)

    # Each pause between units is brought to its length by a hold.
    lacking = np.pad(np.where(pauses > 0, pauses - np.diff(step_times), 0), 1)
    silent = np.pad(selection.phones == 0, 1, constant_values=True)
    paused = (silent[:-1] & silent[1:])[units.first_steps]
    holds = np.maximum((lacking[:-1] + lacking[1:])[units.first_steps], 0) * paused
    runs = np.flatnonzero(paused)
    if leads:
        firsts = periods.first_periods[runs[:-1]]
        places, times = periods.places[firsts], grains.period_times[firsts]
        holds[runs[:-1]] = leads.fit_holds(holds[runs[:-1]], places, times)
    delays = np.cumsum(np.rint(holds))
    starts = step_times[:-1] + delays[:-1].repeat(np.diff(units.first_steps))
    phone_bounds = np.concatenate([[0], starts[1::2], [len(joined) + delays[-1]]])
    timeline = _timeline(periods, grains.period_times, delays, selection, phone_bounds)

    samples = np.resize(index.room, round(phone_bounds[-1]))
    for first, stop in zip(runs[:-1], runs[1:], strict=True):  # noqa: RUF007
        first_step, stop_step = units.first_steps[[first, stop]]
        start = step_times[first_step + 1] - _SOUND_BEFORE * media.sample_rate
        end = step_times[stop_step - 1] + _SOUND_AFTER * media.sample_rate
        start, end = (
            round(max(start, step_times[first_step])),
            round(min(end, step_times[stop_step])),
        )
        room = samples[start + int(delays[first]) :][: end - start]
        _lay_over(room, joined[start:end], round(_FADE_SECONDS * media.sample_rate))
    times = grains.period_times[:-1] + delays[periods.units]
    contour = times[periods.voiced], (media.sample_rate * np.exp(pitch) / lengths)[periods.voiced]
    return Sound(np.clip(samples, -1, 1, out=samples), timeline, units.first_steps, contour)


def _timing(
    index: Index, selection: Selection, pacing: Pacing, sample_rate: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each step, the factor that the rate puts on its length; and its samples, if a pause."""
    stretch, pauses = np.zeros((2, 2 * len(selection.features)))
    ranges = iter(word_ranges(selection.phrases))
    for phrase in selection.phrases:
        for word in phrase.words:
            first, stop = next(ranges)
            before = selection.features[first - 1, 0] == 0  # Half a pause goes with the word.
            stretch[2 * first - int(before) : 2 * stop + 1] = slowness = 1 / (
                pacing.rate * word.rate
            )
        if phrase.pause != 0:
            usual = index.pause * (1 if phrase.kind == "continuation" else _LONG_PAUSE)
            pauses[2 * stop : 2 * stop + 2] = (phrase.pause or usual * slowness) / 2
    pauses[[1, -2]] = pacing.before, pacing.after
    return stretch[1:-1], pauses[1:-1] * sample_rate


def _unit_stretches(index: Index, selection: Selection, first_steps: NDArray) -> NDArray:
    """(units,) one factor for each, so that its phones have their due length between them."""
    demiphones = selection.demiphones
    lengths = (index.bounds[demiphones + 1] - index.bounds[demiphones]) * (selection.phones > 0)
    factors = np.exp(selection.stretches.clip(-_WIDEST_WISH, _WIDEST_WISH))
    due, have = np.add.reduceat([lengths * factors, lengths], first_steps[:-1], 1)
    changes = np.log((due + 1) / (have + 1))
    return np.exp(changes.clip(-_MOST_STRETCH, _MOST_STRETCH) * (np.abs(changes) > _LEAST_STRETCH))


def _timeline(
    periods: Periods, times: NDArray, delays: NDArray, selection: Selection, phone_bounds: NDArray
) -> Timeline:
    """A knot at every pitch mark, and one more at the end of each unit."""
    ends = periods.first_periods[1:]
    return Timeline(
        output=np.insert(times[:-1] + delays[periods.units], ends, times[ends] + delays[:-1]),
        source=np.insert(periods.places, ends, (periods.places + periods.lengths)[ends - 1]),
        first_knots=periods.first_periods + np.arange(len(ends) + 1),
        phones=selection.features[:, 0],
        phone_bounds=phone_bounds,
    )


def _lay_over(room: NDArray[np.float32], speech: NDArray[np.float32], fade: int) -> None:
    """Replace the room's sound with speech, fading in and out."""
    fade = min(fade, len(speech) // 2)
    rising = np.sin(np.linspace(0, np.pi / 2, fade, dtype=np.float32)) ** 2
    share = np.ones(len(speech), np.float32)
    share[:fade], share[len(share) - fade :] = rising, rising[::-1]
    room += (speech - room) * share
