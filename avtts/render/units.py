"""Runs of chosen demiphones become units: stretches of sound cut at well-matched pitch marks."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from avtts.render.lead import Leads
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media

MOVEMENT_SECONDS = 0.2
"""How much of a recorded pause goes with the speech beside it, for the mouth's sake."""
_SHIFTS = np.arange(-2, 3)
"""The pitch marks, counted from a demiphone's boundary, among which a cut is chosen."""
_SPARE_MARKS = 5
"""Beyond a unit's ends: enough for the furthest cut, and the crossfade after it."""
_WINDOW_SECONDS = 0.02


@dataclass(frozen=True)
class Units:
    first_steps: NDArray[np.int64]
    """(units + 1,)"""
    first_marks: NDArray[np.int64]
    last_marks: NDArray[np.int64]
    """(units,) the pitch marks at which each is cut. A last mark becomes the next first mark."""
    samples: NDArray[np.float32]
    """The sound of every unit, with some to spare on each side."""
    offsets: NDArray[np.int64]
    """(units,) what turns a place on the voice's axis into a place in `samples`."""
    levels: NDArray[np.float32]
    """(2, units - 1) the log amplitude on the two sides of each join."""


def unit_steps(selection: Selection) -> NDArray[np.int64]:
    """(units + 1,) the step at which each unit starts. A pause parts units, unless exact."""
    in_pause = (selection.phones[1:] == 0) & (selection.phones[:-1] == 0)
    cuts = (np.diff(selection.demiphones) != 1) | (in_pause & (not selection.exact))
    return np.flatnonzero(np.concatenate([[True], cuts, [True]]))


def cut_units(
    media: Media,
    index: Index,
    selection: Selection,
    first_steps: NDArray,
    pauses: NDArray,
    leads: Leads | None,
) -> Units:
    """`pauses` (steps,) gives the recorded samples that each half of a pause may take.

    With `leads`, the cuts also keep the picture's lead small.
    """
    demiphones, marks = selection.demiphones, media.pitch_marks
    heads, tails = demiphones[first_steps[:-1]], demiphones[first_steps[1:] - 1]
    first, last = (
        index.pitch_marks[heads].astype(np.int64),
        index.pitch_marks[tails + 1].astype(np.int64),
    )

    reach = np.minimum(pauses, MOVEMENT_SECONDS * media.sample_rate).astype(np.int64)
    opens = (selection.phones[first_steps[:-1]] == 0) & (first_steps[:-1] % 2 == 0)
    closes = np.roll(opens, -1)
    earliest = index.bounds[heads[opens] + 1] - reach[first_steps[:-1][opens]]
    earliest = np.maximum(earliest, index.bounds[heads[opens] - 1])
    first[opens] = marks.searchsorted(earliest.astype(marks.dtype))
    latest = index.bounds[tails[closes]] + reach[first_steps[1:][closes] - 1]
    latest = np.minimum(latest, index.bounds[tails[closes] + 2])
    last[closes] = marks.searchsorted(latest.astype(marks.dtype)) - 1
    first = np.minimum(first, len(marks) - 2)
    last = np.maximum(last, first + 1)

    margin = round(_WINDOW_SECONDS * media.sample_rate)
    starts = mark_places(media, first - _SPARE_MARKS) - margin
    stops = mark_places(media, last + _SPARE_MARKS) + margin
    samples = np.concatenate(list(map(media.sound, starts.tolist(), stops.tolist())))
    offsets = np.cumsum(stops - starts) - stops

    # A cut may move into a demiphone by up to a third of it.
    room_after = np.minimum(index.pitch_marks[heads + 1], last) - first
    room_before = last - np.maximum(index.pitch_marks[tails], first)
    sides = np.array([last[:-1], first[1:]])
    room = np.array([room_before[:-1], room_after[1:]]) // 3 * ~closes[:-1]
    numbers = sides[..., None] + _SHIFTS
    costs, levels = _pair_costs(
        media, samples, numbers, np.array([offsets[:-1], offsets[1:]]), room
    )
    if leads:
        pairs = leads.choose_cuts(costs, mark_places(media, numbers), closes[:-1])
    else:
        pairs = costs.argmin(axis=1)
    best = np.array(np.divmod(pairs, len(_SHIFTS)))
    last[:-1], first[1:] = sides + _SHIFTS[best]
    levels = np.take_along_axis(levels, best[..., None], axis=2)[..., 0]
    return Units(first_steps, first, last, samples, offsets, levels)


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
