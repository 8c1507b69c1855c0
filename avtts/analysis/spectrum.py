"""Energy and mel-frequency cepstra of short frames of sound."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

FRAME_SECONDS = 0.025
CEPSTRA = 12
_BANDS = 32
_LOWEST, _HIGHEST = 60.0, 7600.0
_FLOOR = 1e-8
"""Mean square below which sound counts as silence: -80 dB of full scale."""


@cache
def _mel_bands(rate: int, size: int) -> NDArray[np.float32]:
    """(bins, bands) triangular filters, evenly spaced in mel."""
    mel = np.log1p(fft.rfftfreq(size, 1 / rate) / 700)
    edges = np.linspace(np.log1p(_LOWEST / 700), np.log1p(_HIGHEST / 700), _BANDS + 2)
    distance = np.abs(mel[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    return np.maximum(1 - distance, 0).astype(np.float32)


def spectra(
    samples: NDArray[np.float32], rate: int, centres: NDArray[np.integer]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Energy (frames,) in dB of full scale, and MFCC 1 to 12 (frames, 12), around given samples."""
    length = round(FRAME_SECONDS * rate)
    window = np.hanning(length).astype(np.float32)
    padded = np.pad(samples, (length // 2, length))
    frames = np.lib.stride_tricks.sliding_window_view(padded, length)[centres] * window
    window_power = window @ window
    energy = 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / window_power + _FLOOR)
    size = fft.next_fast_len(length, real=True)
    power = np.abs(fft.rfft(frames, size)) ** 2 / (window_power * size)
    bands = np.log(power @ _mel_bands(rate, size) + _FLOOR / _BANDS)
    return energy, fft.dct(bands, norm="ortho")[:, 1 : CEPSTRA + 1]
