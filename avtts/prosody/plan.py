"""The prosody of a selection: how its units' lengths and pitch are to change, and its pauses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.prosody.intonation import Ending, plan_endings
from avtts.selection.search import Selection
from avtts.store.index import ACOUSTIC_TARGETS, DURATION_SPREAD, STEPS, Index
from avtts_frontend.features import word_ranges

_LEAST_STRETCH, _MOST_STRETCH = 0.04, 0.3
"""In log seconds. A unit that is nearer than the least to its due length is left as recorded."""
_LONG_PAUSE = 1.8
"""A pause after a complete statement or question, as a multiple of the speaker's usual one."""


class ProsodySettings(NamedTuple):
    """The defaults change nothing, as in the paper."""

    rate: float = 1.0
    retime: float = 0.0
    """How far, from 0 to 1, to bring each unit to its predicted length."""
    intonation: bool = False
    """Whether the pitch is corrected."""


class Margins(NamedTuple):
    """The seconds of a passage before its first word, and after its last."""

    before: float
    after: float


class Prosody(NamedTuple):
    stretches: NDArray[np.float64]
    """(steps,) the factor on each demiphone's length."""
    pauses: NDArray[np.float64]
    """(steps,) the seconds that each half of a pause lasts, and 0 for speech."""
    endings: tuple[Ending, ...]


def plan_prosody(
    index: Index, selection: Selection, settings: ProsodySettings, margins: Margins
) -> Prosody:
    slowness = _slowness(selection, settings.rate)
    retiming = _retiming(index, selection, settings.retime).repeat(np.diff(selection.first_steps))
    return Prosody(
        stretches=slowness[1:-1] * retiming,
        pauses=_pauses(selection, index.pause * slowness, margins)[1:-1],
        endings=plan_endings(selection) if settings.intonation and not selection.exact else (),
    )


def _slowness(selection: Selection, rate: float) -> NDArray[np.float64]:
    """(2 * phones,) the factor that the speaking rate puts on each demiphone's length."""
    slowness = np.zeros(2 * len(selection.features))
    words = (word for phrase in selection.phrases for word in phrase.words)
    for word, (first, stop) in zip(words, word_ranges(selection.phrases), strict=True):
        after_pause = selection.features[first - 1, 0] == PAUSE  # Half of it goes with the word.
        slowness[2 * first - int(after_pause) : 2 * stop + 1] = 1 / (rate * word.rate)
    return slowness


def _pauses(selection: Selection, usual: NDArray, margins: Margins) -> NDArray[np.float64]:
    """(2 * phones,) seconds of pause, given the `usual` length of a whole one at each place."""
    pauses = np.zeros(len(usual))
    starts = 2 * np.flatnonzero(selection.features[:, 0] == PAUSE)[1:-1]
    paused = (phrase for phrase in selection.phrases[:-1] if phrase.pause != 0)
    for phrase, start in zip(paused, starts, strict=True):
        longer = 1 if phrase.kind == "continuation" else _LONG_PAUSE
        pauses[start : start + 2] = (phrase.pause or usual[start] * longer) / 2
    pauses[[1, -2]] = margins
    return pauses


def _retiming(index: Index, selection: Selection, retime: float) -> NDArray[np.float64]:
    """(units,) one factor for each, so that its phones have their due length between them."""
    demiphones, column = selection.demiphones, ACOUSTIC_TARGETS["duration"].start
    lacking = selection.predicted[:, column] - index.acoustic_targets[demiphones, column]
    factors = np.exp(min(retime, 1) * (lacking * (DURATION_SPREAD / STEPS)))
    lengths = (index.bounds[demiphones + 1] - index.bounds[demiphones]) * (
        selection.phones != PAUSE
    )
    due, have = np.add.reduceat([lengths * factors, lengths], selection.first_steps[:-1], 1)
    changes = np.log((due + 1) / (have + 1))
    return np.exp(changes.clip(-_MOST_STRETCH, _MOST_STRETCH) * (np.abs(changes) > _LEAST_STRETCH))
