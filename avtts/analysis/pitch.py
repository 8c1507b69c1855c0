"""Pitch marks: one for each period of the voice, at the moment that the glottis closes.

The phase of the first harmonic counts the periods. The place within the period is the one where
the energy of the linear prediction residual gathers, so it does not depend on polarity.
"""

import numpy as np
import pyworld
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.media.decode_sound import resample

Floats = NDArray[np.float64]

RATE = 8000
"""The sample rate of the analysis."""
STEP = 0.005
"""Seconds between estimates of F0, and between the marks of voiceless sound."""
HOP = round(STEP * RATE)
LOWEST_F0 = 60.0
HIGHEST_F0 = 500.0
LPC_ORDER = 10
CLOSURE_PERIODS = 8
"""The place of the closure within the period is averaged over about this many periods."""


def pitch_marks(
    samples: NDArray[np.float32], rate: int
) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Marks in samples, ascending from 0, and whether each starts a true period."""
    sound = resample(samples, rate, RATE).astype(np.float64)
    runs = _voiced_runs(sound) if len(sound) > 8 * HOP else []
    marks: list[NDArray] = []
    voiced: list[NDArray] = []
    step, position = STEP * rate, 0
    for run in [*(np.round(run * rate / RATE) for run in runs), None]:
        if run is not None:
            run = run[(run >= position + step / 2) & (run < len(samples))]
            if len(run) < 3:
                continue
        stop = len(samples) if run is None else run[0]
        count = max(1, round((stop - position) / step))
        marks.append(np.linspace(position, stop, count, endpoint=False))
        voiced.append(np.zeros(count, bool))
        if run is not None:
            marks.append(run[:-1])
            voiced.append(np.ones(len(run) - 1, bool))
            position = run[-1]
    return np.concatenate(marks).astype(np.int32), np.concatenate(voiced)


def _track(sound: Floats) -> Floats:
    """F0 in Hz at each `HOP` samples, or 0 where the sound is voiceless."""
    return pyworld.dio(
        sound, RATE, LOWEST_F0, HIGHEST_F0, frame_period=STEP * 1000, speed=2, allowed_range=0.15
    )[0]


def _voiced_runs(sound: Floats) -> list[Floats]:
    """The marks of each run of voiced sound, in fractional samples."""
    f0 = _track(sound)
    frames = np.flatnonzero(f0)
    if not len(frames):
        return []
    time = np.arange(len(sound))
    cycles = np.cumsum(np.interp(time, frames * HOP, f0[frames])) / RATE
    harmonic = _smoothed(sound * np.exp(-2j * np.pi * cycles), cycles, 1)
    phase = cycles + np.unwrap(np.angle(harmonic)) / (2 * np.pi)

    is_voiced = np.repeat(f0 > 0, HOP)[HOP // 2 :]
    is_voiced = np.pad(is_voiced, (0, HOP))[: len(sound)]
    energy = _residual(sound) ** 2
    pulses = (
        is_voiced * energy / (_smoothed(energy, cycles, 1) + 1e-20) * np.exp(2j * np.pi * phase)
    )
    closure = _smoothed(pulses, cycles, CLOSURE_PERIODS) + 2 * pulses.sum() / is_voiced.sum()
    phase -= np.unwrap(np.angle(closure)) / (2 * np.pi)

    runs = []
    for start, stop in np.flatnonzero(np.diff(is_voiced, prepend=False, append=False)).reshape(
        -1, 2
    ):
        rising = np.maximum.accumulate(phase[start:stop])
        runs.append(np.interp(np.arange(np.ceil(rising[0]), rising[-1]), rising, time[start:stop]))
    return runs


def _smoothed(values: NDArray, cycles: Floats, periods: float) -> NDArray:
    """The mean under a triangle that reaches a whole number of periods to each side."""
    time = np.arange(len(values))
    early, late = (np.interp(cycles + side * periods / 2, cycles, time) for side in (-1, 1))
    for _ in range(2):
        total = np.cumsum(values) - values / 2
        values = (np.interp(late, time, total) - np.interp(early, time, total)) / (late - early)
    return values


def _residual(sound: Floats) -> Floats:
    """What linear prediction leaves of the sound: sharp pulses where the glottis closes."""
    hop, width = 2 * HOP, 6 * HOP
    count = -(-len(sound) // hop)
    emphasised = np.pad(np.diff(sound, prepend=0), ((width - hop) // 2, width))
    frames = sliding_window_view(emphasised, width)[::hop][:count] * np.hanning(width)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 256)) ** 2)[:, : LPC_ORDER + 1]
    correlation[:, 0] = correlation[:, 0] * 1.0001 + 1e-12
    lags = np.abs(np.subtract.outer(np.arange(LPC_ORDER), np.arange(LPC_ORDER)))
    predictor = np.linalg.solve(correlation[:, lags], correlation[:, 1:, None])
    past = sliding_window_view(np.pad(sound, (LPC_ORDER, hop)), LPC_ORDER)[: count * hop, ::-1]
    return sound - (past.reshape(count, hop, LPC_ORDER) @ predictor).ravel()[: len(sound)]
