"""Reasons to avoid a demiphone. They are costs, so that a rare phone keeps its only examples."""

import numpy as np
from numpy.typing import NDArray

from avtts.geometry import FIRMLY_SHUT
from avtts.indexing.demiphones import Demiphones
from avtts.indexing.learning import phone_surprisal
from avtts.indexing.tables import means_and_spreads, row_blocks, stacked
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


def find_penalties(demiphones: Demiphones, rows: NDArray[np.int64]) -> NDArray[np.uint8]:
    """(demiphones, penalties) as in `PENALTIES`, judged against the phones in `rows`."""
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

    sounds = _standard(demiphones.context_frames, rows[:: len(rows) // 50_000 + 1])
    unclear = np.minimum(phone_surprisal(sounds, phones, rows), 6)

    never_shut = BILABIAL[phones] * np.clip(demiphones.openings / FIRMLY_SHUT - 1, 0, 2)
    never_open = np.isin(phones, _OPEN_VOWELS) * np.clip(2 - 2 * demiphones.openings / _OPEN, 0, 1)
    lips = (never_shut + never_open) * demiphones.openings.any()

    penalties = {
        "outlier": outlier,
        "unclear": unclear.repeat(2),
        "lips": lips.repeat(2),
        "faceless": demiphones.faceless,
    }
    columns = (np.clip(np.rint(penalties[name] * STEPS), 0, 255) for name in PENALTIES)
    return np.column_stack([column.astype(np.uint8) for column in columns])


def _standard(table: NDArray[np.float16], rows: NDArray[np.int64]) -> NDArray[np.float16]:
    """Each column in standard deviations from its mean among `rows`."""
    mean, spread = means_and_spreads(table, rows)
    mean, spread = mean.astype(np.float16), (spread + 1e-3).astype(np.float16)
    return stacked((block - mean) / spread for block in row_blocks(table))
