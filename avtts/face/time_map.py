"""The timeline that plays chosen mouths in step with given phones."""

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.timeline import MOVEMENT_SECONDS, TimeMap


def fit_map(
    index: Index, selection: Selection, phone_bounds: NDArray[np.float64], sample_rate: int
) -> TimeMap:
    """The map for `phone_bounds` (phones + 1,) in samples.

    Each phone is stretched evenly to its length. A pause is not: the movement beside the speech
    keeps its own speed, and the rest is a hold.
    """
    demiphones, paused = selection.demiphones, selection.phones == PAUSE
    first, last = index.bounds[demiphones], index.bounds[demiphones + 1]
    halves = np.pad(np.maximum(last - first, 1), 1).reshape(-1, 2)
    shares = halves[:, 0] / halves.sum(axis=1)
    shares[1:-1][paused[1:-1:2]] = 0.5
    middles = phone_bounds[:-1] + shares * np.diff(phone_bounds)
    times = np.column_stack([middles, phone_bounds[1:]]).ravel()[:-1]
    starts, ends = times[:-1].copy(), times[1:].copy()

    reach = np.minimum(np.minimum(ends - starts, last - first), MOVEMENT_SECONDS * sample_rate)
    reach = np.maximum(reach, 1).astype(np.int64)
    opens = paused & (np.arange(len(paused)) % 2 == 0)
    closes = paused & ~opens
    first[opens], starts[opens] = (last - reach)[opens], (ends - reach)[opens]
    last[closes], ends[closes] = (first + reach)[closes], (starts + reach)[closes]

    stops = np.append(np.flatnonzero((np.diff(demiphones) != 1) | opens[1:]) + 1, len(demiphones))
    first_steps = np.append([0], stops)
    return TimeMap(
        output=np.insert(starts, stops, ends[stops - 1]),
        source=np.insert(first, stops, last[stops - 1]),
        first_knots=first_steps + np.arange(len(first_steps)),
    )
