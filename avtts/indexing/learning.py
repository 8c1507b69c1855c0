"""Training of small networks, by Adam in numpy. The same data give the same network."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.indexing.tables import row_blocks
from avtts.phonetics import MANNER, PLACE, VOCALIC, VOICED
from avtts.selection.context import COLUMN, FIRST_VALUES, VALUE_COUNTS
from avtts.selection.network import Layers, activations
from avtts.store.index import STEPS

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]

_BATCH = 256
_MIN_STEPS, _MAX_STEPS = 150, 4000
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.15


class Delivery(NamedTuple):
    """A measure of how phones are said that their text does not give, such as their haste."""

    said: Floats
    """(phones,) in the recordings."""
    wanted: float


def _train(
    sizes: list[int],
    rows: Rows,
    inputs: Callable[[Rows], Floats],
    loss_gradient: Callable[[Floats, Rows], Floats],
    epochs: int,
) -> list[Floats]:
    """Fit a perceptron with layers of `sizes` to random batches of `rows`."""
    random = np.random.default_rng(0)
    layers: list[Floats] = []
    for fan_in, fan_out in pairwise(sizes):
        layers.append(random.normal(0, fan_in**-0.5, (fan_in, fan_out)).astype(np.float32))
        layers.append(np.zeros(fan_out, np.float32))
    means = [np.zeros_like(part) for part in layers]
    squares = [np.zeros_like(part) for part in layers]
    steps = int(np.clip(epochs * len(rows) // _BATCH, _MIN_STEPS, _MAX_STEPS))
    for step in range(steps):
        batch = random.choice(rows, min(_BATCH, len(rows)))
        given = inputs(batch)
        *hidden, output = activations(layers, given @ layers[0])
        error = loss_gradient(output, batch) / len(batch)
        gradients: list[Floats] = []
        for depth, below in reversed(list(enumerate([given, *hidden]))):
            gradients[:0] = [below.T @ error, error.sum(axis=0)]
            if depth:
                error = (error @ layers[2 * depth].T) * (below > 0)
        rate = _LEARNING_RATE * min(step / 20, 1 - step / steps)
        unbias = (1 - 0.99 ** (step + 1)) ** 0.5
        for part, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            gradient += 1e-12  # Keeps idle weights' moments from decaying into slow denormals.
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            part *= 1 - rate * _WEIGHT_DECAY
            part -= (rate * unbias) * mean / (np.sqrt(square) + 1e-6)
    return layers


def _articulations() -> Floats:
    """(feature values, classes) the manner, place and voicing of a phone and of its neighbours.

    As inputs, they let a rare phone learn from those that are like it.
    """
    classes = np.hstack([c[:, None] == np.unique(c) for c in (MANNER, PLACE, VOICED, VOCALIC)])
    names = ("phone", "previous", "next")
    table = np.zeros((sum(VALUE_COUNTS), len(names), classes.shape[1]), np.float32)
    for number, name in enumerate(names):
        table[FIRST_VALUES[COLUMN[name]] :][: len(classes), number] = classes
    return table.reshape(len(table), -1)


def train_target_model(
    features: NDArray[np.uint8],
    acoustic_targets: NDArray[np.int8],
    rows: Rows,
    deliveries: Sequence[Delivery] = (),
) -> Layers:
    """Learn the quantised `acoustic_targets` from symbolic features, on the phones in `rows`.

    The model learns what each of `deliveries` does to the targets, and then predicts them for
    phones that are said as `wanted`.
    """
    width, shared = sum(VALUE_COUNTS), _articulations()
    acoustic_targets = acoustic_targets.reshape(len(features), -1)

    def inputs(batch: Rows) -> Floats:
        values = np.zeros((len(batch), width), np.float32)
        np.put_along_axis(values, features[batch] + FIRST_VALUES, 1, axis=1)
        return np.column_stack(
            [values, values @ shared, *(each.said[batch] for each in deliveries)]
        )

    def huber_gradient(predicted: Floats, batch: Rows) -> Floats:
        return np.clip(predicted - acoustic_targets[batch] / np.float32(STEPS), -1.5, 1.5)

    sizes = [width + shared.shape[1] + len(deliveries), 256, 128, acoustic_targets.shape[1]]
    first, bias, *rest = _train(sizes, rows, inputs, huber_gradient, epochs=14)
    by_value, by_class, by_delivery = np.split(first, [width, width + shared.shape[1]])
    seen = np.zeros(width, bool)
    for batch in row_blocks(rows):
        seen[features[batch] + FIRST_VALUES] = True
    by_value = by_value * seen[:, None] + shared @ (by_class * (seen @ shared > 0)[:, None])
    return [
        by_value,
        bias + np.array([each.wanted for each in deliveries], np.float32) @ by_delivery,
        *rest,
    ]


def phone_surprisal(sounds: NDArray, phones: NDArray[np.uint8], rows: Rows) -> Floats:
    """(phones,) minus the log probability that a listener would hear each phone as itself.

    The listener is a classifier of `sounds` (phones, measures), trained on the phones in `rows`,
    and too small to learn them by heart.
    """

    def chances(scores: Floats) -> Floats:
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -20))
        return odds / odds.sum(axis=1, keepdims=True)

    def inputs(batch: Rows) -> Floats:
        return sounds[batch].astype(np.float32)

    def entropy_gradient(scores: Floats, batch: Rows) -> Floats:
        error = chances(scores)
        error[np.arange(len(batch)), phones[batch]] -= 1
        return error

    layers = _train(
        [sounds.shape[1], 96, VALUE_COUNTS[0]], rows, inputs, entropy_gradient, epochs=8
    )
    surprise = []
    for batch in np.array_split(np.arange(len(phones)), len(phones) // 4096 + 1):
        heard = chances(activations(layers, inputs(batch) @ layers[0])[-1])
        surprise.append(-np.log(heard[np.arange(len(batch)), phones[batch]]))
    return np.concatenate(surprise)
