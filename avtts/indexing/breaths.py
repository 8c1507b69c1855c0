"""Finding the speaker's breaths, in the pauses before speech."""

import numpy as np
from numpy.typing import NDArray

from avtts.store.media import Media

BREATH_SECONDS = 0.36
_SHORTEST_SECONDS, _FRAME_SECONDS = 0.16, 0.02
_SOUGHT_SECONDS, _CLEAR_SECONDS = 0.8, 0.04
"""A breath is sought so long before speech, but not in the last moment, where speech may begin."""
_LONGEST_PAUSES, _MOST, _FEWEST = 300, 8, 3
"""With fewer than the fewest, what was found is more likely some other noise."""
_OVER_FLOOR, _LEVELS = 8.0, (-66.0, -40.0)
"""In decibels: over the quietest frame, and under full scale. Speech is at -23."""
_CREST, _CENTROID = 5.0, (900.0, 4000.0)
"""A breath has no click, and is neither a rumble nor a hiss: peak over RMS, and Hz."""


def find_breaths(media: Media, starts: NDArray, ends: NDArray) -> NDArray[np.float32]:
    """(breaths, samples) from the pauses between these places, each faded and padded before."""
    sample_rate, found = media.sample_rate, []
    for pause in np.argsort(starts - ends, kind="stable")[:_LONGEST_PAUSES]:
        stop = ends[pause] - round(_CLEAR_SECONDS * sample_rate)
        start = max(starts[pause], stop - round(_SOUGHT_SECONDS * sample_rate))
        noise = _longest_noise(media.sound(start, stop), sample_rate)
        if _is_breath(noise, sample_rate):
            found.append(noise)
    length = round(BREATH_SECONDS * sample_rate)
    usual = sorted(found, key=np.std)[len(found) // 4 :][:_MOST] if len(found) >= _FEWEST else []
    faded = (each[-length:] * np.hanning(len(each[-length:])) ** 0.5 for each in usual)
    padded = [np.pad(each, (length - len(each), 0)) for each in faded]
    return np.array(padded, np.float32).reshape(-1, length)


def _longest_noise(pause: NDArray[np.float32], sample_rate: int) -> NDArray[np.float32]:
    """The longest stretch that stands out from the pause, with quiet on both sides of it."""
    size = round(_FRAME_SECONDS * sample_rate)
    frames = pause[: len(pause) // size * size].reshape(-1, size)
    levels = 10 * np.log10(np.square(np.diff(frames)).mean(axis=1) + 1e-12)
    quiet = np.flatnonzero(levels < levels.min(initial=0) + _OVER_FLOOR)
    if len(quiet) < 2:
        return pause[:0]
    widest = np.diff(quiet).argmax()
    return frames[quiet[widest] + 1 : quiet[widest + 1]].ravel()


def _is_breath(noise: NDArray[np.float32], sample_rate: int) -> bool:
    if len(noise) < _SHORTEST_SECONDS * sample_rate:
        return False
    spectrum = np.abs(np.fft.rfft(noise)) ** 2
    centroid = np.average(np.fft.rfftfreq(len(noise), 1 / sample_rate), weights=spectrum)
    return bool(
        _LEVELS[0] < 20 * np.log10(noise.std()) < _LEVELS[1]
        and np.abs(noise).max() < _CREST * noise.std()
        and _CENTROID[0] < centroid < _CENTROID[1]
    )
