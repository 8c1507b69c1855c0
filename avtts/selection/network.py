"""The small network that predicts what each demiphone of a sentence should be like."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from avtts.selection.context import FIRST_VALUES

Layers = Sequence[NDArray[np.float32]]
"""Weights and biases in turn."""


def activations(layers: Layers, first: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """Every layer's output, given the product of the input with the first weights."""
    outputs = [first + layers[1]]
    for weights, bias in zip(layers[2::2], layers[3::2], strict=True):
        np.maximum(outputs[-1], 0, out=outputs[-1])
        outputs.append(outputs[-1] @ weights + bias)
    return outputs


def predict(layers: Layers, features: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(2 * phones, outputs), in spreads. The input is one-hot, so its product is a sum of rows."""
    first = layers[0][features.T + FIRST_VALUES[:, None]].sum(axis=0)
    # Row by row, or BLAS would wake its threads, which then spin on every other core.
    return activations(layers, first[:, None])[-1].reshape(2 * len(features), -1)
