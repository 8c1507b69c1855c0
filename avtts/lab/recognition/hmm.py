"""Left-to-right word models of one stream or several, and their Viterbi decoder.

The states of a product HMM are tuples, with one state of each stream. A lattice holds the tuples
that are at most `asynchrony` states apart, so with none allowed it is the multi-stream model.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np


class Stream(NamedTuple):
    """Every word's model of one stream: mixtures of Gaussians with diagonal covariance."""

    means: np.ndarray  # (mixtures, states, words, features)
    variances: np.ndarray  # likewise
    shares: np.ndarray  # (mixtures, states, words)
    stays: np.ndarray  # (states, words): the probability of staying for another frame

    def of_word(self, word: int) -> "Stream":
        one = slice(word, word + 1)
        return Stream._make([*(a[:, :, one] for a in self[:3]), self.stays[:, one]])

    def components(self, frames: np.ndarray) -> np.ndarray:
        """(mixtures, states, words, frames) log densities, each times its share."""
        precisions = 1 / self.variances
        spread = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        linear = np.concatenate([self.means * precisions, -precisions / 2], axis=-1)
        terms = linear.reshape(self.shares.size, -1) @ np.hstack([frames, frames**2]).T
        constants = np.log(self.shares) - spread.sum(axis=-1) / 2
        return (terms.reshape(*self.shares.shape, -1) + constants[..., None]).astype(np.float32)

    def emissions(self, frames: np.ndarray) -> np.ndarray:
        """(states, words, frames) log likelihoods."""
        return log_sum(self.components(frames))


def log_sum(logs: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, -50)).sum(axis=0))  # Denormals are slow.


class Lattice(NamedTuple):
    """In a move, each stream stays or goes on. A move that leaves the lattice leads to `nodes`."""

    states: np.ndarray  # (nodes, streams); the first node starts a word, and the last ends it
    moves: np.ndarray  # (moves, streams) 0 or 1; in the last, every stream goes on
    sources: np.ndarray  # (moves, nodes) whence each move comes
    targets: np.ndarray  # (moves, nodes) where each move goes

    def transitions(self, streams: Sequence[Stream]) -> list[np.ndarray]:
        """For each stream, the log probabilities (moves, nodes, words) of moving out of a node."""
        return [
            np.log([stream.stays, 1 - stream.stays])[moves[:, None], states].astype(np.float32)
            for stream, moves, states in zip(streams, self.moves.T, self.states.T, strict=True)
        ]

    def arrivals(self, leaving: np.ndarray) -> np.ndarray:
        """Transitions (moves, nodes, ...) by the node that they lead to."""
        return np.stack([walled(out)[at] for out, at in zip(leaving, self.sources, strict=True)])


def walled(logs: np.ndarray) -> np.ndarray:
    """Log probabilities by node, with one more for all that lies outside the lattice."""
    return np.concatenate([logs, np.full_like(logs[:1], -np.inf)])


@cache
def make_lattice(states: int, streams: int, asynchrony: int) -> Lattice:
    nodes = [n for n in product(range(states), repeat=streams) if max(n) - min(n) <= asynchrony]
    numbers = {node: number for number, node in enumerate(nodes)}
    moves = np.array(list(product((0, 1), repeat=streams)))
    if not asynchrony:
        moves = moves[[0, -1]]
    sources, targets = (
        np.array([[numbers.get(tuple(node + move), len(nodes)) for node in nodes] for move in some])
        for some in (-moves, moves)
    )
    return Lattice(np.array(nodes), moves, sources, targets)


def frame_table(lengths: np.ndarray) -> np.ndarray:
    """(time, tokens): the row of each frame of tokens laid end to end. Their last ones repeat."""
    return lengths.cumsum() - lengths + np.minimum(np.arange(lengths.max())[:, None], lengths - 1)


def best_paths(
    streams: Sequence[Stream],
    emissions: Sequence[np.ndarray],
    rows: np.ndarray,
    weights: Sequence[float | np.ndarray],
    asynchrony: int,
) -> Iterator[np.ndarray]:
    """For each time, the score (words, tokens) of the best path that ends the word then.

    `rows` (time, tokens) picks frames from each stream's `emissions`. A stream's weight, one for
    all or one for each token, is the exponent of its emissions and of its transitions.
    """
    lattice = make_lattice(len(streams[0].stays), len(streams), asynchrony)
    exponents = [np.asarray(weight, np.float32) for weight in weights]
    transitions = zip(exponents, lattice.transitions(streams), strict=True)
    leaving = np.sum([weight * logs[..., None] for weight, logs in transitions], axis=0)
    arriving = lattice.arrivals(leaving)
    best = np.full((len(lattice.states) + 1, leaving.shape[2], rows.shape[1]), -np.inf, np.float32)
    best[0] = 0
    for time, frames in enumerate(rows):
        if time:
            best[:-1] = (best[lattice.sources] + arriving).max(axis=0)
        for weight, logs, states in zip(exponents, emissions, lattice.states.T, strict=True):
            best[:-1] += (weight * logs.take(frames, axis=2))[states]
        yield best[-2] + leaving[-1, -1]


def decode(
    streams: Sequence[Stream],
    emissions: Sequence[np.ndarray],
    lengths: np.ndarray,
    weights: Sequence[float | np.ndarray] = (1.0,),
    asynchrony: int = 0,
) -> np.ndarray:
    """(tokens, words) scores of the best paths, for tokens whose frames lie end to end."""
    scores = np.array([*best_paths(streams, emissions, frame_table(lengths), weights, asynchrony)])
    return scores[lengths - 1, :, np.arange(len(lengths))]
