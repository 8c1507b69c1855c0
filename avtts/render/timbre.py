"""A smooth, changing filter that brings each demiphone nearer to the speaker's clearest timbre."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.mel import BANDS, CEPSTRA, band_places

_HOP_SECONDS = 0.008
_NEPERS_PER_DB = np.log(10) / 20
WIDEST_CHANGE = 12.0
"""Decibels, of the level and of any one frequency. More would bring up a recording's noise."""


@cache
def _layout(rate: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """A window whose squares add to one at half overlap, and each cepstrum's log gain by bin."""
    size = 2 * round(_HOP_SECONDS * rate)
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    places = band_places(rate, size).clip(0, BANDS - 1) + 0.5
    cosines = np.cos(np.pi / BANDS * np.outer(np.arange(1, CEPSTRA + 1), places))
    return window.astype(np.float32), (cosines / np.sqrt(2 * BANDS)).astype(np.float32)


def change_timbre(
    samples: NDArray[np.float32], rate: int, bounds: NDArray, changes: NDArray[np.float32]
) -> NDArray[np.float32]:
    """`samples` with `changes` (stretches, parts, timbre) made to the stretches between `bounds`.

    A change is decibels of energy, then MFCC. It is whole in the middle of its part, and glides
    from there to the next. The filter has no phase, so it moves nothing in time.
    """
    if not changes.any():
        return samples
    window, cosines = _layout(rate)
    hop, widest = len(window) // 2, np.float32(WIDEST_CHANGE * _NEPERS_PER_DB)
    padded = np.pad(samples, (hop, 2 * hop - len(samples) % hop))
    spectra = np.fft.rfft(sliding_window_view(padded, 2 * hop)[::hop] * window)
    count, parts, width = changes.shape
    middles = np.interp((np.arange(count * parts) + 0.5) / parts, np.arange(count + 1), bounds)
    times, columns = np.arange(len(spectra)) * hop, changes.reshape(-1, width).T
    glided = np.array([np.interp(times, middles, column) for column in columns], np.float32)

    gains = np.exp((glided[1:].T @ cosines).clip(-widest, widest))
    power = spectra.real**2 + spectra.imag**2 + np.float32(1e-12)
    level = np.exp((glided[0] * np.float32(_NEPERS_PER_DB)).clip(-widest, widest))
    gains *= (level * np.sqrt(power.sum(axis=1) / (power * gains**2).sum(axis=1)))[:, None]
    frames = np.fft.irfft(spectra * gains).astype(np.float32, copy=False) * window
    return (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(samples)]
