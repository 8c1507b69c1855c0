"""How far the chosen demiphones are from the timbre of the speaker's clear speech."""

import numpy as np
from numpy.typing import NDArray

from avtts.selection.context import COLUMN
from avtts.selection.network import predict
from avtts.store.index import ENVELOPE, STEPS, Index

_HALF_TRUSTED = 600
"""Demiphones, about half a minute's. A model that has learned from so few is only half believed."""


def timbre_gaps(index: Index, features: NDArray[np.uint8], demiphones: NDArray) -> NDArray:
    """(steps, parts, timbre) in decibels and MFCC, for a sentence. A pause lacks nothing."""
    have = index.envelopes.take(demiphones, axis=0)
    wanted = predict(index.clear_model, features)[1:-1].reshape(have.shape) * STEPS
    speech = (features[:, COLUMN["phone"]] > 0).repeat(2)[1:-1]
    gaps = (wanted - have) * index.envelope_steps

    # The sentence stays as loud as the recordings that it is heard among.
    energy = ENVELOPE["energy"].start
    decibels = (wanted + have)[..., energy] * index.envelope_steps[energy] / 2
    gaps[..., energy] -= np.average(gaps[speech, :, energy], weights=10 ** (decibels[speech] / 10))
    trust = len(index.order) / (len(index.order) + _HALF_TRUSTED)
    return gaps * trust * speech[:, None, None]
