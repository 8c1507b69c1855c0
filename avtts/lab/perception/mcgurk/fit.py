"""The five models fitted to one participant, and tested on conditions that they have not seen."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from avtts.lab.perception.mcgurk.model import AXIS, MODELS, Model, Observer
from avtts.lab.perception.mcgurk.trials import Participant
from avtts.lab.perception.optimise import (
    Slope,
    best_distinct,
    descend,
    likelihood_slope,
    log_likelihood,
)

PENALTY = 7.0
"""Lambda: the cost is the negative log-likelihood plus this times the sum of the precisions."""
STARTS = 100
FOLD_STARTS = 3
"""Each fold of the cross-validation descends from this many distinct optima of the whole."""

_FLOOR = 1e-10  # Only so that the logarithm is finite.
_BLOCK = 100_000  # Derivatives at a time: they stay in the cache, and memory stays flat.


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    parameters: dict[str, float]
    log_likelihood: float  # Without the penalty.
    predicted: np.ndarray  # (conditions, responses)
    held_out: np.ndarray  # The same, each condition from a fit to all the others.
    training_rmse: float
    rmse: float  # Of `held_out`, over all conditions and responses.
    auditory_weights: np.ndarray  # (conditions,)


def fit_models(participant: Participant) -> list[Fit]:
    """Fit each of `MODELS`. The result is repeatable."""
    fits: list[Fit] = []
    for model in MODELS:
        observer = Observer(model, participant.conditions, participant.counts.shape[1])
        fits.append(_fit(observer, participant.counts, [fit.parameters for fit in fits]))
    return fits


def _fit(observer: Observer, counts: np.ndarray, simpler: list[dict[str, float]]) -> Fit:
    """Starting also from the models fitted so far, none is worse than one that it contains."""
    starts = np.vstack([*map(observer.from_values, simpler), _random_starts(observer)])
    points, costs = _descend(observer, counts, starts, np.full(len(starts), -1), 1e-3)
    optima = points[best_distinct(costs, FOLD_STARTS, 0.1)]

    folds = np.arange(-1, len(counts))  # The first leaves nothing out.
    starts, left_out = np.tile(optima, (len(folds), 1)), folds.repeat(len(optima))
    points, costs = _descend(observer, counts, starts, left_out, 1e-5)
    best = points[costs.reshape(len(folds), -1).argmin(axis=1) + (folds + 1) * len(optima)]

    predicted = np.array([observer.predict(row[None])[0][0] for row in best]).clip(0, 1)
    held_out = predicted[folds[1:] + 1, folds[1:]]
    observed = counts / counts.sum(axis=1, keepdims=True)
    return Fit(
        observer.model,
        observer.to_values(best[0]),
        float(log_likelihood(counts, predicted[0], _FLOOR)),
        predicted[0],
        held_out,
        training_rmse=float(np.sqrt(np.mean((predicted[0] - observed) ** 2))),
        rmse=float(np.sqrt(np.mean((held_out - observed) ** 2))),
        auditory_weights=observer.auditory_weights(best[0]),
    )


def _random_starts(observer: Observer) -> np.ndarray:
    ranges = observer.bounds.copy()
    ranges[:, observer.kind("precision")] = [[0], [np.log(np.ptp(AXIS) ** 2)]]
    ranges[1, observer.kind("prior_variance")] = np.log(np.ptp(AXIS) ** 2)
    return np.random.default_rng(0).uniform(ranges[0], ranges[1], (STARTS, len(observer.names)))


def _descend(
    observer: Observer,
    counts: np.ndarray,
    starts: np.ndarray,
    left_out: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Descend from each start, without the condition that `left_out` names for it."""
    rows = max(_BLOCK // (counts.size * starts.shape[1]), 8)
    found = [
        descend(
            partial(_slope, observer, counts, left_out[first : first + rows]),
            starts[first : first + rows],
            observer.bounds,
            tolerance=tolerance,
            iterations=100,
        )
        for first in range(0, len(starts), rows)
    ]
    points, costs = map(np.concatenate, zip(*found, strict=True))
    return points, costs


def _slope(
    observer: Observer,
    counts: np.ndarray,
    left_out: np.ndarray,
    points: np.ndarray,
    numbers: np.ndarray,
) -> Slope:
    kept = left_out[numbers, None] != np.arange(len(counts))
    slope = likelihood_slope(counts * kept[..., None], *observer.predict(points), _FLOOR)
    penalties = PENALTY * np.exp(-points) * observer.kind("precision")
    np.einsum("nii->ni", slope.curvature)[:] += penalties
    return Slope(slope.cost + penalties.sum(axis=1), slope.gradient - penalties, slope.curvature)
