"""How far the chosen demiphones are from the timbre of the speaker's clear speech."""

import numpy as np
from numpy.typing import NDArray

from avtts.selection.context import COLUMN
from avtts.selection.network import predict_traits
from avtts.store.index import STEPS, Index


def timbre_gaps(index: Index, features: NDArray[np.uint8], demiphones: NDArray) -> NDArray:
    """(steps, parts, timbre) in decibels and MFCC, for a sentence. A pause lacks nothing."""
    have = index.timbres.take(demiphones, axis=0)
    wanted = predict_traits(index.clear_model, features)[1:-1].reshape(have.shape) * STEPS
    speech = (features[:, COLUMN["phone"]] > 0).repeat(2)[1:-1]
    return (wanted - have) * index.timbre_steps * speech[:, None, None]
