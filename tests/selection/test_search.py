from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.selection.context import feature_array
from avtts.selection.inventory import make_inventory
from avtts.selection.join_cost import join_costs
from avtts.selection.pitch_target import pitch_target
from avtts.selection.search import Preselection, select
from avtts.selection.target_cost import TargetCost
from avtts.selection.viterbi import cheapest_path
from avtts.selection.weights import preset_weights
from avtts.store.records import Block
from avtts_frontend import read
from tests.toy_voice import make_voice, sentences


def total(path, targets, joins):
    steps = np.arange(len(targets))
    return targets[steps, path].sum(axis=-1) + joins[steps[:-1], path[..., 1:], path[..., :-1]].sum(
        axis=-1
    )


@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 10**6))
def test_viterbi_equals_brute_force(steps, count, seed):
    chance = np.random.default_rng(seed)
    targets, joins = chance.random((steps, count)), chance.random((steps - 1, count, count))
    every = np.array(list(product(range(count), repeat=steps)))
    assert (
        total(cheapest_path(targets, joins), targets, joins) == total(every, targets, joins).min()
    )


@pytest.mark.parametrize("method", ["learned", "paper"])
def test_search_without_pruning_equals_brute_force(tmp_path, method):
    voice = make_voice(tmp_path, [("May sigh.", 100), ("Say my.", 140, 0.5), ("Seem lay.", 120)])
    inventory, weights = make_inventory(voice.media, voice.index), preset_weights(method=method)
    for text in ("May.", "Say.", "My.", "Lie."):
        phrases = next(read(text)).phrases
        chosen = select(
            inventory, phrases, weights, Preselection(scored=8, best=8, across=0, within=0)
        )

        features = feature_array(phrases)
        kinds = (2 * features[:, :1] + [0, 1]).ravel()[1:-1]
        paths = np.array(list(product(*(np.flatnonzero(inventory.kinds == k) for k in kinds)))).T
        cost = TargetCost(voice.index, features, weights)
        cost.aim_pitch(*pitch_target(phrases, features, cost.learned_pitch))
        targets = cost(np.arange(len(kinds)) + 1, paths)
        joins = join_costs(voice.index, paths, kinds // 2, weights).diagonal(axis1=1, axis2=2)
        least = (targets.sum(axis=0) + joins.sum(axis=0)).min()
        assert chosen.target_costs.sum() + chosen.join_costs.sum() == pytest.approx(least, abs=0.01)


def test_every_unit_is_the_phone_that_was_asked_for(toy):
    inventory = make_inventory(toy.media, toy.index)
    for text in sentences(20, seed=5):
        chosen = select(inventory, next(read(text)).phrases, preset_weights())
        assert toy.index.features[chosen.demiphones // 2, 0].tolist() == chosen.phones.tolist()
        assert (chosen.demiphones % 2).tolist() == [1, 0] * (len(chosen.phones) // 2)
        assert not chosen.join_costs[np.diff(chosen.demiphones) == 1].any()


def test_a_block_rules_out_its_stretch_and_no_more(toy):
    index = toy.index
    usable = make_inventory(toy.media, index).kinds >= 0
    left = make_inventory(toy.media, index, [Block("take3", 0.5, 0.7)]).kinds >= 0
    seconds = (index.bounds - toy.media.starts[3]) / toy.media.sample_rate
    overlaps = (seconds[1:] > 0.5) & (seconds[:-1] < 0.7)
    assert overlaps.sum() > 2
    assert left.tolist() == (usable & ~overlaps).tolist()
