"""Inference over participants: permutation tests, and random-effects model selection."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

PERMUTATIONS = 4096
NOISE = 1e-6
"""Fitted values this close differ only by where the optimiser stopped."""


class Effect(NamedTuple):
    """A mean difference within participants, its 95% interval, and its two-tailed p-value."""

    participants: int
    effect: float
    low: float
    high: float
    p: float


class ModelSelection(NamedTuple):
    frequency: np.ndarray  # (models,) each one's expected share of the population
    exceedance: np.ndarray  # The probability that its share is the greatest.
    protected_exceedance: np.ndarray
    omnibus_risk: float  # The probability that all shares are in truth equal.


def denoised(values: np.ndarray | float) -> np.ndarray:
    """With zero for what is only noise."""
    return np.where(np.abs(values) < NOISE, 0.0, values)


def mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the first axis and its standard error, passing over NaN."""
    count = np.isfinite(values).sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=0) / count
        return mean, np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (count - 1) / count)


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's r of the pairs without NaN. It is NaN for fewer than three, or for a constant."""
    pairs = np.array([first, second])[:, np.isfinite(first + second)]
    if pairs.shape[1] < 3 or not denoised(np.ptp(pairs, axis=1)).all():
        return math.nan
    return float(np.corrcoef(pairs)[0, 1])


def permutation_test(differences: np.ndarray) -> Effect:
    """Swap the labels within participants, which flips the signs of their differences.

    Every pattern is tried if there are at most `PERMUTATIONS`. NaN is passed over.
    """
    differences = denoised(differences[np.isfinite(differences)])
    count = len(differences)
    mean, error = map(float, mean_and_error(differences))
    if count < 2:
        return Effect(count, mean, math.nan, math.nan, math.nan)
    if 2**count <= PERMUTATIONS:
        signs = np.array(list(product((1, -1), repeat=count)))
    else:
        signs = np.random.default_rng(0).choice([1, -1], (PERMUTATIONS, count))
        signs[0] = 1  # What was observed is one of the patterns, so p is never zero.
    null = signs @ np.sort(differences) / count
    p = float(np.mean(np.abs(null) >= abs(mean) * (1 - 1e-9) - 1e-12))
    margin = float(special.stdtrit(count - 1, 0.975)) * error
    effect, low, high = denoised(mean + np.array([0, -margin, margin])).tolist()
    return Effect(count, effect, low, high, p)


def select_model(log_evidence: np.ndarray) -> ModelSelection:
    """Random-effects selection from (participants, models), with a flat Dirichlet prior.

    The variational scheme is that of Stephan and others (2009), and the protection against
    chance that of Rigoux and others (2014).
    """
    participants, models = log_evidence.shape
    alpha = np.ones(models)
    for _ in range(10_000):
        log_shares = special.digamma(alpha) - special.digamma(alpha.sum())
        before, alpha = alpha, 1 + special.softmax(log_evidence + log_shares, axis=1).sum(axis=0)
        if np.abs(alpha - before).max() < 1e-9:
            break
    divergence = (
        special.gammaln(alpha.sum())
        - special.gammaln(alpha).sum()
        - special.gammaln(models)
        + (alpha - 1) @ log_shares
    )
    if_unequal = special.logsumexp(log_evidence + log_shares, axis=1).sum() - divergence
    if_equal = special.logsumexp(log_evidence, axis=1).sum() - participants * np.log(models)
    risk = float(special.expit(if_equal - if_unequal))
    exceedance = _exceedance(alpha)
    return ModelSelection(
        alpha / alpha.sum(), exceedance, (1 - risk) * exceedance + risk / models, risk
    )


def _exceedance(alpha: np.ndarray) -> np.ndarray:
    """Dirichlet shares are gamma variables over their sum: how often is each the greatest?"""
    edges = np.linspace(0, special.gammainccinv(alpha.max(), 1e-12), 4001)
    below = special.gammainc(alpha[:, None], edges)
    middle = (below[:, 1:] + below[:, :-1]) / 2
    others = [np.delete(middle, model, axis=0).prod(axis=0) for model in range(len(alpha))]
    greatest = (np.diff(below) * others).sum(axis=1)
    return greatest / greatest.sum()
