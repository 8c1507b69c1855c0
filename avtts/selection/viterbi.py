"""The cheapest path through a lattice of candidates."""

import numpy as np
from numpy.typing import NDArray


def cheapest_path(target_costs: NDArray, join_costs: NDArray) -> NDArray[np.int64]:
    """Which candidate to take at each step.

    `target_costs` is (steps, candidates). `join_costs[t, j, i]` is the cost of going from
    candidate i at step t to candidate j at step t + 1.
    """
    steps, count = target_costs.shape
    best = np.empty_like(target_costs)
    best[0] = target_costs[0]
    everyone = np.arange(count)
    came_from = np.empty((steps - 1, count), np.int64)
    for step, joins in enumerate(join_costs):
        totals = joins + best[step]
        before = totals.argmin(axis=1, out=came_from[step])
        np.add(totals[everyone, before], target_costs[step + 1], out=best[step + 1])
    path = [int(best[-1].argmin())]
    for before in came_from[::-1]:
        path.append(before[path[-1]])
    return np.array(path[::-1])
