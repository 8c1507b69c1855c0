"""The room tone: steady noise with the spectrum of a voice's pauses.

A loop of recorded pauses flutters, and its quietest pieces lie under the noise of the speech beside
them, which is heard as a gate.
"""

import numpy as np
from numpy.typing import NDArray

from avtts.store.index import NOISE_FLOOR
from avtts.store.media import Media

_LOOP_SECONDS, _WINDOW_SECONDS = 2, 0.064
_MOST_PAUSES = 300
_MARGIN = 10 ** (2 / 10)
"""On power. Noise that drops in a pause is noticed sooner than noise that rises."""
_RUMBLE = [35, 70]
"""Hz. Below this band nothing is kept, as in the speech."""


def room_tone(measured: NDArray, sample_rate: int) -> NDArray[np.float32]:
    """A seamless loop of noise with the `measured` spectrum, and no quieter than the floor."""
    hertz = np.fft.rfftfreq(_LOOP_SECONDS * sample_rate, 1 / sample_rate)
    power = np.interp(hertz, np.linspace(0, hertz[-1], len(measured)), measured * _MARGIN)
    power = np.maximum(power * np.interp(hertz, _RUMBLE, [0, 1]) ** 2, NOISE_FLOOR**2)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(power)))
    return np.fft.irfft(np.sqrt(power) * phases, norm="ortho").astype(np.float32)


def noise_spectrum(media: Media, starts: NDArray, ends: NDArray) -> NDArray[np.float64]:
    """The power at each frequency in the middles of pauses, unmoved by breaths and clicks."""
    window = np.hanning(2 * round(_WINDOW_SECONDS * media.sample_rate / 2))
    middles = ((starts + ends - len(window)) // 2)[ends - starts >= 2 * len(window)]
    if not len(middles):
        return np.zeros(2)
    chosen = middles[:: len(middles) // _MOST_PAUSES + 1].tolist()
    frames = (media.sound(at, at + len(window)) * window for at in chosen)
    power = [np.abs(np.fft.rfft(frame)) ** 2 / (window @ window) for frame in frames]
    return np.median(power, axis=0) / np.log(2)  # The power of noise is exponentially distributed.
