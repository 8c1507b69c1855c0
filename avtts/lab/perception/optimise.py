"""Maximum likelihood for counts of responses, from many starts at once.

The models are so small that a call into numpy costs more than its arithmetic. So all the starts
of a fit, and all the folds of a cross-validation, descend together as the rows of one array.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MAX_STEP = 2.0
"""The most that a parameter moves in one iteration. Parameters are scaled to be of order one."""

_FIRST_DAMPING = 1.0
_DAMPING_RANGE = (1e-9, 1e8)


class Slope(NamedTuple):
    """A cost near some points: its value, gradient and positive semidefinite curvature."""

    cost: np.ndarray  # (points,)
    gradient: np.ndarray  # (points, parameters)
    curvature: np.ndarray  # (points, parameters, parameters)


Objective = Callable[[np.ndarray, np.ndarray], Slope]
"""Given points (n, parameters), and for each the number of the start that it came from."""


def log_likelihood(counts: np.ndarray, probabilities: np.ndarray, floor: float) -> np.ndarray:
    """The trials' log-likelihood, with no multinomial constant, of (..., cells, responses)."""
    return (counts * np.log(np.maximum(probabilities, floor))).sum(axis=(-2, -1))


def response_probabilities(below: np.ndarray, total: float = 1.0) -> np.ndarray:
    """The mass between boundaries, from that below each (..., boundaries). Derivatives total 0."""
    between = np.empty((*below.shape[:-1], below.shape[-1] + 1))
    between[..., :-1] = below
    between[..., -1] = total
    between[..., 1:] -= below
    return between


def likelihood_slope(
    counts: np.ndarray, probabilities: np.ndarray, derivatives: np.ndarray, floor: float
) -> Slope:
    """The negative log-likelihood, given derivatives (points, parameters, cells, responses).

    The curvature is the mean of Fisher's information and the scores' outer product: the first
    alone overshoots where a rare response was seen, and the second where none was.
    """
    points, parameters = derivatives.shape[:2]
    inverse = (probabilities > floor) / np.maximum(probabilities, floor)
    expected = counts.sum(axis=-1, keepdims=True) * probabilities
    weights = ((counts + expected) / 2 * inverse**2).reshape(points, 1, -1)
    flat = derivatives.reshape(points, parameters, -1)
    return Slope(
        -log_likelihood(counts, probabilities, floor),
        -(flat @ (counts * inverse).reshape(points, -1, 1))[..., 0],
        (flat * weights) @ flat.transpose(0, 2, 1),
    )


def descend(
    objective: Objective,
    starts: np.ndarray,
    bounds: np.ndarray,
    *,
    tolerance: float,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Levenberg-Marquardt from each start, within `bounds` (2, parameters): points and costs.

    A start stops when two steps running gain less than `tolerance`.
    """
    points = np.clip(starts, *bounds)
    moving = np.arange(len(points))
    slope = objective(points, moving)
    damping = np.full(len(points), _FIRST_DAMPING)
    small_gains = np.zeros(len(points), int)
    for _ in range(iterations):
        here = Slope(*(part[moving] for part in slope))
        step = _step(points[moving], here, damping[moving], bounds)
        tried = np.clip(points[moving] + step, *bounds)
        there = objective(tried, moving)
        gain = here.cost - there.cost
        better = gain > 0
        points[moving[better]] = tried[better]
        for part, new in zip(slope, there, strict=True):
            part[moving[better]] = new[better]
        promise = -(here.gradient * step).sum(axis=1)
        factor = np.select([gain > promise / 3, gain > promise / 8, better], [0.2, 1, 3], 8)
        damping[moving] = np.clip(damping[moving] * factor, *_DAMPING_RANGE)
        small = np.where(better, gain, promise) < tolerance
        small_gains[moving] = (small_gains[moving] + 1) * small
        moving = moving[small_gains[moving] < 2]
        if not len(moving):
            break
    return points, slope.cost


def best_distinct(costs: np.ndarray, count: int, apart: float) -> np.ndarray:
    """Indexes of the lowest costs, best first. Those within `apart` are taken for one optimum."""
    order = np.argsort(costs, kind="stable")
    return order[np.diff(costs[order], prepend=-np.inf) > apart][:count]


def _step(points: np.ndarray, slope: Slope, damping: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The damped Newton step, in the parameters that are not pressed against a bound."""
    free = np.where(slope.gradient > 0, points > bounds[0], points < bounds[1])
    system = slope.curvature * (free[:, :, None] & free[:, None, :])
    diagonal = np.einsum("nii->ni", system)
    diagonal += damping[:, None] + 1e-12 * diagonal
    step = -np.linalg.solve(system, (slope.gradient * free)[..., None])[..., 0]
    return step * (MAX_STEP / np.maximum(np.abs(step).max(axis=1, keepdims=True), MAX_STEP))
