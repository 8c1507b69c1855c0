"""Correcting the pitch of units: gently towards their targets, and firmly where a question rises.

Any change of pitch costs some naturalness, so small misses stay, and a correction moves slowly. It
is added to the recorded periods, which keep their own fine detail.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import VOCALIC, VOICED
from avtts.selection.pitch_target import QUESTION_RISE, SEMITONE, Rise
from avtts.selection.search import Selection
from avtts.store.index import ACOUSTIC_TARGETS, Index

_TOLERANCE, _WIDEST_CORRECTION = 1.6 * SEMITONE, 4 * SEMITONE
_SMOOTHING = np.hanning(7)[1:-1]
"""Over demiphones: about a syllable."""
_LEAST_RISE, _WIDEST_RISE = 0.8 * QUESTION_RISE, 12 * SEMITONE
_RISE_PERIODS, _END_PERIODS = 24, 8
"""The fewest periods over which a question rises, and those by which its end is judged."""


def corrections(index: Index, selection: Selection) -> NDArray[np.float64]:
    """(steps,) in log Hz, what the units miss of their targets beyond the tolerance."""
    column, phones = ACOUSTIC_TARGETS["pitch"].start, selection.phones
    misses = selection.predicted[:, column] - index.acoustic_targets[selection.demiphones, column]
    weights = VOCALIC[phones] + 0.3 * VOICED[phones] + 1e-6
    misses = misses * index.pitch_step
    misses -= np.average(misses, weights=weights)  # The whole sentence may lie high or low.
    misses = _smoothed(misses * weights) / _smoothed(weights)
    return _smoothed(misses - misses.clip(-_TOLERANCE, _TOLERANCE)).clip(
        -_WIDEST_CORRECTION, _WIDEST_CORRECTION
    )


def _smoothed(values: NDArray) -> NDArray[np.float64]:
    half = len(_SMOOTHING) // 2
    return np.convolve(values, _SMOOTHING / _SMOOTHING.sum())[half:-half]


def question_changes(rises: Iterable[Rise], phones: NDArray, pitch: NDArray) -> NDArray:
    """The change of log `pitch` of each voiced period, which lies in one of `phones`.

    It grows from the nucleus, and is 0 if the units already rise as they should.
    """
    changes = np.zeros(len(pitch))
    for first, nucleus, stop in rises:
        # The phone at `stop` counts, for the voice may run into the pause.
        phrase = np.flatnonzero((phones >= first) & (phones <= stop))
        tail = phrase[-max(int(np.sum(phones[phrase] >= nucleus)), _RISE_PERIODS) :]
        if len(tail) < _END_PERIODS:
            continue
        course = _running_median(pitch[tail])
        start = min(course[0], usual := _median(pitch[phrase]))
        wanted = np.linspace(start, usual + _LEAST_RISE, len(tail) - _END_PERIODS // 2)
        lacking = np.pad(wanted, (0, _END_PERIODS // 2), "edge") - course
        changes[tail] = _smoothed(np.pad(lacking.clip(0, _WIDEST_RISE), (0, 2), "edge"))[:-2]
    return changes


def _running_median(values: NDArray) -> NDArray[np.float64]:
    padded = np.pad(values, _END_PERIODS // 2, "reflect")
    return _median(np.lib.stride_tricks.sliding_window_view(padded, _END_PERIODS + 1))


def _median(values: NDArray) -> NDArray[np.float64]:
    """Along the last axis. `np.median` imports numpy.ma, which costs a new process 8 ms."""
    ordered, count = np.sort(values), values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
