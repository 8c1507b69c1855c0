"""Phase-scrambled noise: the spectrum of the stimuli, with random phases.

One noise is made from all the syllables together, so that it tells nothing about any of them.
Levels are decibels of noise over signal.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from avtts.analysis.tracking import OUTER_LIP, eye_distance
from avtts.lab.stimuli.clips import RATE, Clip, faded, rms
from avtts.media.formats import Samples

ONSET_SECONDS = 0.04
"""Of each consonant, for the noise's spectrum."""
LOWEST_HERTZ = 60
FADE_SECONDS = 0.1
GREY, BLACK, WHITE = 126, 16, 235
CONTRAST = 34.0
"""The RMS luma of signal and noise together, about `GREY`. More would be clipped."""
MOUTH_MARGIN = 0.2
"""Eye distances around the lips that belong to the mouth region."""

_WINDOW = 512


def scrambled(
    magnitudes: np.ndarray, shape: Sequence[int], random: np.random.Generator
) -> np.ndarray:
    """An array of `shape` whose real Fourier transform has these magnitudes."""
    phases = random.random(magnitudes.shape, np.float32) * np.float32(2 * np.pi)
    spectrum = np.empty(magnitudes.shape, np.complex64)
    spectrum.real, spectrum.imag = magnitudes * np.cos(phases), magnitudes * np.sin(phases)
    return fft.irfftn(spectrum, shape, overwrite_x=True)


def onset_spectrum(clips: Sequence[Clip], length: int) -> np.ndarray:
    """The mean magnitude spectrum of the consonants' onsets, for a noise of `length` samples."""
    centres = np.arange(0, round(ONSET_SECONDS * RATE), _WINDOW // 4)
    places = centres[:, None] + np.arange(_WINDOW)
    frames = np.array(
        [np.pad(c.sound, _WINDOW)[round(c.onset * RATE) + places + _WINDOW // 2] for c in clips]
    )
    power = np.abs(fft.rfft(frames * np.hanning(_WINDOW))) ** 2
    mean = np.sqrt(power.mean(axis=1)).mean(axis=0)
    hertz = fft.rfftfreq(length, 1 / RATE)
    magnitudes = np.interp(hertz, fft.rfftfreq(_WINDOW, 1 / RATE), mean)
    return (magnitudes * (hertz >= LOWEST_HERTZ)).astype(np.float32)


def with_noise(
    speech: Samples, heard: slice, spectrum: np.ndarray, level: float, random: np.random.Generator
) -> Samples:
    """`speech` in a fresh noise, which is `level` dB above it over the samples `heard`."""
    noise = faded(scrambled(spectrum, speech.shape, random), FADE_SECONDS)
    return speech + noise * np.float32(10 ** (level / 20) * rms(speech[heard]) / rms(noise[heard]))


class Box(NamedTuple):
    """Pixels of a picture. The right and the bottom are just outside."""

    left: int
    top: int
    right: int
    bottom: int

    def of(self, films: np.ndarray) -> np.ndarray:
        return films[..., self.top : self.bottom, self.left : self.right]

    def widened(self, pixels: int, width: int, height: int) -> "Box":
        edges = np.add(self, [-pixels, -pixels, pixels, pixels]).clip(0, [width, height] * 2)
        return Box(*edges.tolist())


def mouth_region(faces: np.ndarray, width: int, height: int) -> Box:
    """Where the mouth is in any of these faces, (count, 468, 2)."""
    lips = faces[:, OUTER_LIP].reshape(-1, 2)
    box = Box(*np.round([*lips.min(axis=0), *lips.max(axis=0)]).astype(int).tolist())
    return box.widened(round(MOUTH_MARGIN * eye_distance(faces).mean()), width, height)


class PictureNoise:
    """Noise for the luma of films, (syllables, frames, height, width).

    The mouth moves more than the rest, so its region has a noise of its own. Both there and over
    the whole picture, the noise is as strong as the films and does not correlate with their mean.
    """

    def __init__(self, films: np.ndarray, mouth: Box) -> None:
        height, width = films.shape[2:]
        self._signals = films.astype(np.float32)
        self._signals -= np.float32(films.mean())
        self._contrast, self._typical = rms(self._signals), self._signals.mean(axis=0)
        feather = max((mouth.right - mouth.left) // 5, 1)
        self._mouth, self._around = mouth, mouth.widened(feather, width, height)
        x, y = np.arange(width), np.arange(height)[:, None]
        outside = np.hypot(
            np.maximum(mouth.left - x, x - mouth.right + 1).clip(0),
            np.maximum(mouth.top - y, y - mouth.bottom + 1).clip(0),
        )
        self._blend = (np.pi / 2 * (outside / feather).clip(max=1)).astype(np.float32)
        self._spectra = [_mean_spectrum(s) for s in (self._signals, self._around.of(self._signals))]

    def draw(self, random: np.random.Generator) -> np.ndarray:
        """A fresh noise, (frames, height, width)."""
        signals, mouth, around = self._signals, self._mouth, self._around
        local = np.zeros_like(signals[0])
        around.of(local)[:] = scrambled(self._spectra[1], around.of(local).shape, random)
        _decorrelate(around.of(local), around.of(self._typical), around.of(self._blend) == 0)
        local *= np.cos(self._blend).clip(0) * (mouth.of(signals).std() / rms(mouth.of(local)))
        whole = scrambled(self._spectra[0], local.shape, random)
        _decorrelate(whole, self._typical, np.sin(self._blend))
        whole *= np.sin(self._blend)
        whole *= np.sqrt(max(self._contrast**2 - rms(local) ** 2, 0)) / rms(whole)
        return np.add(whole, local, out=whole)

    def mixed(self, film: int, noise: np.ndarray, level: float) -> np.ndarray:
        """The luma of a film in `noise`. Every level has the same contrast in all."""
        gain = 10 ** (level / 20)
        luma = noise * np.float32(gain)
        luma += self._signals[film]
        luma *= np.float32(CONTRAST / self._contrast / np.hypot(1, gain))
        luma += GREY + 0.5
        return luma.clip(BLACK, WHITE, out=luma).astype(np.uint8)


def _mean_spectrum(films: np.ndarray) -> np.ndarray:
    magnitudes = np.mean([np.abs(fft.rfftn(film)) for film in films], axis=0)
    magnitudes[0, 0, 0] = 0
    return magnitudes


def _decorrelate(noise: np.ndarray, film: np.ndarray, weights: np.ndarray) -> None:
    """Take from `noise` its mean and its chance likeness to a film, with weights for the pixels."""

    def mean(values: np.ndarray) -> np.float32:
        return np.float32(np.average(values.mean(axis=0), weights=weights))

    film = film - mean(film)
    noise -= mean(noise) + mean(noise * film) / mean(film * film) * film
