"""Target costs: how far a recorded demiphone is from the one that a sentence calls for."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import MANNER, PAUSE, PLACE, SONORANT, VOCALIC, VOICED
from avtts.selection.context import COLUMN, FIRST_VALUES, VALUE_COUNTS
from avtts.selection.network import predict
from avtts.selection.weights import Weights
from avtts.store.index import ACOUSTIC_TARGETS, DURATION_SPREAD, SPECTRAL, STEPS, Index
from avtts_frontend.features import PRONOUN

_FACELESS = 50.0
"""The cost of frames with no face, whatever the method: such units are a last resort."""
_CONSONANT_CONTEXT = 0.65
"""A consonant from the wrong context misleads less than a vowel does."""
_CONTRAST = np.where(VOCALIC, 1, 0.45) * (np.arange(len(VOCALIC)) != PAUSE)
"""By phone, the share of the `contrast` that it takes."""
_FUNCTION_WORD, _ONSET = -5 / 3, 2.2
"""The further shares of `unhurried` for function words, and for the first consonants of others."""
_FIRM_PITCH, _FIRM_VOICING = 2, 50
_ONLY_LEARNED = """phone previous_stress next_stress first_phrase next_accent accents_before
    accents_after place_in_utterance"""
_COMPARED = [column for name, column in COLUMN.items() if name not in _ONLY_LEARNED.split()]
_VALUES = np.arange(sum(VALUE_COUNTS))


def _differs(values: NDArray) -> NDArray[np.float64]:
    return (values[:, None] != values).astype(float)


def phone_distances() -> NDArray[np.float64]:
    """(phones, phones) from 0 to 1: how differently two phones colour a neighbour."""
    graded = 0.3 * _differs(PLACE) + 0.15 * _differs(MANNER) + 0.1 * _differs(VOICED)
    graded += 0.15 * _differs(VOCALIC) + 0.3 * _differs(np.arange(len(PLACE)))
    graded[0, 1:] = graded[1:, 0] = 1
    return graded


@lru_cache(maxsize=16)
def _mismatch_tables(weights: Weights) -> NDArray[np.float32]:
    """(2, values, values) for each half of a phone, the cost of one feature value for another."""
    phones, values = phone_distances(), np.arange(VALUE_COUNTS[-1])
    other = _differs(values)
    at_edge = _differs(values == 0)
    # A weak syllable does more harm in the place of a strong one than the other way round.
    weaker = at_edge * np.where(values == 0, 1, 0.35)
    nearness = np.abs(0.5 ** values[:, None] - 0.5**values)
    tables = np.zeros((2, sum(VALUE_COUNTS), sum(VALUE_COUNTS)), np.float32)
    for half, table in enumerate(tables):
        costs = {
            "previous": phones * (weights.far_phone if half else weights.near_phone),
            "next": phones * (weights.near_phone if half else weights.far_phone),
            "second_previous": phones * weights.second_phones,
            "second_next": phones * weights.second_phones,
            "stress": (0.8 * weaker + 0.2 * other) * weights.stress,
            "syllable_part": other * weights.syllable_position,
            "word_edge": other * weights.word_position,
            "syllables_before_in_word": at_edge * weights.word_position / 4,
            "syllables_after_in_word": at_edge * weights.word_position / 4,
            "syllables_before_in_phrase": nearness * weights.phrase_position / 2,
            "syllables_after_in_phrase": nearness * weights.phrase_position,
            "words_after_in_phrase": at_edge * weights.phrase_position / 2,
            "word_class": (0.9 * weaker + 0.1 * other) * weights.part_of_speech,
            "phrase_kind": other * weights.phrase_type,
            "accent": _differs(values > 1) * weights.accent,
        }
        for name, cost in costs.items():
            place = slice(FIRST_VALUES[COLUMN[name]], FIRST_VALUES[COLUMN[name]] + len(cost))
            table[place, place] = cost
    return tables


def column_weights(groups: dict[str, slice], weights: dict[str, float]) -> NDArray[np.float32]:
    """A factor for each quantised column, so that a group counts the same whatever its width."""
    widths = [columns.stop - columns.start for columns in groups.values()]
    factors = [weights[name] / STEPS / n**0.5 for name, n in zip(groups, widths, strict=True)]
    return np.repeat(factors, widths).astype(np.float32)


def _clear_targets(index: Index, features: NDArray[np.uint8], weights: Weights) -> NDArray:
    """The model predicts the mean of clear and slurred speech, so aim somewhat beyond it."""
    targets, phones = predict(index.model, features) * STEPS, features[:, COLUMN["phone"]].repeat(2)
    longer = weights.unhurried * (1 + index.need_of_clarity * _rhythm(features).repeat(2))
    targets[:, ACOUSTIC_TARGETS["duration"].start] += longer * STEPS / DURATION_SPREAD
    distinction = targets[:, SPECTRAL] - index.centres[phones]
    targets[:, SPECTRAL] += weights.contrast * _CONTRAST[phones, None] * distinction
    return targets


def _rhythm(features: NDArray[np.uint8]) -> NDArray[np.float64]:
    """(phones,) how clear speech shifts time to the starts of the words that matter."""
    phone, edge, word_class = features[:, [0, COLUMN["word_edge"], COLUMN["word_class"]]].T
    is_function = (word_class == 0) | (word_class == PRONOUN)
    is_onset = (edge & 1 > 0) & ~VOCALIC[phone]
    return np.select([phone == PAUSE, is_function, is_onset], [0, _FUNCTION_WORD, _ONSET], 0)


class TargetCost:
    """The target costs for one sentence, whose steps are the demiphones of `features`."""

    def __init__(self, index: Index, features: NDArray[np.uint8], weights: Weights) -> None:
        self._index = index
        tables, wanted = (
            _mismatch_tables(weights),
            (features + FIRST_VALUES).repeat(VALUE_COUNTS, 1),
        )
        rows = tables.reshape(2, -1).take(wanted * len(_VALUES) + _VALUES, axis=1)
        self._mismatches = rows.swapaxes(0, 1).reshape(2 * len(features), -1)

        phone, stress, word_class = features[:, [0, COLUMN["stress"], COLUMN["word_class"]]].T
        prominence = (0.5 + 0.25 * (stress > 0) + 0.25 * (word_class > 0)).repeat(2)
        penalties = np.array(
            [weights.outlier, weights.unclear, weights.lips, _FACELESS], np.float32
        )
        self._penalties = np.tile(penalties / STEPS, (len(prominence), 1))
        self._penalties[:, 1] *= prominence

        self.acoustic_targets = _clear_targets(index, features, weights)
        """(steps, columns) what each demiphone should be like, quantised as in the index."""
        factors = column_weights(ACOUSTIC_TARGETS, weights._asdict())[
            : index.acoustic_targets.shape[1]
        ]
        self._squared_factors = np.tile(factors**2, (len(prominence), 1))
        self._squared_factors[:, ACOUSTIC_TARGETS["pitch"]] *= VOICED[phone].repeat(2)[:, None]
        self._sonorant = SONORANT[phone].repeat(2)
        context = weights.context / STEPS / (SPECTRAL.stop - SPECTRAL.start) ** 0.5
        self._context = (context * np.where(VOCALIC[phone], 1, _CONSONANT_CONTEXT)).repeat(2)

    @property
    def learned_pitch(self) -> NDArray[np.float32]:
        """(steps,) in log Hz from the speaker's usual pitch."""
        return self.acoustic_targets[:, ACOUSTIC_TARGETS["pitch"].start] * self._index.pitch_step

    def aim_pitch(self, pitch: NDArray, firm: NDArray[np.bool_]) -> None:
        """Select for another contour. Where it is `firm`, a miss or a creaky voice costs more."""
        self.acoustic_targets[:, ACOUSTIC_TARGETS["pitch"].start] = pitch / self._index.pitch_step
        self._squared_factors[firm, ACOUSTIC_TARGETS["pitch"]] *= _FIRM_PITCH**2
        modal, voicing = firm & self._sonorant, ACOUSTIC_TARGETS["voicing"].start
        self.acoustic_targets[modal, voicing] = self.acoustic_targets[:, voicing].max()
        self._squared_factors[modal, voicing] *= _FIRM_VOICING**2

    def __call__(self, steps: NDArray[np.int64], demiphones: NDArray) -> NDArray[np.float32]:
        """The cost of each of `demiphones` (len(steps), candidates) at its step."""
        index = self._index
        features = index.features.take(demiphones >> 1, axis=0)
        starts = steps[:, None] * self._mismatches.shape[1]
        penalties = index.penalties.take(demiphones, axis=0).astype(np.float32)
        costs = (penalties @ self._penalties[steps, :, None])[..., 0]
        for column in _COMPARED:
            costs += self._mismatches.take(features[..., column] + (starts + FIRST_VALUES[column]))
        errors = index.acoustic_targets.take(demiphones, axis=0).astype(np.float32)
        errors -= self.acoustic_targets[steps, None]
        errors *= errors
        costs += np.sqrt((errors @ self._squared_factors[steps, :, None])[..., 0])
        errors = index.contexts.take(demiphones, axis=0).astype(np.float32)
        errors -= self.acoustic_targets[steps, None, SPECTRAL]
        costs += np.sqrt(np.einsum("...i,...i->...", errors, errors)) * self._context[steps, None]
        return costs.astype(np.float32, copy=False)
