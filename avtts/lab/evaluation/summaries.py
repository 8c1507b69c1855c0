"""Summaries that are NaN, and raise no warning, when there is nothing to summarise."""

import math

import numpy as np
from numpy.typing import ArrayLike


def mean(values: ArrayLike) -> float:
    """Of the values that are not NaN. Of truth values, it is the share that are true."""
    numbers = np.asarray(values, float)
    known = numbers[~np.isnan(numbers)]
    return float(known.mean()) if len(known) else math.nan


def percentile_95(values: ArrayLike, weights: ArrayLike = 1.0) -> float:
    """The least value that has 95% of the weight at or below it, leaving out NaN."""
    numbers, shares = np.broadcast_arrays(np.asarray(values, float), np.asarray(weights, float))
    known = ~np.isnan(numbers) & (shares > 0)
    if not known.any():
        return math.nan
    return float(np.percentile(numbers[known], 95, weights=shares[known], method="inverted_cdf"))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's, over the pairs without NaN. A series that never changes gives 0."""
    known = ~np.isnan(first + second)
    if known.sum() < 3:
        return math.nan
    if not (np.ptp(first[known]) and np.ptp(second[known])):
        return 0.0
    return float(np.corrcoef(first[known], second[known])[0, 1])
