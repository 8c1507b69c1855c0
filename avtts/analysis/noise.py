"""Find and reduce steady noise, such as a fan's, and the hum of the mains."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage, special

from avtts.media.formats import Samples
from avtts.store.records import Alignment
from avtts_frontend.phones import SILENCE

CLEAN = {90: 27.0, 210: 35.0}
"""Decibels by which clean speech exceeds its noise above each frequency. Rumble is hardly heard."""
PLAIN_EXCESS = 7.0
"""Decibels beyond that, either way, at which one utterance decides for itself."""
NEIGHBOURS = 5
"""Utterances on each side that decide with it otherwise."""
MEASURING_WINDOW, DECAY = 0.032, 0.05
"""Seconds of a frame, and of a pause that still hold some of the speech beside it."""

WINDOW, OVERLAP = 0.024, 4
"""Seconds of the filter's frames, and how many of them cover each sample."""
QUIET_MARGIN, QUIET_FRAMES = 0.15, 9
"""Frames hold only noise if their mean log power, smoothed over so many, is this near the least."""
HIGHEST = 7000
"""Hz. Codecs leave holes above this, which say nothing of which frames are quiet."""
MEMORY, LEAST_PRIOR = 0.96, 10 ** (-25 / 10)
"""The last frame's share in a frame's prior signal-to-noise ratio, and the least such ratio."""
LEAST_GAIN = 10 ** (-18 / 20)
"""Some noise is left, since it masks what the filter does to the speech."""

HUM_BLOCK, HUM_BLOCKS = 0.1, 9
"""Seconds that hold whole cycles of both 50 and 60 Hz, and how many such steady a measurement."""
HUM_BINS = np.unique(np.outer([5, 6], np.arange(1, 7)))
HUM_COHERENCE, FAINTEST_HUM = 0.75, 10 ** (-35 / 10)
"""Hum has this share of its bin's power at a steady phase, and this share of the speech's."""


def excess_noise(samples: Samples, sample_rate: int, alignment: Alignment) -> float:
    """Decibels by which an utterance's pauses are too loud to be clean. NaN if it has none."""
    size = round(MEASURING_WINDOW * sample_rate)
    frames = sliding_window_view(samples, size)[:: size // 2] * np.hanning(size).astype(np.float32)
    power, hertz = abs(fft.rfft(frames)) ** 2, fft.rfftfreq(size, 1 / sample_rate)
    times = (1 + np.arange(len(frames))) * MEASURING_WINDOW / 2
    spoken = (np.array(alignment.phones) != SILENCE)[alignment.bounds[1:-1].searchsorted(times)]
    paused = ~ndimage.binary_dilation(spoken, iterations=round(2 * DECAY / MEASURING_WINDOW))
    if paused.sum() < 3 or not spoken.any():
        return np.nan
    speech = power[spoken][:, hertz > min(CLEAN)].sum(axis=1).mean()
    excess = max(
        decibels + 10 * np.log10(np.median(power[paused][:, hertz > lowest].sum(1)) / speech + 1e-9)
        for lowest, decibels in CLEAN.items()
    )
    return float(max(excess, 1.0) if any(_hums(samples, sample_rate)) else excess)


def are_noisy(excesses: Sequence[float]) -> list[bool]:
    """For utterances in order of recording. A breath or a click in one is no steady noise."""
    own = np.array(excesses, float)
    votes = np.sign(np.nan_to_num(own))
    around = ndimage.convolve1d(votes, np.ones(2 * NEIGHBOURS + 1), mode="constant")
    # Where the clips of two rooms are mixed, a plainly noisy one has others like it nearby.
    alike = ndimage.convolve1d(
        1.0 * (own > PLAIN_EXCESS), np.ones(2 * NEIGHBOURS + 1), mode="constant"
    )
    return ((around > 0) & ~(own < -PLAIN_EXCESS) | (own > PLAIN_EXCESS) & (alike > 2)).tolist()


def reduce_noise(samples: Samples, sample_rate: int) -> Samples:
    """An utterance without its hum, and with less of its noise."""
    cycles = np.arange(len(samples)) / round(HUM_BLOCK * sample_rate)
    for number, amplitudes in _hums(samples, sample_rate):
        amplitude = np.interp(cycles - 0.5, np.arange(len(amplitudes)), amplitudes)
        samples = samples - (amplitude * np.exp(2j * np.pi * number * cycles)).real
    return _filtered(samples.astype(np.float32), sample_rate)


def _hums(samples: Samples, sample_rate: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each harmonic of the mains that is there: its cycles and complex amplitude in each block.

    Speech has no steady phase, so a running median passes it by.
    """
    size, least = round(HUM_BLOCK * sample_rate), 2 * FAINTEST_HUM * samples.var()
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    if len(blocks) < HUM_BLOCKS:
        return
    for number, bins in zip(HUM_BINS, fft.rfft(blocks).T[HUM_BINS] * 2 / size, strict=True):
        real, imag = (ndimage.median_filter(part, HUM_BLOCKS) for part in (bins.real, bins.imag))
        if np.median(real**2 + imag**2) > max(HUM_COHERENCE * np.median(abs(bins) ** 2), least):
            yield number, real + 1j * imag


def _noise_spectrum(power: np.ndarray) -> np.ndarray:
    """The mean of the quietest frames. Digital silence, which editors add, does not count."""
    bins, total = round(HIGHEST * WINDOW), power.sum(axis=1)
    level = ndimage.uniform_filter1d(np.log(power[:, :bins] + 1e-20).mean(axis=1), QUIET_FRAMES)
    sounding = ndimage.minimum_filter1d(total, 2 * QUIET_FRAMES) >= 1e-6 * total.mean()
    if not sounding.any():
        return np.full(power.shape[1], 1e-12)
    quiet = sounding & (level <= np.quantile(level[sounding], 0.03) + QUIET_MARGIN)
    return ndimage.uniform_filter1d(power[quiet].mean(axis=0), 3) + 1e-12


def _filtered(samples: Samples, sample_rate: int) -> Samples:
    """Wiener's filter, given a first estimate of the speech (Plapous, Marro and Scalart 2006).

    That estimate is made forwards and backwards in time, so that it blurs no onset.
    """
    hop = round(WINDOW * sample_rate / OVERLAP)
    size = OVERLAP * hop
    window = np.sin(np.pi * np.arange(size) / size).astype(np.float32)
    padded = np.pad(samples, (size, 2 * size), "reflect")
    spectra = fft.rfft(sliding_window_view(padded, size)[::hop] * window)
    power = abs(spectra) ** 2
    ratios = power / _noise_spectrum(power)
    speech = ratios * _log_mmse_gains(ratios) * _log_mmse_gains(ratios[::-1])[::-1]
    frames = fft.irfft(spectra * np.maximum(speech / (1 + speech), LEAST_GAIN), size) * window
    hops = np.zeros((len(frames) + OVERLAP, hop), np.float32)
    for part, pieces in enumerate(np.split(frames, OVERLAP, axis=1)):
        hops[part : part + len(frames)] += pieces
    return hops.ravel()[size : size + len(samples)] * np.float32(2 / OVERLAP)


def _log_mmse_gains(ratios: np.ndarray) -> np.ndarray:
    """Ephraim and Malah's (1985) gains, for (frames, bins) of power over the noise's."""
    gains, speech = np.empty_like(ratios), np.zeros(ratios.shape[1])
    for frame, ratio in enumerate(ratios):
        prior = MEMORY * speech + (1 - MEMORY) * np.maximum(ratio - 1, 0) + LEAST_PRIOR
        wiener = prior / (1 + prior)
        gains[frame] = np.minimum(wiener * np.exp(special.exp1(wiener * ratio + 1e-6) / 2), 1)
        speech = gains[frame] ** 2 * ratio
    return gains
