"""The search for the demiphones that best say a sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.phonetics import PAUSE
from avtts.selection.context import COLUMN, CONTEXTS, context_keys, feature_array
from avtts.selection.inventory import Inventory
from avtts.selection.join_cost import join_costs
from avtts.selection.pitch_target import pitch_target
from avtts.selection.target_cost import TargetCost
from avtts.selection.viterbi import cheapest_path
from avtts.selection.weights import Weights
from avtts_frontend.records import Phrase

Cost = Callable[[NDArray[np.int64], NDArray], NDArray[np.float32]]
"""A target cost, called as `TargetCost` is."""


class Preselection(NamedTuple):
    """How many demiphones the search looks at for each step."""

    scored: int = 96
    """Those in the most similar contexts get a target cost."""
    best: int = 12
    """The cheapest of them become candidates."""
    across: int = 10
    """So do the natural neighbours of the cheapest at the step across the phone boundary,"""
    within: int = 4
    """and the demiphones that continue the cheapest in the phone's other half and beyond it."""


PRESELECTION = Preselection()


@dataclass(frozen=True)
class Selection:
    """One recorded demiphone for each step of a sentence.

    The steps run from the second half of the opening pause to the first half of the closing one,
    so step s belongs to phone (s + 1) // 2.
    """

    phrases: tuple[Phrase, ...]
    features: NDArray[np.uint8]
    """(phones, features) of the targets."""
    demiphones: NDArray[np.int64]
    target_costs: NDArray[np.float32]
    join_costs: NDArray[np.float32]
    """(steps - 1,)"""
    predicted: NDArray[np.float32]
    """(steps, columns) the acoustic targets of each step, quantised as in the index."""
    exact: bool = False
    """Whether the sentence is one recording, to be left as it is."""

    @property
    def phones(self) -> NDArray[np.uint8]:
        """(steps,) the number of each step's phone."""
        return self.features[:, COLUMN["phone"]].repeat(2)[1:-1]

    @cached_property
    def first_steps(self) -> NDArray[np.int64]:
        """(units + 1,) the step at which each unit starts. A pause parts units, unless `exact`."""
        in_pause = (self.phones[1:] == PAUSE) & (self.phones[:-1] == PAUSE)
        cuts = (np.diff(self.demiphones) != 1) | (in_pause & (not self.exact))
        return np.flatnonzero(np.concatenate([[True], cuts, [True]]))


def select(
    inventory: Inventory,
    phrases: Sequence[Phrase],
    weights: Weights,
    preselection: Preselection = PRESELECTION,
    extra_cost: Cost | None = None,
) -> Selection:
    """The cheapest way to say `phrases`, all of whose phones the inventory must have."""
    features = feature_array(phrases)
    target_cost = TargetCost(inventory.index, features, weights)
    target_cost.aim_pitch(*pitch_target(phrases, features, target_cost.learned_pitch))

    def cost(steps: NDArray[np.int64], demiphones: NDArray) -> NDArray[np.float32]:
        costs = target_cost(steps, demiphones)
        return costs + extra_cost(steps, demiphones) if extra_cost else costs

    candidates, targets = _candidates(inventory, context_keys(features)[1:-1], cost, preselection)
    phones = features[:, COLUMN["phone"]].repeat(2)[1:-1]
    joins = join_costs(inventory.index, candidates, phones, weights)
    path, steps = cheapest_path(targets, joins), np.arange(len(candidates))
    demiphones = candidates[steps, path].astype(np.int64)
    return Selection(
        phrases=tuple(phrases),
        features=features,
        demiphones=demiphones,
        target_costs=targets[steps, path],
        join_costs=joins[steps[:-1], path[1:], path[:-1]],
        predicted=target_cost.acoustic_targets[1:-1],
    )


def _candidates(
    inventory: Inventory, keys: NDArray[np.int32], target_cost: Cost, preselection: Preselection
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """(steps, candidates) demiphones and their target costs."""
    steps = np.arange(len(keys))
    scored, repeats = inventory.like(keys, preselection.scored)
    costs = target_cost(steps + 1, scored)
    ranks = np.where(repeats, np.inf, costs).argsort(axis=1)[:, : preselection.best]
    best, best_costs = scored[steps[:, None], ranks], costs[steps[:, None], ranks]

    across = 1 - 2 * (steps % 2)  # Towards the nearer phone boundary.
    neighbours = []
    for shift, count in (
        (across, preselection.across),
        (-across, preselection.within),
        (-2 * across, preselection.within),
    ):
        others = np.clip(steps + shift, 0, len(steps) - 1)
        continued = best[others, :count] - (others - steps).astype(np.int32)[:, None]
        fits = inventory.kinds.take(continued, mode="clip") == keys[:, None] // CONTEXTS
        neighbours.append(np.where(fits, continued, best[:, :count]))
    more = np.hstack(neighbours)
    return np.hstack([best, more]), np.hstack([best_costs, target_cost(steps + 1, more)])
