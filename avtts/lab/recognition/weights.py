"""How far to trust the sound: stream weights by generalised probabilistic descent (GPD)."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from avtts.lab.recognition.noise import SNRS, estimated_snr, in_noise
from avtts.lab.recognition.records import Token

RIVALS = 2
"""How many of the best wrong words a token's own word is set against."""
FIRST_STEP, MOST_STEPS, SETTLED = 10.0, 50, 0.01
"""The descent moves among the trial weights, and these count in places of that list."""
CLEAR_LEAD = 1.64
"""Standard deviations by which a mix must beat the better stream alone: 5% by McNemar's test."""
CLEAN_PERCENTILE = 5
"""Estimates for clean sound vary from word to word, and nearly all should get its weight."""


class Schedule(NamedTuple):
    """The sound's weight, from 0 to 1, at some estimates of the SNR."""

    snrs: np.ndarray
    weights: np.ndarray

    def at(self, snrs: Sequence[float]) -> np.ndarray:
        return np.interp(snrs, self.snrs, self.weights)


def tune_schedules(
    tokens: Sequence[Token],
    labels: np.ndarray,
    score: Callable[[Sequence[Token]], Mapping[str, np.ndarray]],
    trials: np.ndarray,
    steepness: float,
) -> dict[str, Schedule]:
    """A schedule for each method, to which `score` gives (trial weights, tokens, words)."""
    estimates: list[float] = []
    weights: dict[str, list[float]] = {}
    for snr in SNRS:
        noisy = [in_noise(token, snr) for token in tokens]
        percentile = CLEAN_PERCENTILE if snr == np.inf else 50
        estimates.append(float(np.percentile([*map(estimated_snr, noisy)], percentile)))
        for method, scores in score(noisy).items():
            weights.setdefault(method, []).append(descend(scores, labels, trials, steepness))
    order = np.argsort(estimates)
    return {m: Schedule(np.sort(estimates), np.array(w)[order]) for m, w in weights.items()}


def smooth_errors(scores: np.ndarray, labels: np.ndarray, steepness: float) -> float:
    """GPD's loss: the mean sigmoid of how far the best rivals are ahead of the right word."""
    right = np.arange(scores.shape[1]) == labels[:, None]
    rivals = np.sort(scores[~right].reshape(len(scores), -1))[:, -RIVALS:]
    distances = logsumexp(rivals, axis=1) - np.log(rivals.shape[1]) - scores[right]
    return float(expit(steepness * distances).mean())


def descend(scores: np.ndarray, labels: np.ndarray, trials: np.ndarray, steepness: float) -> float:
    """The weight of least loss, by ever shorter steps down the gradient from the best trial.

    Between two trial weights, scores (trials, tokens, words) are interpolated. The first and the
    last trial are the streams alone, and the better of them stands unless it is clearly beaten.
    """
    last = len(trials) - 1

    def scores_at(place: float) -> np.ndarray:
        below = min(max(int(place), 0), last - 1)
        return scores[below] + (place - below) * (scores[below + 1] - scores[below])

    def loss(place: float) -> float:
        return smooth_errors(scores_at(place), labels, steepness)

    def hits(place: float) -> np.ndarray:
        return (scores_at(place).argmax(axis=1) == labels).astype(int)

    place = float(min(range(len(trials)), key=loss))
    for step in range(1, MOST_STEPS + 1):
        slope = (loss(place + SETTLED) - loss(place - SETTLED)) / (2 * SETTLED)
        before, place = place, min(max(place - FIRST_STEP / step * slope, 0), last)
        if abs(place - before) < SETTLED:
            break
    alone = min((0, last), key=lambda end: (-hits(end).sum(), loss(end)))
    lead = hits(place) - hits(alone)
    if lead.sum() <= CLEAR_LEAD * np.sqrt(abs(lead).sum()):
        place = alone
    return float(np.interp(place, np.arange(len(trials)), trials))
