"""Reasons to avoid a demiphone. They are costs, so that a rare phone keeps its only examples."""

import numpy as np
from numpy.typing import NDArray

from avtts.geometry import FIRMLY_SHUT
from avtts.indexing.demiphones import Measurements
from avtts.indexing.learning import phone_surprisal
from avtts.phonetics import BILABIAL
from avtts.selection.context import COLUMN
from avtts.store.index import ACOUSTIC_TARGETS, PENALTIES, STEPS
from avtts_frontend.phones import PHONE_NUMBERS

_OPEN_VOWELS = [PHONE_NUMBERS[phone] for phone in ("AY", "EY", "AW", "EH", "AE", "AA")]
_OPEN = 0.05
"""An opening of the lips, in eye distances, that leaves no doubt."""
_CLIPPED = 0.99


def _deviations(values: NDArray, phones: NDArray[np.uint8], rows: NDArray[np.int64]) -> NDArray:
    """Each value in standard deviations from the mean of its phone's values among `rows`."""
    kinds, values = len(PHONE_NUMBERS), values.astype(np.float64)
    counts = np.bincount(phones[rows], minlength=kinds) + 1e-9
    offsets = values - (np.bincount(phones[rows], values[rows], kinds) / counts)[phones]
    squares = np.bincount(phones[rows], offsets[rows] ** 2, kinds)
    # One typical example is mixed in, so that a phone heard once or twice has a spread.
    variances = (squares + np.mean(offsets[rows] ** 2) + 1e-9) / (counts + 1)
    return offsets / np.sqrt(variances)[phones]


def find_penalties(measured: Measurements, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
    """(demiphones, penalties) as in `PENALTIES`, judged against the phones in `rows`."""
    demiphones = measured.demiphones
    phones = demiphones.features[:, COLUMN["phone"]]
    duration, pitch, voicing = (
        demiphones.acoustic_targets[:, ACOUSTIC_TARGETS[name].start].astype(np.float32)
        for name in ("duration", "pitch", "voicing")
    )
    odd_length = np.maximum(np.abs(_deviations(duration[::2], phones, rows)) - 1.5, 0)
    misaligned = np.maximum(-_deviations(demiphones.scores, phones, rows) - 1.5, 0)
    usual_pitch = np.median(pitch.reshape(-1, 2)[rows])
    mispitched = voicing * np.maximum(np.abs(pitch - usual_pitch) - 0.45, 0) * 10
    outlier = (odd_length * (phones > 0) + misaligned).repeat(2) + mispitched
    outlier += 3 * (demiphones.peaks > _CLIPPED)

    context_frames = demiphones.context_frames
    sample = context_frames[rows[:: len(rows) // 50_000 + 1]].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    standard = (context_frames - mean.astype(np.float16)) / spread.astype(np.float16)
    unclear = np.minimum(phone_surprisal(standard, phones, rows), 6)

    never_shut = BILABIAL[phones] * np.clip(measured.openings / FIRMLY_SHUT - 1, 0, 2)
    never_open = np.isin(phones, _OPEN_VOWELS) * np.clip(2 - 2 * measured.openings / _OPEN, 0, 1)
    lips = (never_shut + never_open) * measured.openings.any()

    penalties = {
        "outlier": outlier,
        "unclear": unclear.repeat(2),
        "lips": lips.repeat(2),
        "faceless": measured.faceless,
    }
    columns = np.column_stack([penalties[name] for name in PENALTIES])
    return np.clip(np.rint(columns * STEPS), 0, 255).astype(np.uint8)
