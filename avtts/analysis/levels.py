"""What the level of 16 kHz sound tells: silence, clipping, and where the pauses are."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from avtts.media.formats import Samples

SAMPLE_RATE = 16000
HOP = 160
"""Samples from one frame to the next."""
FRAMES_PER_SECOND = SAMPLE_RATE // HOP
SPEECH_BINS = slice(2, 40)
"""Of a frame's spectrum: 200 to 4000 Hz, which leaves out hum and hiss."""
SILENT_LEVEL = -75.0
MIN_CONTRAST = 8.0
"""Decibels by which speech stands out from the rest of its sound, at the very least."""
VOICE_RANGE = 12.0
"""Decibels below the loud vowels that are still louder than a breath."""
SLIGHT_SOUND = 0.3
"""Seconds. A shorter sound that is not in the text is a click or a breath."""
CLEAR_CONTRAST = 19.0
"""With less, noise hides the weaker phones, and a right text may fit no better than a wrong one."""
FLAT_TOP = 0.86
"""The 88th percentile of loud samples over the 97th: 0.65 in speech, and near 1 if clipped."""
SHORTEST_CHUNK, LONGEST_CHUNK = 10 * SAMPLE_RATE, 25 * SAMPLE_RATE

SILENT = "it is silent, or no speech stands out in it"


def power_spectra(samples: Samples, window: NDArray, hop: int, size: int = 0) -> Samples:
    """(frames, bins) of the whole frames that start at each `hop`, padded to `size` if given."""
    width, size = len(window), size or len(window)
    frames = np.zeros((max((len(samples) - width) // hop + 1, 0), size), np.float32)
    if len(frames):
        taken = sliding_window_view(samples, width)[::hop]
        np.multiply(taken, (window * size**0.5).astype(np.float32), out=frames[:, :width])
    # If NumPy pads them, or leaves them unscaled, the transform takes up to four times as long.
    return np.abs(np.fft.rfft(frames, norm="ortho")) ** 2


def levels(samples: Samples) -> NDArray[np.float32]:
    """The level of each 10 ms in the band of speech, in decibels below full scale."""
    power = power_spectra(samples, np.hanning(HOP), HOP)[:, SPEECH_BINS].sum(axis=1)
    return 10 * np.log10(power * 16 / 3 / HOP**2 + 1e-12)


def pause_depth(level: NDArray[np.float32], seconds: float) -> NDArray[np.float64]:
    """The mean level of the `seconds` around each frame. The lowest is the best place to cut."""
    half = round(seconds * FRAMES_PER_SECOND / 2)
    return np.convolve(np.pad(level, half, "edge"), np.ones(2 * half + 1) / (2 * half + 1), "valid")


def is_silent(samples: Samples) -> bool:
    """Whether there is nothing to hear but, at most, a steady noise."""
    if len(samples) < SAMPLE_RATE // 10:
        return True
    level = pause_depth(levels(samples), 0.04)
    return bool(level.max() < max(SILENT_LEVEL, level.min() + MIN_CONTRAST))


def is_slight(level: NDArray[np.floating]) -> bool:
    """Whether some levels are loud no longer than a click or a cough is, or the briefest word."""
    return bool((level > level.max() - VOICE_RANGE).sum() < SLIGHT_SOUND * FRAMES_PER_SECOND)


def is_noisy(samples: Samples, contrast: float = CLEAR_CONTRAST) -> bool:
    """Whether even the quietest moment is so loud that the words may not be made out."""
    level = pause_depth(levels(samples), 0.1)
    return bool(level.max() - np.percentile(level, 2) < contrast)


def is_clipped(samples: Samples) -> bool:
    """Whether the peaks were cut off, even if the sound was turned down or encoded since."""
    frames = np.abs(samples[: len(samples) // HOP * HOP]).reshape(-1, HOP)
    loudness = frames.mean(axis=1)
    high, highest = np.percentile(frames[loudness >= 0.15 * loudness.max()], [88, 97])
    return bool(high > FLAT_TOP * highest)


def chunks(blocks: Iterable[Samples], start: float = 0.0) -> Iterator[tuple[float, Samples]]:
    """A sound that starts at `start` seconds, in parts that end in pauses, each with its start."""
    held, position = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= LONGEST_CHUNK:
            depth = pause_depth(levels(held[SHORTEST_CHUNK:LONGEST_CHUNK]), 0.5)
            cut = SHORTEST_CHUNK + HOP * int(depth.argmin())
            yield start + position / SAMPLE_RATE, held[:cut]
            held, position = held[cut:], position + cut
    yield start + position / SAMPLE_RATE, held
