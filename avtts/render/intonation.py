"""Phrase endings: statements fall and yes/no questions rise, whatever the recordings offer."""

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import VOCALIC
from avtts.render.periods import Periods
from avtts.selection.context import COLUMN
from avtts.selection.search import Selection
from avtts_frontend.features import word_ranges

_SEMITONE = np.log(2) / 12
_ENDINGS = {"question": 5.0, "statement": -1.5, "wh-question": -1.5, "exclamation": -1.5}
"""The least distance of a phrase's last pitch from its usual one, in semitones."""
_WIDEST_CHANGE = 9 * _SEMITONE
_LAST_PERIODS = 10


def ending_changes(selection: Selection, periods: Periods, pitch: NDArray) -> NDArray[np.float64]:
    """(periods,) the change of log `pitch` that gives each phrase the ending of its kind.

    It grows from the phrase's last stressed vowel, and is 0 if the units already end that way.
    """
    changes = np.zeros(len(pitch))
    numbers, stress = selection.features[:, [COLUMN["phone"], COLUMN["stress"]]].T
    vowels, ranges = VOCALIC[numbers], iter(word_ranges(selection.phrases))
    phones = (periods.steps + 1) // 2
    for phrase in selection.phrases:
        words = [next(ranges) for _ in phrase.words]
        first, stop = words[0][0], words[-1][1]
        if phrase.kind not in _ENDINGS:
            continue
        stressed = np.flatnonzero(vowels[first:stop] & (stress[first:stop] > 0))
        nucleus = first + (stressed[-1] if len(stressed) else 0)
        voiced = np.flatnonzero(periods.voiced & (phones >= first) & (phones < stop))
        ending = voiced[phones[voiced] >= nucleus]
        if len(ending) < _LAST_PERIODS:
            ending = voiced[-2 * _LAST_PERIODS :]
        if len(ending) < _LAST_PERIODS:
            continue
        wanted = _ENDINGS[phrase.kind] * _SEMITONE
        lacking = _middle(pitch[voiced]) + wanted - _middle(pitch[ending[-_LAST_PERIODS:]])
        if lacking * wanted > 0:
            growth = np.minimum(np.arange(len(ending)) / (len(ending) - _LAST_PERIODS / 2), 1)
            changes[ending] = np.clip(lacking, -_WIDEST_CHANGE, _WIDEST_CHANGE) * growth
    return changes


def _middle(values: NDArray) -> float:
    """The upper median. `np.median` takes ten times as long on so few values."""
    return np.sort(values)[len(values) // 2]
