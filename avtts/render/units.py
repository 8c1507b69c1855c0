"""Runs of chosen demiphones become units: stretches of sound cut at well-matched pitch marks."""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.render.lead import Leads
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media
from avtts.timeline import MOVEMENT_SECONDS

_SHIFTS = np.arange(-2, 3)
"""The pitch marks, counted from a demiphone's boundary, among which a cut is chosen."""
_SPARE_MARKS = 5
"""Beyond a unit's ends: enough for the furthest cut, and the crossfade after it."""
_WINDOW_SECONDS = 0.02


@dataclass(frozen=True)
class Units:
    first_marks: NDArray[np.int64]
    last_marks: NDArray[np.int64]
    """(units,) the pitch marks at which each is cut. A last mark becomes the next first mark."""
    samples: NDArray[np.float32]
    """The sound of every unit, with some to spare on each side."""
    offsets: NDArray[np.int64]
    """(units,) what turns a place on the voice's axis into a place in `samples`."""
    levels: NDArray[np.float32]
    """(2, units - 1) the log amplitude on the two sides of each join."""


def cut_units(
    media: Media, index: Index, selection: Selection, pauses: NDArray, leads: Leads | None
) -> Units:
    """`pauses` (steps,) gives the recorded samples that each half of a pause may take.

    With `leads`, the cuts also keep the picture's lead small.
    """
    spans = _spans(media, index, selection, pauses)
    samples, offsets = _read(media, spans)
    sides = np.array([spans.last[:-1], spans.first[1:]])
    choices = sides[..., None] + _SHIFTS
    costs, levels = _pair_costs(
        media, samples, choices, np.array([offsets[:-1], offsets[1:]]), spans.room
    )
    if leads:
        pairs = leads.choose_cuts(costs, mark_places(media, choices), spans.paused)
    else:
        pairs = costs.argmin(axis=1)
    best = np.array(np.divmod(pairs, len(_SHIFTS)))
    spans.last[:-1], spans.first[1:] = sides + _SHIFTS[best]
    levels = np.take_along_axis(levels, best[..., None], axis=2)[..., 0]
    return Units(spans.first, spans.last, samples, offsets, levels)


class _Spans(NamedTuple):
    """The units as the search cut them, in pitch marks."""

    first: NDArray[np.int64]
    last: NDArray[np.int64]
    paused: NDArray[np.bool_]
    """(joins,) whether each lies in a pause."""
    room: NDArray[np.int64]
    """(2, joins) how far the cut on each side may move: a third of its demiphone."""


def _spans(media: Media, index: Index, selection: Selection, pauses: NDArray) -> _Spans:
    first_steps, last_steps = selection.first_steps[:-1], selection.first_steps[1:] - 1
    heads, tails = selection.demiphones[[first_steps, last_steps]]
    first, last = index.pitch_marks[[heads, tails + 1]].astype(np.int64)

    # A unit beside a pause takes in some of the recorded one, but none of the speech beyond it.
    marks, bounds = media.pitch_marks, index.bounds
    reach = np.minimum(pauses, MOVEMENT_SECONDS * media.sample_rate).astype(np.int64)
    opens = (selection.phones[first_steps] == PAUSE) & (first_steps % 2 == 0)
    closes = np.roll(opens, -1)
    head, tail = heads[opens], tails[closes]
    earliest = np.maximum(bounds[head + 1] - reach[first_steps[opens]], bounds[head - 1])
    latest = np.minimum(bounds[tail] + reach[last_steps[closes]], bounds[tail + 2])
    first[opens] = marks.searchsorted(earliest.astype(marks.dtype))
    last[closes] = marks.searchsorted(latest.astype(marks.dtype)) - 1
    first = np.minimum(first, len(marks) - 2)
    last = np.maximum(last, first + 1)

    in_head = np.minimum(index.pitch_marks[heads + 1], last) - first
    in_tail = last - np.maximum(index.pitch_marks[tails], first)
    room = np.array([in_tail[:-1], in_head[1:]]) // 3 * ~closes[:-1]
    return _Spans(first, last, closes[:-1], room)


def _read(media: Media, spans: _Spans) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """`Units.samples` and `Units.offsets`."""
    margin = round(_WINDOW_SECONDS / 2 * media.sample_rate) + 1
    starts = np.minimum(
        mark_places(media, spans.first - _SPARE_MARKS),
        mark_places(media, spans.first + _SHIFTS[0]) - margin,
    )
    stops = np.maximum(
        mark_places(media, spans.last + _SPARE_MARKS),
        mark_places(media, spans.last + _SHIFTS[-1]) + margin,
    )
    read = partial(media.sound, rough=True)  # The spare sound is hardly heard.
    samples = np.concatenate(list(map(read, starts.tolist(), stops.tolist())))
    return samples, np.cumsum(stops - starts) - stops


def mark_places(media: Media, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where pitch marks lie on the voice's axis. Numbers past its ends give its ends."""
    return media.pitch_marks.take(numbers, mode="clip").astype(np.int64)


@cache
def _window(sample_rate: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Offsets from a pitch mark, thinned to about 8 kHz, and their weights."""
    half = round(_WINDOW_SECONDS * sample_rate / 2)
    offsets = np.arange(-half, half + 1, sample_rate // 8000)
    weights = np.hanning(len(offsets))
    return offsets, (weights / np.linalg.norm(weights)).astype(np.float32)


def _pair_costs(
    media: Media, samples: NDArray[np.float32], numbers: NDArray, offsets: NDArray, room: NDArray
) -> tuple[NDArray, NDArray[np.float32]]:
    """(joins, pairs) the cost of each pair of marks in `numbers` (2, joins, cuts); their levels.

    The best pair of marks has the most alike waveform, level, period and voicing.
    """
    places = mark_places(media, numbers)
    around, weights = _window(media.sample_rate)
    waves = samples[(places + offsets[..., None])[..., None] + around] * weights
    amplitudes = np.sqrt(np.einsum("...i,...i->...", waves, waves)) + 1e-5
    waves /= amplitudes[..., None]
    levels = np.log(amplitudes)
    voiced = media.voiced.take(numbers, mode="clip")
    periods = np.log(np.maximum(mark_places(media, numbers + 1) - places, 1))

    def gap(values: NDArray) -> NDArray:
        return np.abs(values[0, :, :, None] - values[1, :, None, :])

    both = voiced[0, :, :, None] & voiced[1, :, None, :]
    costs = np.where(both, 1 - waves[0] @ waves[1].swapaxes(1, 2) + 2 * gap(periods), 0.5)
    costs += gap(levels) + 0.5 * gap(voiced.astype(np.int8))
    costs += 0.04 * np.abs(_SHIFTS[:, None] - _SHIFTS)  # Keep the phone's length,
    moving = np.where(np.abs(_SHIFTS) > room[..., None], np.inf, 0.02 * np.abs(_SHIFTS))
    costs += moving[0, :, :, None] + moving[1, :, None, :]  # and stay where the search cut.
    return costs.reshape(-1, len(_SHIFTS) ** 2), levels
