"""The decoder and the trainer, against sums and searches over every path."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from avtts.lab.recognition.baum_welch import occupancies, train_streams
from avtts.lab.recognition.hmm import Stream, decode, make_lattice

WORDS = 2


def random_stream(random, states, features=2, mixtures=2):
    shape = (mixtures, states, WORDS)
    shares = random.uniform(0.1, 1, shape)
    return Stream(
        random.normal(size=(*shape, features)),
        random.uniform(0.3, 2, (*shape, features)),
        shares / shares.sum(axis=0),
        random.uniform(0.1, 0.9, shape[1:]),
    )


def densities(stream, word, frames):
    """(frames, states), by SciPy."""
    means, deviations = stream.means[:, :, word], np.sqrt(stream.variances[:, :, word])
    logs = stats.norm.logpdf(frames[:, None, None], means, deviations).sum(axis=-1)
    return logsumexp(logs, b=stream.shares[:, :, word], axis=1)


def every_path(stream, word, frames):
    """Each left-to-right sequence of states, with its log probability."""
    logs, stays = densities(stream, word, frames), stream.stays[:, word]
    for changes in combinations(range(1, len(frames)), len(stays) - 1):
        path = np.searchsorted(changes, np.arange(len(frames)), "right")
        moving = (np.bincount(path) - 1) @ np.log(stays) + np.log(1 - stays).sum()
        yield path, moving + logs[np.arange(len(frames)), path].sum()


def every_pair(streams, word, frames, asynchrony):
    paths = (every_path(s, word, f) for s, f in zip(streams, frames, strict=True))
    return [pair for pair in product(*paths) if abs(pair[0][0] - pair[1][0]).max() <= asynchrony]


def small_case(seed, states):
    """Two streams, and three tokens of different lengths: all their frames, and each one's."""
    random = np.random.default_rng(seed)
    streams = [random_stream(random, states, features) for features in (3, 2)]
    lengths = states + random.permutation([0, 2, 3])
    frames = [random.normal(size=(lengths.sum(), features)) for features in (3, 2)]
    tokens = list(zip(*(np.split(f, lengths.cumsum()[:-1]) for f in frames), strict=True))
    emissions = [stream.emissions(f) for stream, f in zip(streams, frames, strict=True)]
    return streams, emissions, lengths, tokens


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(0, 2))
def test_the_decoder_equals_brute_force(seed, states, asynchrony):
    streams, emissions, lengths, tokens = small_case(seed, states)
    weights = np.random.default_rng(seed).uniform(size=len(tokens))
    found = decode(streams, emissions, lengths, (weights, 1 - weights), asynchrony)
    for (n, weight), word in product(enumerate(weights), range(WORDS)):
        pairs = every_pair(streams, word, tokens[n], asynchrony)
        best = max(weight * heard + (1 - weight) * seen for (_, heard), (_, seen) in pairs)
        assert found[n, word] == pytest.approx(best, abs=1e-3)


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_without_asynchrony_it_is_the_multi_stream_model(seed, weight):
    """Here that is written as one chain, whose states emit the weighted sum of the streams."""
    streams, emissions, lengths, tokens = small_case(seed, 6)
    weights = (weight, 1 - weight)
    found = decode(streams, emissions, lengths, weights, asynchrony=0)
    for (n, token), word in product(enumerate(tokens), range(WORDS)):
        logs = [densities(s, word, f) for s, f in zip(streams, token, strict=True)]
        stays = np.array([stream.stays[:, word] for stream in streams])
        stay, leave = weights @ np.log(stays), weights @ np.log(1 - stays)
        first, *rest = np.tensordot(weights, logs, 1)
        best = np.array([first[0], *[-np.inf] * 5])
        for emitted in rest:
            best = np.maximum(best + stay, [-np.inf, *(best + leave)[:-1]]) + emitted
        assert found[n, word] == pytest.approx(best[-1] + leave[-1], abs=1e-3)


def test_at_the_extreme_weights_the_product_is_one_stream():
    streams, emissions, lengths, _ = small_case(0, 6)
    for n, weights in enumerate([(1, 0), (0, 1)]):
        alone = decode([streams[n]], [emissions[n]], lengths)
        assert decode(streams, emissions, lengths, weights, 1) == pytest.approx(alone)


@pytest.mark.parametrize("asynchrony", [0, 1])
def test_forward_backward_equals_the_sum_over_paths(asynchrony):
    streams, emissions, lengths, tokens = small_case(1, 3)
    labels = np.array([1, 0, 1])
    own = [logs[:, labels.repeat(lengths), np.arange(lengths.sum())] for logs in emissions]
    found = occupancies(make_lattice(3, 2, asynchrony), streams, own, lengths, labels)
    for n, shares in enumerate(found):
        expected = []
        for token, word in zip(tokens, labels, strict=True):
            pairs = every_pair(streams, word, token, asynchrony)
            odds = np.exp([heard + seen for (_, heard), (_, seen) in pairs])
            expected.append(np.average([np.eye(3)[pair[n][0]] for pair in pairs], 0, odds))
        assert pytest.approx(np.concatenate(expected), abs=1e-4) == shares.T


def test_training_recovers_the_model_that_made_the_frames():
    random = np.random.default_rng(0)
    labels, means = np.arange(300) % 2, np.array([[0, 4, -4], [4, -4, 0]])
    durations = random.geometric([0.5, 0.2, 0.3], (300, 3))
    frames = means[labels].repeat(durations.ravel())[:, None] + random.normal(
        size=(durations.sum(), 1)
    )
    (stream,) = train_streams([frames], durations.sum(axis=1), labels, states=3, mixtures=2)
    assert (stream.shares * stream.means[..., 0]).sum(axis=0) == pytest.approx(means.T, abs=0.25)
    assert stream.stays.mean(axis=1) == pytest.approx([0.5, 0.8, 0.7], abs=0.05)
