"""The lag between sound and mouth, found from the two signals alone."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from avtts.lab.evaluation.summaries import correlation
from avtts.lab.evaluation.tracks import SOUND_RATE, LipTrack

LAGS = np.arange(-300, 301, 2) / 1000
"""Seconds by which the sound may follow the mouth."""
_BAND = (500, 3000)
"""Hz. The first two formants, whose level depends most on how far the mouth is open."""
_SMOOTHING_SECONDS = 0.04
_RANGE_DB = 40
_RIVAL = 0.75
"""Syllables repeat, so there are peaks a syllable away. One this high leaves the lag in doubt."""


def measure_lag(tracks: Sequence[LipTrack]) -> float:
    """Seconds by which the sound follows the mouth. NaN unless one peak stands out within `LAGS`.

    It is the centroid of the peak's upper half, which is steadier than the highest point.
    """
    curve = np.nan_to_num(lag_curve(tracks))
    excess = curve - curve.max() / 2
    hills, _ = ndimage.label(excess > 0)
    peak = hills == hills[curve.argmax()]
    if curve.max() <= 0 or peak[0] or peak[-1] or curve[~peak].max() > _RIVAL * curve.max():
        return math.nan
    return float(np.average(LAGS[peak], weights=excess[peak]))


def lag_curve(tracks: Sequence[LipTrack]) -> NDArray[np.float64]:
    """For each of `LAGS`, how the changes of opening and of loudness correlate during speech."""
    moves, rises = [], []
    for track in tracks:
        speech = track.from_speech() == 0
        during = speech[1:] & speech[:-1]
        samples = np.rint((track.times + LAGS[:, None]) * SOUND_RATE).astype(np.int64)
        moves.append(np.diff(track.opening)[during])
        rises.append(np.diff(_loudness(track.sound).take(samples, mode="clip"))[:, during])
    move = np.concatenate(moves)
    return np.array([correlation(move, rise) for rise in np.hstack(rises)])


def _loudness(sound: NDArray[np.float32]) -> NDArray[np.float64]:
    """Decibels at each sample, filtered without delay."""
    band = signal.butter(2, _BAND, "bandpass", fs=SOUND_RATE, output="sos")
    power = signal.sosfiltfilt(band, sound) ** 2
    power = ndimage.uniform_filter1d(power, round(_SMOOTHING_SECONDS * SOUND_RATE))
    return 10 * np.log10(np.abs(power) + power.max() / 10 ** (_RANGE_DB / 10) + 1e-12)
