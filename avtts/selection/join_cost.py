"""Join costs: how much the sound and the mouth would jump between two recorded demiphones."""

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import MANNER, PAUSE, SONORANT, VOCALIC
from avtts.selection.target_cost import column_weights
from avtts.selection.weights import Weights
from avtts.store.index import JOIN_FEATURES, Index

_GLIDING = np.isin(MANNER, ["glide", "liquid"])
_ENERGY = JOIN_FEATURES["energy"].start
_AUDIBLE = np.r_[tuple(JOIN_FEATURES[name] for name in ("pitch", "energy", "spectrum", "trend"))]
_LOUDNESS = np.select([VOCALIC, SONORANT, MANNER == "fricative"], [0.8, 0.4, -0.8], -1.5)
"""By phone, about how many spreads its energy lies above the mean."""
_MOST_LOUDNESS = 4


def join_costs(
    index: Index, candidates: NDArray, phones: NDArray[np.uint8], weights: Weights
) -> NDArray[np.float32]:
    """(steps - 1, candidates after, candidates before), for the target `phones` of the steps.

    The jump is a weighted Euclidean distance between the features at the two cuts. Pitch counts
    only if both are voiced. Neighbours in a recording join at no cost, and so do the halves of a
    pause, which meet in silence at the rest pose.
    """
    named = {name: getattr(weights, f"join_{name}", 0) for name in JOIN_FEATURES}
    factors = column_weights(JOIN_FEATURES, named)[: index.join_features.shape[1]]
    ends, starts = candidates[:-1] + 1, candidates[1:]
    factors = _at_each_step(factors, phones, weights.join_loudness)
    before = _expanded(index.join_features.take(ends, axis=0), factors, after=False)
    after = _expanded(index.join_features.take(starts, axis=0), factors, after=True)
    costs = after @ before.swapaxes(1, 2)
    np.sqrt(np.abs(costs, out=costs), out=costs)

    between = np.arange(len(ends)) % 2 == 0  # The first step is the second half of a pause.
    inside = weights.join_in_vowel * VOCALIC + weights.join_in_glide * _GLIDING
    fixed = weights.join + np.where(between, weights.join_between_phones, inside[phones[1:]])
    costs *= costs * np.float32(weights.join_roughness) + 1
    costs += fixed.astype(np.float32)[:, None, None]
    costs *= starts[:, :, None] != ends[:, None, :]
    costs[~between & (phones[1:] == PAUSE)] = 0
    return costs


def _at_each_step(factors: NDArray[np.float32], phones: NDArray, loudness: float) -> NDArray:
    """(steps - 1, 1, features) `factors`, with more on the sound of joins in loud phones."""
    levels = (_LOUDNESS[phones[:-1]] + _LOUDNESS[phones[1:]]) / 2
    scaled = np.tile(factors, (len(levels), 1))
    scaled[:, _AUDIBLE] *= np.exp(min(loudness, _MOST_LOUDNESS) * levels)[:, None]
    return scaled[:, None]


def _expanded(
    join_features: NDArray[np.int8], factors: NDArray[np.float32], after: bool
) -> NDArray:
    """Vectors whose dot products, one before a join with one after it, are squared distances.

    With v for voicing, f for pitch and x for the rest, the squared distance is
    |x|² + |x'|² - 2 x·x' + v v' (f² + f'² - 2 f f').
    """
    vectors = np.empty((*join_features.shape[:2], join_features.shape[2] + 3), np.float32)
    scaled = np.multiply(join_features, factors, out=vectors[..., :-3])
    voiced = join_features[..., JOIN_FEATURES["voiced"].start]
    pitch = scaled[..., JOIN_FEATURES["pitch"].start]
    pitch *= voiced
    rest = scaled[..., _ENERGY:]
    length, pitch_squared = np.einsum("...i,...i->...", rest, rest), pitch * pitch
    if after:
        scaled *= -2
    own, other = (-1, -2) if after else (-2, -1)
    vectors[..., own], vectors[..., other] = length, 1
    own, other = (0, -3) if after else (-3, 0)
    vectors[..., own], vectors[..., other] = pitch_squared, voiced
    return vectors
