"""Energy and mel-frequency cepstra of short frames of sound."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from avtts.mel import BANDS, CEPSTRA, band_places

FRAME_SECONDS = 0.025
_FLOOR = 1e-8
"""Mean square below which sound counts as silence: -80 dB of full scale."""


@cache
def _mel_bands(sample_rate: int, size: int) -> NDArray[np.float32]:
    """(bins, bands) triangular filters, evenly spaced in mel."""
    distance = np.abs(band_places(sample_rate, size)[:, None] - np.arange(BANDS))
    return np.maximum(1 - distance, 0).astype(np.float32)


def spectra(
    samples: NDArray[np.float32], sample_rate: int, centres: NDArray[np.integer]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Energy (frames,) in dB of full scale, and MFCC 1 to 12 (frames, 12), around given samples."""
    length = round(FRAME_SECONDS * sample_rate)
    window = np.hanning(length).astype(np.float32)
    padded = np.pad(samples, (length // 2, length))
    frames = np.lib.stride_tricks.sliding_window_view(padded, length)[centres] * window
    window_power = window @ window
    energy = 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / window_power + _FLOOR)
    size = fft.next_fast_len(length, real=True)
    power = np.abs(fft.rfft(frames, size)) ** 2 / (window_power * size)
    return energy, cepstra(power, _mel_bands(sample_rate, size), _FLOOR / BANDS)[:, 1 : CEPSTRA + 1]


def cepstra(power: np.ndarray, filters: np.ndarray, floor: float = 0.0) -> np.ndarray:
    """(frames, bands) cepstra from number 0, of (frames, bins) power through (bins, bands)."""
    return fft.dct(np.log(power @ filters + floor), norm="ortho")
