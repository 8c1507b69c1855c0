"""The parameters of greatest likelihood for one table of counts.

The floor under the probabilities makes many local optima: a stray key press is either written
off at the floor's price, or explained by more noise. So the search screens the whole space,
descends from many places, and then looks along each parameter for a better basin.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from avtts.lab.perception.optimise import (
    Slope,
    best_distinct,
    descend,
    likelihood_slope,
    log_likelihood,
)
from avtts.lab.perception.ventriloquism.model import Design, causal_inference, forced_fusion

FLOOR = 1e-4
"""The least probability of a response."""
SIGMA_RANGE = (0.01, 1000.0)
"""Degrees."""
MAX_LOG_ODDS = 30.0
TIE = 0.05
"""Log-likelihoods this close are a tie, which the narrower prior wins."""

SCREENED = 512
STARTS = 16
SCAN_POINTS = 40

_BOUNDS = np.column_stack([[-MAX_LOG_ODDS, MAX_LOG_ODDS], *[np.log(SIGMA_RANGE)] * 3])
_LIKELY = np.array([[-4.0, -1.0, -2.5, -3.0], [6.0, 3.0, 1.5, 1.0]])  # Deviations: log spacings.
_ROUGH_NODES, _FINE_NODES = 16, 64
_NUDGE = 1e-6

_Predict = Callable[[np.ndarray], np.ndarray]


def fit_fusion(design: Design, counts: np.ndarray, hints: Sequence[np.ndarray] = ()) -> np.ndarray:
    """The best parameters of forced fusion, as a row whose log odds are infinite.

    `counts` is (cells, responses), and `hints` are further rows to start from.
    """
    predict = partial(forced_fusion, design=design)
    best = _search(predict, predict, counts, _places(design, hints)[:, 1:], len(hints))
    return np.append([np.inf], best)


def fit_causal(design: Design, counts: np.ndarray, hints: Sequence[np.ndarray] = ()) -> np.ndarray:
    """The best parameters of causal inference, which are at least as likely as any hint."""
    rough, fine = (
        partial(causal_inference, design=design, nodes=n) for n in (_ROUGH_NODES, _FINE_NODES)
    )
    best = _search(rough, fine, counts, _places(design, hints), len(hints))
    best = _narrowest_tie(fine, counts, best, 1.5 * np.ptp(design.positions))
    return max([best, *hints], key=lambda row: log_likelihood(counts, predict(row, design), FLOOR))


def predict(parameters: np.ndarray, design: Design) -> np.ndarray:
    """Response probabilities (cells, responses) of one row of either model, before the floor."""
    if parameters[0] == np.inf:
        return forced_fusion(parameters[None, 1:], design)[0]
    return causal_inference(parameters[None], design)[0]


def _places(design: Design, hints: Sequence[np.ndarray]) -> np.ndarray:
    """The hints, then points all over the likely part of the space, then some over all of it."""
    random = np.random.default_rng(0)
    likely = random.uniform(_LIKELY[0], _LIKELY[1], (SCREENED * 3 // 4, 4))
    likely[:, 1:] += np.log(np.diff(design.positions).mean())
    anywhere = random.uniform(_BOUNDS[0], _BOUNDS[1], (SCREENED // 4, 4))
    return np.clip(np.vstack([*hints, likely, anywhere]), *_BOUNDS)


def _search(
    rough: _Predict, fine: _Predict, counts: np.ndarray, places: np.ndarray, hinted: int
) -> np.ndarray:
    bounds = _BOUNDS[:, -places.shape[1] :]
    explore = partial(
        descend, partial(_slope, rough, counts), bounds=bounds, tolerance=1e-3, iterations=40
    )
    promising = _spread(places, -log_likelihood(counts, rough(places), FLOOR))
    points, costs = explore(np.vstack([places[:hinted], promising]))
    for _ in range(4):
        before = costs.min()
        scanned = points[best_distinct(costs, 2, 0.05)]
        more, more_costs = explore(np.vstack([_basins(rough, counts, p, bounds) for p in scanned]))
        points, costs = np.vstack([points, more]), np.append(costs, more_costs)
        if costs.min() > before - 0.05:
            break
    finalists = points[best_distinct(costs, 3, 0.005)]
    objective = partial(_slope, fine, counts)
    points, costs = descend(objective, finalists, bounds, tolerance=1e-6, iterations=100)
    return points[costs.argmin()]


def _narrowest_tie(
    model: _Predict, counts: np.ndarray, best: np.ndarray, least: float
) -> np.ndarray:
    """Of the fits that tie with `best`, that with the narrowest prior, down to `least` degrees.

    A prior far wider than the stimuli leaves a ridge: doubling its width and halving the odds of
    a common cause predicts almost the same. The very top of that ridge is a matter of chance,
    and there an observer who binds strongly can have a p_common near zero.
    """
    widths = np.arange(np.log(least), best[1], 0.2)
    if not len(widths):
        return best
    starts = best + np.outer(best[1] - widths, [1, -1, 0, 0])
    free = np.array([1, 0, 1, 1])

    def at_fixed_width(points: np.ndarray, numbers: np.ndarray) -> Slope:
        cost, gradient, curvature = _slope(model, counts, points, numbers)
        return Slope(cost, gradient * free, curvature * np.outer(free, free))

    points, costs = descend(at_fixed_width, starts, _BOUNDS, tolerance=1e-3, iterations=10)
    tied = costs <= TIE - log_likelihood(counts, model(best[None])[0], FLOOR)
    return points[tied.argmax()] if tied.any() else best


def _spread(places: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The cheapest places, none of them next to a cheaper one."""
    left, chosen = places[np.argsort(costs)], []
    for _ in range(STARTS):
        chosen.append(left[0])
        left = left[np.abs(left - left[0])[:, -3:].max(axis=1) > 0.6]
    return np.array(chosen)


def _basins(
    model: _Predict, counts: np.ndarray, point: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """The local minima on lines through `point`, one along each parameter."""
    size = len(point)
    steps = np.sinh(np.linspace(-4, 4, SCAN_POINTS)) * 0.3
    lines = np.clip(point + np.eye(size)[:, None] * steps[:, None], *bounds)
    costs = -log_likelihood(counts, model(lines.reshape(-1, size)), FLOOR).reshape(size, -1)
    around = np.pad(costs, ((0, 0), (1, 1)), constant_values=np.inf)
    lowest = (costs < around[:, :-2] - 1e-6) & (costs <= around[:, 2:] + 1e-6)
    lowest &= costs < costs.min() + 30
    return lines[lowest]


def _slope(model: _Predict, counts: np.ndarray, points: np.ndarray, _: np.ndarray) -> Slope:
    """Derivatives by finite differences, which the smooth integral allows."""
    size = points.shape[1]
    nudged = points[:, None] + np.eye(size + 1, size, -1) * _NUDGE
    found = model(nudged.reshape(-1, size)).reshape(len(points), size + 1, *counts.shape)
    return likelihood_slope(counts, found[:, 0], (found[:, 1:] - found[:, :1]) / _NUDGE, FLOOR)
