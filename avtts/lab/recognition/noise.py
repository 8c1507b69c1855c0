"""White noise at a given level, and the estimate of that level from the noisy sound."""

import math
import zlib
from dataclasses import replace

import numpy as np
from scipy import fft, special

from avtts.lab.recognition.records import Token

SNRS = (math.inf, 15.0, 10.0, 5.0, 0.0, -5.0, -10.0, -15.0)
"""dB, of a word's own samples over the noise."""
SURROUNDINGS = 0.3
"""Seconds on each side of a word that a recogniser may hear and see."""
LOWEST_ESTIMATE, HIGHEST_ESTIMATE = -20.0, 40.0

_BLOCK, _BANDS, _BINS = 256, 7, 16  # Bands of 1 kHz, short of the top that codecs cut off.
_QUIET = 0.25
_QUIET_IN_NOISE = special.gammaincinv(_BINS, _QUIET) / _BINS
"""That quantile of a band's power in white noise, as a share of its mean."""


def in_noise(token: Token, snr: float) -> Token:
    """The word and its surroundings in noise. A clip's name decides which noise it gets."""
    first, last = token.sample_at(np.array([token.start - SURROUNDINGS, token.end + SURROUNDINGS]))
    sound = token.sound[first:last]
    if snr < math.inf:
        random = np.random.default_rng(zlib.crc32(ascii((token.clip, token.word, snr)).encode()))
        level = math.sqrt(token.power * 10 ** (-snr / 10))
        sound = sound + level * random.standard_normal(len(sound), np.float32)
    return replace(token, sound=sound, first_sample=token.first_sample + int(first))


def estimated_snr(token: Token) -> float:
    """In dB. The noise is the level of the middle band in its quietest moments."""
    blocks = token.sound[: len(token.sound) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    bins = np.abs(fft.rfft(blocks)[:, 1 : 1 + _BANDS * _BINS]) ** 2 / _BLOCK
    bands = np.sort(bins.reshape(len(blocks), _BANDS, _BINS).mean(axis=2), axis=0)
    noise = np.sort(bands[int(_QUIET * len(bands))])[_BANDS // 2] / _QUIET_IN_NOISE
    ratio = token.power / max(float(noise), 1e-20) - 1
    return min(10 * math.log10(max(ratio, 10 ** (LOWEST_ESTIMATE / 10))), HIGHEST_ESTIMATE)
