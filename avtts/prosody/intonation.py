"""Phrase endings: statements fall and yes/no questions rise, whatever the recordings offer."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import VOCALIC
from avtts.selection.context import COLUMN
from avtts.selection.search import Selection
from avtts_frontend.features import word_ranges

_SEMITONE = np.log(2) / 12
_ENDINGS = {"question": 5.0, "statement": -1.5, "wh-question": -1.5, "exclamation": -1.5}
"""The least distance of a phrase's last pitch from its usual one, in semitones."""
_WIDEST_CHANGE = 9 * _SEMITONE
_LAST_PERIODS = 10


class Ending(NamedTuple):
    """A phrase, as numbers of phones, and the pitch that it must end on."""

    first: int
    nucleus: int
    """Its last stressed vowel."""
    stop: int
    interval: float
    """From its usual pitch, in log Hz."""


def plan_endings(selection: Selection) -> tuple[Ending, ...]:
    numbers, stress = selection.features[:, [COLUMN["phone"], COLUMN["stress"]]].T
    stressed, ranges = VOCALIC[numbers] & (stress > 0), iter(word_ranges(selection.phrases))
    endings = []
    for phrase in selection.phrases:
        words = [next(ranges) for _ in phrase.words]
        first, stop = words[0][0], words[-1][1]
        if phrase.kind in _ENDINGS:
            nucleus = first + np.flatnonzero(stressed[first:stop]).max(initial=0)
            endings.append(Ending(first, nucleus, stop, _ENDINGS[phrase.kind] * _SEMITONE))
    return tuple(endings)


def pitch_changes(endings: Iterable[Ending], phones: NDArray, pitch: NDArray) -> NDArray:
    """The change of log `pitch` of each voiced period, which lies in one of `phones`.

    It grows from the nucleus, and is 0 if the units already end as they should.
    """
    changes = np.zeros(len(pitch))
    for first, nucleus, stop, interval in endings:
        phrase = np.flatnonzero((phones >= first) & (phones < stop))
        tail = phrase[phones[phrase] >= nucleus]
        if len(tail) < _LAST_PERIODS:
            tail = phrase[-2 * _LAST_PERIODS :]
        if len(tail) < _LAST_PERIODS:
            continue
        lacking = _middle(pitch[phrase]) + interval - _middle(pitch[tail[-_LAST_PERIODS:]])
        if lacking * interval > 0:
            growth = np.minimum(np.arange(len(tail)) / (len(tail) - _LAST_PERIODS / 2), 1)
            changes[tail] = np.clip(lacking, -_WIDEST_CHANGE, _WIDEST_CHANGE) * growth
    return changes


def _middle(values: NDArray) -> float:
    """The upper median. `np.median` takes ten times as long on so few values."""
    return np.sort(values)[len(values) // 2]
