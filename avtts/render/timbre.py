"""A smooth, changing filter that brings each demiphone nearer to the speaker's clearest timbre."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.mel import BANDS, CEPSTRA, band_places

_HOP_SECONDS = 0.008
_NEPERS_PER_DB = float(np.log(10) / 20)
WIDEST_CHANGE = 12.0
"""Decibels at any frequency. More would bring up a recording's noise."""
_FADE_BANDS = 3
"""Above the highest band nothing is measured, so the filter fades out over the width of these."""


class _Layout(NamedTuple):
    window: NDArray[np.float32]
    """Its squares add to one at half overlap."""
    cosines: NDArray[np.float32]
    """(cepstra, bins) the log gain that each makes."""
    reach: NDArray[np.float32]
    """(bins,) the share of a change that is made."""


@cache
def _layout(rate: int) -> _Layout:
    size = 2 * round(_HOP_SECONDS * rate)
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    places = band_places(rate, size)
    angles = np.pi / BANDS * np.outer(np.arange(1, CEPSTRA + 1), places.clip(0, BANDS - 1) + 0.5)
    reach = np.clip(1 - (places - BANDS) / _FADE_BANDS, 0, 1)
    parts = window, np.cos(angles) / np.sqrt(2 * BANDS), reach
    return _Layout(*(part.astype(np.float32) for part in parts))


def change_timbre(
    samples: NDArray[np.float32], rate: int, bounds: NDArray, changes: NDArray[np.float32]
) -> NDArray[np.float32]:
    """`samples` with `changes` (stretches, parts, timbre) made to the stretches between `bounds`.

    A change is decibels of energy, then MFCC. It is whole in the middle of its part, and glides
    from there to the next. The filter has no phase, so it moves nothing in time.
    """
    if not changes.any():
        return samples
    window, cosines, reach = _layout(rate)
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
