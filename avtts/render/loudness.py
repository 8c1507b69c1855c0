"""Loudness: each passage is brought to one level by ITU-R BS.1770, under a true-peak limiter.

A gain that moves quickly is heard as roughness, so the limiter takes a syllable's time to act.
"""

from functools import cache
from math import log10

import numpy as np
from numpy.typing import NDArray

from avtts.media.formats import Samples
from avtts.render.blocks import glide, in_blocks

RECORDED_LUFS = -24.5
"""About what a build levels every recording to."""
CEILING = 10 ** (-1.8 / 20)
"""For true peaks. It leaves room under -1 dB for what a lossy codec adds."""
_WIDEST_EVENING = 6.0
"""Decibels by which one passage's gain may differ from the usual, so that a whisper stays one."""
_MOST_MAKE_UP = 6.0
"""Decibels that may be added for what the limiter takes."""
_BLOCK_SECONDS, _GATE_BLOCKS = 0.016, 25
_LIMITER = np.hanning(9)[1:-1] / np.hanning(9).sum()
"""Over blocks: how the gain falls before a peak and recovers after it."""
_AROUND, _BETWEEN_SAMPLES = np.arange(-14, 15), 1.5
"""A true peak is found by a sinc over these samples, where it could matter: within this factor."""
_CODEC_ERROR = 0.35
"""A lossy codec does not keep the wave of a hiss, whose peaks may grow by this share."""


def at_level(
    samples: Samples, sample_rate: int, loudness: float | None, times: NDArray, decibels: NDArray
) -> Samples:
    """`samples` at `loudness` LUFS, or as they are, and then `decibels` louder between `times`."""
    if loudness is None and not decibels.any():
        return samples
    size = round(_BLOCK_SECONDS * sample_rate)
    blocks = in_blocks(samples, size)
    if loudness is not None:  # Little can be louder under the limiter, so the rest gives way.
        decibels = decibels - max(decibels.max() - max(decibels.min(), 0), 0) / 2
    asked = _asked_gains(times / size, decibels, len(blocks))
    if loudness is None:
        gain, peaks = 1.0, _true_peaks(blocks, CEILING / max(asked.max(), 1))
    else:
        gain, peaks = _gain_for(blocks, sample_rate, loudness, max(asked.max(), 1))
    blocks *= glide(gain * asked * _limited(peaks, gain * _spread(asked).clip(1)), size)
    return blocks.ravel()[: len(samples)]


def _asked_gains(times: NDArray, decibels: NDArray, count: int) -> NDArray[np.float64]:
    """(blocks + 1,) factors at the edges of blocks. A change is made within the louder side."""
    if not decibels.any():
        return np.ones(count + 1)
    steps = times.searchsorted(np.arange(count + 1), "right").clip(1, len(decibels)) - 1
    return _eased(10 ** (decibels[steps] / 20))


def _gain_for(
    blocks: NDArray, sample_rate: int, loudness: float, headroom: float
) -> tuple[float, NDArray]:
    """The factor that gives `loudness` after limiting, and the blocks' true peaks."""
    spectra = np.fft.rfft(blocks, norm="ortho").view(np.float32)
    power = np.vecdot(np.square(spectra, out=spectra), _k_weights(sample_rate, blocks.shape[1]))
    usual, recorded = loudness - RECORDED_LUFS, _lufs(power)
    plain = min(max(loudness - recorded, usual - _WIDEST_EVENING), usual + _WIDEST_EVENING)
    peaks = _true_peaks(blocks, CEILING / headroom / 10 ** ((plain + _MOST_MAKE_UP) / 20))
    wanted, decibels = recorded + plain, plain
    for _ in range(4):
        limiter = _limited(peaks, 10 ** (decibels / 20))
        lacking = wanted - decibels - _lufs(power * limiter[:-1] * limiter[1:])
        decibels = min(decibels + 1.5 * lacking, plain + _MOST_MAKE_UP)
        if lacking < 0.1:
            break
    return float(10 ** (decibels / 20)), peaks


@cache
def _k_weights(sample_rate: int, size: int) -> NDArray[np.float32]:
    """What takes the squared real and imaginary parts of a block's spectrum to K-weighted power."""
    z = np.exp(2j * np.pi * np.fft.rfftfreq(size, 1 / sample_rate) / 48_000)
    shelf = np.polyval([1.53512486, -2.69169619, 1.19839281], z) / np.polyval(
        [1, -1.69065929, 0.73248077], z
    )
    high_pass = np.polyval([1, -2, 1], z) / np.polyval([1, -1.99004745, 0.99007225], z)
    return (2 / size * np.abs(shelf * high_pass) ** 2).repeat(2).astype(np.float32)


def _lufs(power: NDArray) -> float:
    """The gated loudness of blocks of this K-weighted power, with silence around them."""
    windows = np.convolve(power, np.full(_GATE_BLOCKS, 1 / _GATE_BLOCKS)) + 1e-12
    gated = windows[windows >= windows.sum() / len(windows) / 10]
    return 10 * log10(gated.sum() / len(gated)) - 0.691


def _true_peaks(blocks: NDArray, least: float) -> NDArray[np.float32]:
    """(blocks,) the highest of the wave, at four times the rate where it may pass `least`."""
    samples, size = blocks.ravel(), blocks.shape[1]
    heights = np.abs(blocks)
    peaks = heights.max(axis=1)
    high = np.flatnonzero(heights > np.maximum(peaks * 0.7, least / _BETWEEN_SAMPLES)[:, None])
    before, here, after = samples.take(high + np.arange(-1, 2)[:, None], mode="clip")
    turns = (here - before) * (here - after) >= 0  # No peak lies on a slope.
    high, treble = high[turns], np.abs(2 * here - before - after)[turns] / 4
    around = samples.take(high[:, None] + _AROUND, mode="clip")
    between = np.abs(np.einsum("kj,ij->ki", _sincs(), around)).max(axis=0, initial=0)
    np.maximum.at(peaks, high // size, between + _CODEC_ERROR * treble)
    return peaks


@cache
def _sincs() -> NDArray[np.float32]:
    """(6, taps) what gives the wave at each quarter of a sample before and after one."""
    offsets = _AROUND - np.array([[-3], [-2], [-1], [1], [2], [3]]) / 4
    return (np.sinc(offsets) * np.cos(np.pi * offsets / (len(_AROUND) + 1)) ** 2).astype("f4")


def _limited(peaks: NDArray, gains: NDArray | float) -> NDArray[np.float64]:
    """(blocks + 1,) factors at the edges of blocks, which hold `peaks` times `gains` down."""
    return _eased(1 / _spread(_held(np.maximum(peaks * gains / CEILING, 1), 1)))


def _spread(values: NDArray) -> NDArray:
    """The greater of each two neighbours."""
    return np.maximum(values[:-1], values[1:])


def _eased(gains: NDArray) -> NDArray[np.float64]:
    """A smooth curve that is nowhere above `gains`."""
    floor = _held(gains, len(_LIMITER) - 1)
    for _ in range(len(_LIMITER) - 1):
        floor = np.minimum(floor[:-1], floor[1:])
    return np.convolve(floor, _LIMITER, "valid")


def _held(values: NDArray, count: int) -> NDArray:
    """`values`, with the first and the last `count` more times."""
    return values.take(np.arange(-count, len(values) + count), mode="clip")
