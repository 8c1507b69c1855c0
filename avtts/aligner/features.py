"""What the acoustic model hears: cepstra of the sound without its steady noise, and their slopes.

The steps and their constants are those of CMU Sphinx's front end, with which the model was trained.
"""

import numpy as np
from numpy.typing import NDArray

from avtts.aligner.model import AcousticModel, Floats, widened
from avtts.analysis.levels import HOP, SAMPLE_RATE, power_spectra
from avtts.media.formats import Samples

PAD_FRAMES = 12
"""Quiet frames that are added at each end, so that speech may touch the ends of the sound."""
FRAME_LAG = 0.0078
"""Frames are stamped at the start of their 25.6 ms window: two meet this long after the stamp."""
LOUD_LEVEL = 3000.0
FLOOR_LEVEL = 3.0
"""The level of speech, and of the noise that hides digital silence, in 16-bit steps."""
NARROW_BAND = 0.001
"""The power above 4.6 kHz over that from 2 to 3.5 kHz, below which sound is a telephone's."""
NEAR_SOUND = 50
"""Frames. Silence that is further from any sound does not count towards the mean."""

WINDOW, FFT_SIZE, PRE_EMPHASIS = 410, 512, 0.97
SMOOTHING, PEAK_DECAY, MASKED_SHARE = 0.7, 0.85, 0.2
RISING, FALLING = 0.005, 0.5
"""The shares of a rise and of a fall that a lower envelope follows in one frame."""
MOST_GAIN, GAIN_REACH = 20.0, 4
"""Each band's gain is bounded, and then averaged with those of so many bands on each side."""


def features(samples: Samples, model: AcousticModel) -> Floats:
    """(streams, cepstra, frames) of 16 kHz sound: the cepstra, and their two differences."""
    sound = _prepared(samples)
    sound[1:] -= PRE_EMPHASIS * sound[:-1]
    bands = power_spectra(sound, np.hamming(WINDOW), HOP, FFT_SIZE) @ model.filters
    cepstra = np.log(_without_noise(bands)) @ model.cosines
    cepstra -= cepstra[_near_sound(cepstra[:, 0])].mean(axis=0)
    c = np.pad(cepstra, ((3, 3), (0, 0)), "edge").T
    slopes = c[:, 4:] - c[:, :-4]
    return np.array([c[:, 3:-3], slopes[:, 1:-1], slopes[:, 2:] - slopes[:, :-2]])


def frame_time(frame: int) -> float:
    """The second of the sound at which a frame of its features takes over from the one before."""
    return (frame - PAD_FRAMES) * HOP / SAMPLE_RATE + FRAME_LAG


def _prepared(samples: Samples) -> Samples:
    """The sound at one level, padded with its own quietest moment."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    power = frames.var(axis=1)
    quietest = np.convolve(power, np.ones(4), "valid").argmin()
    pad = np.resize(frames[quietest : quietest + 4], PAD_FRAMES * HOP)
    sound = np.concatenate([pad, samples, pad]) - samples.mean()
    spectrum = power_spectra(samples, np.hanning(HOP), HOP).sum(axis=0)
    if spectrum[46:].sum() < NARROW_BAND * spectrum[20:35].sum():
        # The model expects sound up to 6.8 kHz. Give it a mirror image of what there is below 4.
        sound[1:-1] += 0.4 * np.diff(sound, 2) * np.resize([1, -1], len(sound) - 2)
    sound *= LOUD_LEVEL / max(np.sqrt(np.percentile(power, 95)), np.sqrt(power.max()) / 10, 1e-6)
    sound += FLOOR_LEVEL * np.random.default_rng(0).standard_normal(len(sound), np.float32)
    return sound


def _near_sound(loudness: Floats) -> NDArray[np.intp]:
    """All frames but the inside of long silences, of which the model's training had none."""
    sounding = loudness >= (loudness.min() + loudness.max()) / 2
    return np.flatnonzero(widened(sounding, NEAR_SOUND))


def _without_noise(bands: Floats) -> Floats:
    """Suppress steady noise and echoes in (frames, bands) power, as in Kim and Stern's PNCC."""
    steps = (1 - SMOOTHING) * bands
    steps[0] = bands[0]
    power = _with_tails(steps, SMOOTHING, np.add)
    start = bands[0] / MOST_GAIN
    signal = np.maximum(power - _lower_envelope(power, start), 1)
    peak = _with_tails(signal, PEAK_DECAY, np.maximum)
    unmasked = np.where(signal < PEAK_DECAY * peak, MASKED_SHARE * peak, signal)
    gain = np.maximum(unmasked, _lower_envelope(signal, start)) / power
    places = np.arange(bands.shape[1])
    near = abs(places - places[:, None]) <= GAIN_REACH
    return bands * (gain.clip(1 / MOST_GAIN, MOST_GAIN) @ (near / near.sum(0, dtype=np.float32)))


def _with_tails(values: Floats, decay: float, combine: np.ufunc) -> Floats:
    """Each frame combined with the last 127, which count for less by `decay` with every frame."""
    values = values.copy()
    for lag in (1, 2, 4, 8, 16, 32, 64):
        combine(values[lag:], decay**lag * values[:-lag], out=values[lag:])
    return values


def _lower_envelope(values: Floats, level: Floats) -> Floats:
    rates = np.array([[RISING], [FALLING]], np.float32)
    kept, envelope = np.tile(1 - rates, len(level)), []
    for taken in rates * values[:, None]:
        both = kept * level + taken
        envelope.append(level := np.minimum(both[0], both[1]))
    return np.array(envelope)
