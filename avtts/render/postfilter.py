"""The postfilter, which brings each demiphone nearer to the spectral envelope of clear speech."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.mel import BANDS, CEPSTRA, band_places
from avtts.phonetics import PAUSE, SONORANT
from avtts.selection.network import predict
from avtts.selection.search import Selection
from avtts.store.index import ENVELOPE, STEPS, Index

_HOP_SECONDS = 0.008
_NEPERS_PER_DB = float(np.log(10) / 20)
WIDEST_CHANGE = 12.0
"""Decibels at any frequency. More would bring up a recording's noise."""
_FADE_BANDS = 3
"""Above the highest band nothing is measured, so the filter fades out over the width of these."""
_SHARES = np.where(SONORANT, 1, 0.6)
"""By phone. Bursts and closures are too brief for a mean envelope to describe."""
_ENERGY_SHARE = 0.8
_HALF_TRUSTED = 600
"""Demiphones, about half a minute's. A model that has learned from so few is only half believed."""


def envelope_gaps(index: Index, selection: Selection) -> NDArray:
    """(steps, parts, envelope) what each demiphone lacks of clear speech, in decibels and MFCC."""
    have = index.envelopes.take(selection.demiphones, axis=0)
    wanted = predict(index.envelope_model, selection.features)[1:-1].reshape(have.shape) * STEPS
    speech = selection.phones != PAUSE
    gaps = (wanted - have) * index.envelope_steps

    # The sentence stays as loud as the recordings that it is heard among.
    energy = ENVELOPE["energy"].start
    decibels = (wanted + have)[..., energy] * index.envelope_steps[energy] / 2
    gaps[..., energy] -= np.average(gaps[speech, :, energy], weights=10 ** (decibels[speech] / 10))
    trust = len(index.order) / (len(index.order) + _HALF_TRUSTED)
    gaps[..., energy] *= _ENERGY_SHARE
    return gaps * (trust * speech * _SHARES[selection.phones])[:, None, None]


class _Basis(NamedTuple):
    window: NDArray[np.float32]
    """Its squares add to one at half overlap."""
    cosines: NDArray[np.float32]
    """(cepstra, bins) the log gain that each makes."""
    reach: NDArray[np.float32]
    """(bins,) the share of a change that is made."""


@cache
def _basis(rate: int) -> _Basis:
    size = 2 * round(_HOP_SECONDS * rate)
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    places = band_places(rate, size)
    angles = np.pi / BANDS * np.outer(np.arange(1, CEPSTRA + 1), places.clip(0, BANDS - 1) + 0.5)
    reach = np.clip(1 - (places - BANDS) / _FADE_BANDS, 0, 1)
    parts = window, np.cos(angles) / np.sqrt(2 * BANDS), reach
    return _Basis(*(part.astype(np.float32) for part in parts))


def postfilter(
    samples: NDArray[np.float32], rate: int, bounds: NDArray, changes: NDArray[np.float32]
) -> NDArray[np.float32]:
    """`samples` with `changes` (steps, parts, envelope) made to the steps between `bounds`.

    A change is decibels of energy, then MFCC. It is whole in the middle of its part, and glides
    from there to the next. The filter is zero-phase, so it moves nothing in time.
    """
    if not changes.any():
        return samples
    window, cosines, reach = _basis(rate)
    hop, widest = len(window) // 2, WIDEST_CHANGE * _NEPERS_PER_DB
    padded = np.pad(samples, (hop, 2 * hop - len(samples) % hop))
    # With its default scaling, NumPy's transform of float32 takes eight times as long.
    spectra = np.fft.rfft(sliding_window_view(padded, 2 * hop)[::hop] * window, norm="ortho")
    count, parts, width = changes.shape
    middles = np.interp((np.arange(count * parts) + 0.5) / parts, np.arange(count + 1), bounds)
    times, columns = np.arange(len(spectra)) * hop, changes.reshape(-1, width).T
    glided = np.array([np.interp(times, middles, column) for column in columns], np.float32)

    shapes = (glided[1:].T[:, None] @ cosines)[:, 0].clip(-widest, widest)  # By row: one thread.
    power = spectra.real**2 + spectra.imag**2 + 1e-12
    unasked = np.log((power * np.exp(2 * shapes)).sum(axis=1) / power.sum(axis=1)) / 2
    gains = (shapes + (glided[0] * _NEPERS_PER_DB - unasked)[:, None]).clip(-widest, widest)
    frames = np.fft.irfft(spectra * np.exp(gains * reach), norm="ortho") * window
    return (
        (frames[:-1, hop:] + frames[1:, :hop])
        .ravel()[: len(samples)]
        .astype(np.float32, copy=False)
    )
