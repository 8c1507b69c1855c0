"""Mel, gammatone and linear-prediction cepstra, for many frames at once."""

from functools import cache
from typing import Literal

import numpy as np
from scipy import fft

from avtts.analysis import spectrum
from avtts.lab.recognition.records import RATE, Token
from avtts.mel import HIGHEST, LOWEST

Cepstrum = Literal["mfcc", "gfcc"]

FFT_SIZE = 512
BANDS = 26
PRE_EMPHASIS = 0.97
FLOOR = 1e-9
"""Power in a bin below which sound counts as silence."""
_FREQUENCIES = fft.rfftfreq(FFT_SIZE, 1 / RATE)


def frames_at(token: Token, times: np.ndarray, length: int) -> np.ndarray:
    """(times, length) pre-emphasised samples. Past an end of the sound its last frame repeats."""
    sound = token.sound[1:] - np.float32(PRE_EMPHASIS) * token.sound[:-1]
    firsts = np.clip(token.sample_at(times) - length // 2, 0, len(sound) - length)
    return np.lib.stride_tricks.sliding_window_view(sound, length)[firsts]


def power_spectra(frames: np.ndarray) -> np.ndarray:
    """(frames, bins), under a Hamming window."""
    window = np.hamming(frames.shape[1]).astype(np.float32)
    return np.abs(fft.rfft(frames * window, FFT_SIZE)) ** 2 / (window @ window) + FLOOR


def band_cepstra(power: np.ndarray, kind: Cepstrum) -> np.ndarray:
    """(frames, BANDS) MFCC or GFCC, from number 0."""
    return spectrum.cepstra(power, _filters(kind))


def lpc_cepstra(power: np.ndarray, order: int) -> np.ndarray:
    """(frames, order) cepstra of the all-pole model, by Levinson's recursion, from number 1."""
    lags = fft.irfft(power)[:, : order + 1].T.astype(float)
    error, predictors = lags[0] * (1 + 1e-5), np.zeros_like(lags[1:])
    for n in range(order):
        reflection = (lags[n + 1] - (predictors[:n] * lags[n:0:-1]).sum(axis=0)) / error
        predictors[:n] -= reflection * predictors[:n][::-1]
        predictors[n] = reflection
        error = error * (1 - reflection**2)
    cepstra = predictors.copy()
    for n in range(1, order):
        cepstra[n] += np.arange(1, n + 1) / (n + 1) @ (cepstra[:n] * predictors[:n][::-1])
    return cepstra.T


@cache
def _filters(kind: Cepstrum) -> np.ndarray:
    """(bins, BANDS): triangles on the mel scale, or fourth-order gammatones on the ERB scale."""
    corner = 700.0 if kind == "mfcc" else 228.8  # Both scales are log(1 + f / corner).
    edges = np.geomspace(corner + LOWEST, corner + HIGHEST, BANDS + 2) - corner
    if kind == "mfcc":
        peaks = [np.interp(_FREQUENCIES, edges[n : n + 3], [0, 1, 0]) for n in range(BANDS)]
        return np.array(peaks, np.float32).T
    widths = 1.019 * 24.7 * (1 + edges[1:-1] / corner)
    return ((1 + ((_FREQUENCIES[:, None] - edges[1:-1]) / widths) ** 2) ** -4).astype(np.float32)
