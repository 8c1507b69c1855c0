"""The two streams that the HMMs observe: 57 numbers of sound and 14 of the lips, every 14 ms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from avtts.geometry import OUTER
from avtts.lab.recognition.cepstra import band_cepstra, frames_at, lpc_cepstra, power_spectra
from avtts.lab.recognition.records import RATE, Token

FRAME_SECONDS, STEP = 0.028, 0.014
ORDER = 14
MARGIN = 0.03
"""Seconds on each side of a word that belong to its model: the lips move before the sound."""
FEWEST_FRAMES = 6
"""Of a token: one for each state of its model."""
REACH = 2
"""Frames on each side from which a delta is taken."""


class Observations(NamedTuple):
    """The frames of some tokens, end to end."""

    sound: np.ndarray  # (frames, 57): MFCC, LPCC, the deltas of both, and energy
    lips: np.ndarray  # (frames, 14): the lip parameters and their deltas
    lengths: np.ndarray  # (tokens,)

    @property
    def both(self) -> np.ndarray:
        return np.hstack([self.sound, self.lips])


def observe(tokens: Sequence[Token]) -> Observations:
    lengths = np.array([int((t.end - t.start + 2 * MARGIN) / STEP) + 1 for t in tokens])
    lengths = np.maximum(lengths, FEWEST_FRAMES)
    frames, lips = [], []
    for token, length in zip(tokens, lengths, strict=True):
        times = token.start - MARGIN + STEP * np.arange(-REACH, length + REACH)
        frames.append(frames_at(token, times, round(FRAME_SECONDS * RATE)))
        lips.append(_lips_at(token, times))
    power = power_spectra(np.concatenate(frames))
    cepstra = np.hstack([band_cepstra(power, "mfcc")[:, 1 : ORDER + 1], lpc_cepstra(power, ORDER)])
    owners = np.repeat(np.arange(len(tokens)), lengths)
    own = np.arange(len(owners)) + REACH * (2 * owners + 1)
    energy = np.log(power[own].sum(axis=1))
    energy -= np.maximum.reduceat(energy, lengths.cumsum() - lengths)[owners]
    sound = np.column_stack([_with_deltas(cepstra, own), energy])
    return Observations(sound, _with_deltas(np.concatenate(lips), own), lengths)


def lip_parameters(contours: np.ndarray) -> np.ndarray:
    """(frames, 7) in eye distances, from contours (frames, 20) that start at the left corner.

    The first is half the mouth's width. The rest are the heights of the upper and the lower lip
    from the line between the corners: in the middle, and one and two thirds of the way out.
    """
    left, right = contours[:, :1], contours[:, 10:11]
    half = (right - left) / 2
    level = (contours - left - half) / half  # The corners are now at -1 and 1.
    places, heights = np.array([0, 1, 2, 0, -1, -2]) / 3, []
    for sign, lip in ((-1, level[:, :11]), (1, level[:, [0, *range(19, 9, -1)]])):
        after = (lip.real[:, None, :] < places[:, None]).sum(axis=2).clip(1, 10)
        a, b = (np.take_along_axis(lip, points, axis=1) for points in (after - 1, after))
        y = a.imag + (b - a).imag * ((places - a.real) / np.maximum((b - a).real, 1e-6)).clip(0, 1)
        heights.append(sign * (y[:, :3] + y[:, 3:]) / 2)
    pairs = np.stack(heights, axis=2).reshape(-1, 6)
    return np.column_stack([np.ones(len(pairs)), pairs]) * np.abs(half)


def _lips_at(token: Token, times: np.ndarray) -> np.ndarray:
    mouth = token.mouth
    parameters = lip_parameters(mouth.contours[:, OUTER])
    return np.column_stack([np.interp(times, mouth.times, track) for track in parameters.T])


def _with_deltas(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those rows, each beside the slope of the line through its neighbours."""
    steps = np.arange(1, REACH + 1)
    slopes = sum(step * (values[rows + step] - values[rows - step]) for step in steps)
    return np.hstack([values[rows], slopes / (2 * steps @ steps)])
