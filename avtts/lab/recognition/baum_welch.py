"""Train the word models of one stream or several together, with all tokens in one batch."""

from collections.abc import Sequence

import numpy as np

from avtts.lab.recognition.hmm import Lattice, Stream, frame_table, log_sum, make_lattice, walled

PASSES = 4
"""For each number of mixtures."""
PRIOR_FRAMES = 20.0
"""A variance is drawn towards the mean of all the variances as if by so many frames."""
SPLIT = 0.3
"""Standard deviations by which the halves of a Gaussian move apart."""
_TINY = 1e-6


def train_streams(
    frames: Sequence[np.ndarray],
    lengths: np.ndarray,
    labels: np.ndarray,
    states: int,
    mixtures: int,
    asynchrony: int = 0,
) -> list[Stream]:
    """A model of each stream, from its (frames, features). `mixtures` is a power of two.

    Tokens start cut into equal parts, and the streams keep in step until the Gaussians split.
    """
    of_word = [np.flatnonzero(np.repeat(labels, lengths) == w) for w in range(labels.max() + 1)]
    counts = np.bincount(labels)
    parts = np.concatenate([np.arange(length) * states // length for length in lengths])
    evenly = (parts == np.arange(states)[:, None])[None].astype(float)
    streams = [_estimate(stream, evenly, of_word, counts) for stream in frames]
    for doublings in range(mixtures.bit_length()):
        if doublings:
            streams = [_doubled(stream) for stream in streams]
        lattice = make_lattice(states, len(frames), asynchrony if doublings else 0)
        for _ in range(PASSES):
            components = [_own(s, f, of_word) for s, f in zip(streams, frames, strict=True)]
            emissions = [log_sum(logs) for logs in components]
            inside = occupancies(lattice, streams, emissions, lengths, labels)
            streams = [
                _estimate(stream, share * np.exp(logs - total), of_word, counts)
                for stream, share, logs, total in zip(
                    frames, inside, components, emissions, strict=True
                )
            ]
    return streams


def occupancies(
    lattice: Lattice,
    streams: Sequence[Stream],
    emissions: Sequence[np.ndarray],
    lengths: np.ndarray,
    labels: np.ndarray,
) -> list[np.ndarray]:
    """Forward-backward: for each stream, the probability (states, frames) of being in a state.

    `emissions` are (states, frames), each frame's under the model of its own token's word.
    """
    rows = frame_table(lengths)
    at_nodes = np.sum([e[s] for e, s in zip(emissions, lattice.states.T, strict=True)], axis=0)
    emitted = at_nodes[:, rows].transpose(1, 0, 2).astype(float, order="C")  # time, node, token
    leaving = np.sum(lattice.transitions(streams), axis=0)[..., labels]
    arriving = lattice.arrivals(leaving)
    forward, backward = np.full((2, *emitted.shape), -np.inf)
    forward[0, 0] = emitted[0, 0]
    for time in range(1, len(rows)):
        before = walled(forward[time - 1])[lattice.sources]
        forward[time] = np.logaddexp.reduce(before + arriving) + emitted[time]
    backward[-1, -1, lengths == len(rows)] = 0
    for time in range(len(rows) - 2, -1, -1):
        after = walled(backward[time + 1] + emitted[time + 1])[lattice.targets]
        backward[time] = np.logaddexp.reduce(after + leaving)
        backward[time, -1, lengths == time + 1] = 0
    joint = (forward + backward).transpose(1, 2, 0)[:, np.arange(len(rows)) < lengths[:, None]]
    nodes = np.exp(joint - log_sum(joint))
    return [(states == np.unique(states)[:, None]) @ nodes for states in lattice.states.T]


def _own(stream: Stream, frames: np.ndarray, of_word: Sequence[np.ndarray]) -> np.ndarray:
    """(mixtures, states, frames) log densities of each frame in its own word's model."""
    logs = np.empty((*stream.shares.shape[:2], len(frames)))
    for word, rows in enumerate(of_word):
        logs[..., rows] = stream.of_word(word).components(frames[rows])[:, :, 0]
    return logs


def _estimate(
    frames: np.ndarray, shares: np.ndarray, of_word: Sequence[np.ndarray], tokens: np.ndarray
) -> Stream:
    """The model, given each Gaussian's share (mixtures, states, frames) of each frame."""
    powers = np.hstack([frames, frames**2])
    counts = np.stack([shares[..., rows].sum(axis=2) for rows in of_word], axis=2) + _TINY
    moments = np.stack([shares[..., rows] @ powers[rows] for rows in of_word], axis=2)
    means, squares = np.split(moments / counts[..., None], 2, axis=-1)
    scatter = counts[..., None] * np.maximum(squares - means**2, 0)
    usual = scatter.sum(axis=(0, 1, 2)) / counts.sum() + _TINY * (frames.var(axis=0) + _TINY)
    variances = (scatter + PRIOR_FRAMES * usual) / (counts[..., None] + PRIOR_FRAMES)
    # Every token leaves every state exactly once.
    stays = np.clip(1 - tokens / counts.sum(axis=0), 0.05, 0.99)
    return Stream(means, variances, counts / counts.sum(axis=0), stays)


def _doubled(stream: Stream) -> Stream:
    step = SPLIT * np.sqrt(stream.variances)
    return Stream(
        np.concatenate([stream.means - step, stream.means + step]),
        np.concatenate([stream.variances] * 2),
        np.concatenate([stream.shares / 2] * 2),
        stream.stays,
    )
