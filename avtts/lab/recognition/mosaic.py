"""What the VAE is given of a word: a mosaic of its mouths, and its cepstra at a fixed length."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avtts.lab.recognition.cepstra import Cepstrum, band_cepstra, frames_at, power_spectra
from avtts.lab.recognition.records import RATE, Token

TILES = 7
"""On each side of a mosaic."""
SOUND_FRAMES, CEPSTRA = 24, 13
FRAME_SECONDS = 0.025
MARGIN = 0.05
"""Seconds on each side of a word that are shown with it."""
JITTER = 0.03
"""Seconds by which training moves each end of a word, at most."""


def mosaic(token: Token) -> np.ndarray:
    """A square image of 49 mouths, row by row, each the frame that is nearest to its moment.

    It is in shares of the mean brightness, less the word's mean mouth, which holds the light.
    """
    times, images = token.mouth.times, token.mouth.images
    nearest = ((times[1:] + times[:-1]) / 2).searchsorted(_moments(token, TILES**2))
    tiles = images[nearest].astype(np.float32)
    mean = tiles.mean(axis=0)
    tiles = (tiles - mean) * (10 / (mean.mean() + 1))
    return tiles.reshape(TILES, TILES, *mean.shape).swapaxes(1, 2).reshape(TILES * len(mean), -1)


def stretched_cepstra(tokens: Sequence[Token], kind: Cepstrum) -> np.ndarray:
    """(tokens, SOUND_FRAMES * CEPSTRA). Number 0 counts from the word's loudest frame."""
    length = round(FRAME_SECONDS * RATE)
    rows = []
    for token in tokens:
        frames = frames_at(token, _moments(token, SOUND_FRAMES), length)
        cepstra = band_cepstra(power_spectra(frames), kind)[:, :CEPSTRA]
        cepstra[:, 0] -= cepstra[:, 0].max()
        rows.append(cepstra.ravel())
    return np.array(rows, np.float32)


def jittered(tokens: Sequence[Token], random: np.random.Generator) -> list[Token]:
    shifts = random.uniform(-JITTER, JITTER, (len(tokens), 2)).tolist()
    return [
        replace(token, start=token.start + early, end=token.end + late)
        for token, (early, late) in zip(tokens, shifts, strict=True)
    ]


def _moments(token: Token, count: int) -> np.ndarray:
    return np.linspace(token.start - MARGIN, token.end + MARGIN, count)
