"""The prosody of a selection: how its lengths, pitch and level are to change, and its pauses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.prosody.intonation import corrections
from avtts.prosody.pauses import Margins, phrase_pause
from avtts.prosody.settings import ProsodySettings
from avtts.selection.pitch_target import SEMITONE, Rise, question_rises
from avtts.selection.search import Selection
from avtts.store.index import ACOUSTIC_TARGETS, DURATION_SPREAD, STEPS, Index
from avtts_frontend.accents import FOCUS, accents
from avtts_frontend.features import word_ranges

_LEAST_STRETCH, _MOST_STRETCH = 0.04, 0.3
"""In log seconds. A unit that is nearer than the least to its due length is left as recorded."""
_WIDEST_WISH = 10
"""In log seconds. Large weights can ask for lengths that no float holds."""
_EMPHASIS_LENGTH, _EMPHASIS_SEMITONES, _EMPHASIS_DECIBELS = 0.25, 1.2, 4.0
"""What moderate emphasis adds to a word's length, as a share, to its pitch and to its level."""
_WIDEST_SHIFT = 12
"""Semitones, for all that is asked of one word together."""


class Prosody(NamedTuple):
    """The arrays have a value for each step."""

    stretches: NDArray[np.float64]
    """The factor on each demiphone's length."""
    pauses: NDArray[np.float64]
    """The seconds that each half of a pause lasts, and 0 for speech."""
    pitch: NDArray[np.float64]
    """The change of log Hz."""
    rises: tuple[Rise, ...]
    gains: NDArray[np.float64]
    """In decibels, over the `loudness`."""
    loudness: float | None
    breathes: bool
    """Whether the speaker breathes in before going on."""


def plan_prosody(
    index: Index, selection: Selection, settings: ProsodySettings, margins: Margins
) -> Prosody:
    slowness, shifts, gains = _as_asked(selection, settings)
    retiming = _retiming(index, selection, settings.retime).repeat(np.diff(selection.first_steps))
    corrected = settings.expressive and not selection.exact
    return Prosody(
        stretches=slowness[1:-1] * retiming,
        pauses=_pauses(selection, index.pause * slowness, margins, settings)[1:-1],
        pitch=shifts[1:-1] + (corrections(index, selection) if corrected else 0),
        rises=tuple(
            question_rises(selection.phrases, selection.features) if settings.expressive else ()
        ),
        gains=gains[1:-1],
        loudness=settings.loudness,
        breathes=margins.breathes and settings.expressive,
    )


def _as_asked(selection: Selection, settings: ProsodySettings) -> NDArray[np.float64]:
    """(3, 2 * phones) the factor on length, log Hz and decibels that options and markup ask for."""
    asked, phrases = np.zeros((3, 2 * len(selection.features))), selection.phrases
    words = [word for phrase in phrases for word in phrase.words]
    marked = settings.expressive and any(word.emphasis for word in words)
    levels = accents(phrases) if marked else [0.0] * len(words)
    for word, level, (first, stop) in zip(words, levels, word_ranges(phrases), strict=True):
        emphasis = word.emphasis if marked and (level > FOCUS or word.emphasis < 0) else 0
        semitones = settings.pitch + word.pitch + _EMPHASIS_SEMITONES * emphasis
        after_pause = selection.features[first - 1, 0] == PAUSE  # Half of it goes with the word.
        asked[:, 2 * first - int(after_pause) : 2 * stop + 1].T[:] = (
            (1 + _EMPHASIS_LENGTH * emphasis) / (settings.rate * word.rate),
            SEMITONE * min(max(semitones, -_WIDEST_SHIFT), _WIDEST_SHIFT),
            word.volume + _EMPHASIS_DECIBELS * emphasis,
        )
    return asked


def _pauses(
    selection: Selection, usual: NDArray, margins: Margins, settings: ProsodySettings
) -> NDArray[np.float64]:
    """(2 * phones,) seconds of pause, given the `usual` length of a whole one at each place."""
    pauses = np.zeros(len(usual))
    starts = 2 * np.flatnonzero(selection.features[:, 0] == PAUSE)[1:-1]
    paused = (phrase for phrase in selection.phrases[:-1] if phrase.pause != 0)
    for phrase, start in zip(paused, starts, strict=True):
        pauses[start : start + 2] = phrase_pause(phrase, usual[start], settings) / 2
    pauses[[1, -2]] = margins.before, margins.after
    return pauses


def _retiming(index: Index, selection: Selection, retime: float) -> NDArray[np.float64]:
    """(units,) one factor for each, so that its phones have their due length between them."""
    demiphones, column = selection.demiphones, ACOUSTIC_TARGETS["duration"].start
    lacking = selection.predicted[:, column] - index.acoustic_targets[demiphones, column]
    factors = np.exp(
        (retime * lacking * (DURATION_SPREAD / STEPS)).clip(-_WIDEST_WISH, _WIDEST_WISH)
    )
    lengths = (index.bounds[demiphones + 1] - index.bounds[demiphones]) * (
        selection.phones != PAUSE
    )
    due, have = np.add.reduceat([lengths * factors, lengths], selection.first_steps[:-1], 1)
    changes = np.log((due + 1) / (have + 1))
    return np.exp(changes.clip(-_MOST_STRETCH, _MOST_STRETCH) * (np.abs(changes) > _LEAST_STRETCH))
