"""Pitch marks: one for each period of the voice, at the moment that the glottis closes.

F0 is the cheapest path through the peaks of the normalised cross-correlation, as in Talkin's
RAPT (1995), held near the speaker's range as WORLD's DIO finds it. The phase of the first harmonic
then counts the periods. The place within the period is where the energy of the linear prediction
residual gathers, so it does not depend on the recording's polarity.
"""

import numpy as np
import pyworld
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.media.decode_sound import resample
from avtts.media.formats import Samples

Floats = NDArray[np.float64]

SAMPLE_RATE = 8000
"""The sample rate of the analysis."""
STEP = 0.005
"""Seconds between estimates of F0, and between the marks of voiceless sound."""
HOP = round(STEP * SAMPLE_RATE)
LOWEST_F0 = 60.0
HIGHEST_F0 = 500.0
CANDIDATES = 5
VOICED_CORRELATION = 0.5
"""Loud sound is voiced if it is at least this like itself one period later."""
QUIET = -25.0
"""Decibels below the loud parts, from where on voicing needs ever more proof."""
VOICING_COST = 0.6
OCTAVE_COST = 2.5
"""The costs, in units of correlation, of a change of voicing and of a jump by an octave."""
LPC_ORDER = 10
CLOSURE_PERIODS = 12
"""The place of the closure within the period is averaged over about this many periods."""
SURROUNDINGS = 20
"""Steps before the first voiced one, and after the last, that bear on their marks."""


def pitch_marks(samples: Samples, sample_rate: int) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Marks in samples, ascending from 0, and whether each starts a true period."""
    sound = resample(samples, sample_rate, SAMPLE_RATE).astype(np.float64)
    runs = _voiced_runs(sound) if len(sound) > 8 * HOP else []
    places: list[NDArray] = []
    voiced: list[NDArray] = []
    step, position = STEP * sample_rate, 0

    def fill_to(stop: int) -> None:
        count = max(1, round((stop - position) / step))
        places.append(np.linspace(position, stop, count, endpoint=False))
        voiced.append(np.zeros(count, bool))

    for run in runs:
        run = np.round(run * sample_rate / SAMPLE_RATE)
        run = run[(run >= position + step / 2) & (run < len(samples))]
        if len(run) > 2:
            fill_to(run[0])
            places.append(run[:-1])
            voiced.append(np.ones(len(run) - 1, bool))
            position = run[-1]
    fill_to(len(samples))
    return np.concatenate(places).astype(np.int32), np.concatenate(voiced)


def _band(sound: Floats, low: float, high: float) -> Floats:
    """The sound between two frequencies, with no shift of phase."""
    size = 1 << (len(sound) + 8 * HOP).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE) + 1e-3
    gain = 1 / ((1 + (low / hertz) ** 6) * (1 + (hertz / high) ** 6))
    return np.fft.irfft(np.fft.rfft(sound, size) * gain)[: len(sound)]


def _candidates(sound: Floats) -> tuple[Floats, Floats, Floats]:
    """For each step: the F0 and height of the correlation's peaks, and the level in decibels."""
    sample_rate, hop = SAMPLE_RATE // 2, HOP // 2
    width, count = 4 * hop, len(sound) // HOP + 1
    lags = np.arange(int(sample_rate / HIGHEST_F0) - 1, int(sample_rate / LOWEST_F0) + 2)
    padded = np.pad(sound[::2], 2 * width).astype(np.float32)
    windows = sliding_window_view(padded, width)
    energy = np.einsum("ij,ij->i", windows, windows) + 1e-12
    correlation = np.empty((count, len(lags)))
    for column, lag in enumerate(lags):
        first = 2 * width - (width + lag) // 2
        early, late = (slice(s, s + count * hop, hop) for s in (first, first + lag))
        product = np.einsum("ij,ij->i", windows[early], windows[late])
        correlation[:, column] = product / np.sqrt(energy[early] * energy[late])

    before, at, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    is_peak = (at > before) & (at >= after)
    shift = (after - before) / np.where(is_peak, 2 * (2 * at - before - after), np.inf)
    heights = np.where(is_peak, at + shift * (after - before) / 4, -1.0)
    best = np.argsort(lags[1:-1] / lags[-1] * 0.1 - heights, axis=1)[:, :CANDIDATES]
    level = 10 * np.log10(energy[2 * width - width // 2 :: hop][:count])
    f0 = sample_rate / np.take_along_axis(lags[1:-1] + shift, best, 1)
    return f0, np.take_along_axis(heights, best, 1), level - np.percentile(level, 98)


def _track(sound: Floats) -> Floats:
    """F0 in Hz at each `HOP` samples, or 0 where the sound is voiceless."""
    rectified = np.maximum(sound, 0)  # This has a first harmonic even if the sound has lost it.
    rough, _ = pyworld.dio(
        rectified, SAMPLE_RATE, LOWEST_F0, HIGHEST_F0, frame_period=STEP * 1000, speed=4
    )
    f0, heights, level = _candidates(_band(sound, 80, 900))
    rough = np.resize(rough, len(f0))
    octaves = np.log2(f0)
    costs = 1 - heights + 0.05 * (np.log2(HIGHEST_F0) - octaves - 2)
    if (sure := (rough > 0) & (level > QUIET / 2)).any():
        costs += 0.4 * np.maximum(np.abs(octaves - np.log2(np.median(rough[sure]))) - 0.5, 0)
    costs += 0.02 * np.maximum(QUIET - level, 0)[:, None]
    costs = np.column_stack([costs, np.full(len(f0), 1 - VOICED_CORRELATION)])

    moves = np.full((len(f0) - 1, CANDIDATES + 1, CANDIDATES + 1), VOICING_COST)
    moves[:, -1, -1] = 0
    moves[:, :-1, :-1] = OCTAVE_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    totals = costs.copy()
    for step, move in enumerate(moves):
        move += totals[step]
        totals[step + 1] += move.min(axis=1)
    path = [int(totals[-1].argmin())]
    for origins in moves.argmin(axis=2)[::-1].tolist():
        path.append(origins[path[-1]])
    return np.pad(f0, ((0, 0), (0, 1)))[np.arange(len(f0)), path[::-1]]


def _voiced_runs(sound: Floats) -> list[Floats]:
    """The marks of each run of voiced sound, in fractional samples."""
    sound = _band(sound, 50, SAMPLE_RATE)
    f0 = _track(sound)
    if not f0.any():
        return []
    steps = np.flatnonzero(f0)
    first = max(steps[0] - SURROUNDINGS, 0) // 2 * 2  # A frame of `_residual` starts there.
    stop = steps[-1] + SURROUNDINGS
    return [first * HOP + run for run in _marks(sound[first * HOP : stop * HOP], f0[first:stop])]


def _marks(sound: Floats, f0: Floats) -> list[Floats]:
    time, steps = np.arange(len(sound)), np.flatnonzero(f0)
    is_voiced = np.pad(np.repeat(f0 > 0, HOP)[HOP // 2 :], (0, HOP))[: len(sound)]
    cycles = np.cumsum(np.interp(time, steps * HOP, f0[steps])) / SAMPLE_RATE
    energy = _residual(sound) ** 2
    pulses = is_voiced * (energy / (_smoothed(energy, cycles, 1) + 1e-20) - 1)

    # A telephone or a small microphone takes the first harmonic away. The pulses still have it.
    carrier = np.exp(-2j * np.pi * cycles)
    drift = min(
        (
            _turns(_smoothed(sound * carrier, cycles, 1)),
            _turns(_smoothed(pulses * carrier, cycles, 3)),
        ),
        key=lambda turns: np.abs(np.gradient(turns))[is_voiced].mean(),
    )
    pulses = pulses * np.exp(2j * np.pi * (cycles + drift))
    usual = pulses.sum() / is_voiced.sum()
    phase = cycles + drift - _turns(_smoothed(pulses, cycles, CLOSURE_PERIODS) + 2 * usual)

    runs = []
    edges = np.flatnonzero(np.diff(is_voiced, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        rising = np.maximum.accumulate(phase[start:stop])
        places = np.interp(np.arange(np.ceil(rising[0]), rising[-1]), rising, time[start:stop])
        runs += _regular(places, cycles)
    return runs


def _regular(places: Floats, cycles: Floats) -> list[Floats]:
    """Split a run wherever two marks are not about one period apart."""
    periods = np.diff(cycles[places.astype(int)])
    return np.split(places, np.flatnonzero(np.abs(periods - 1) > 0.25) + 1)


def _turns(values: NDArray) -> Floats:
    turns = np.angle(values) / (2 * np.pi)
    return turns - np.diff(turns, prepend=turns[0]).round().cumsum()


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
