"""The acoustic model: CMU's US English, a hidden Markov model with phonetically tied mixtures.

A phone has three states in a row. Which senone (a distribution of features) each one emits depends
on the phones on both sides. All senones of a phone weigh the same Gaussians, in each of three
streams of features, so scoring them is two matrix products.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ENGLISH = Path(__file__).with_name("en-us.npz")
STATES = 3
NOISES = "+NSN+", "+SPN+"
FLOOR = 4e-6
"""No stream of a senone is less likely than this share of the likeliest, so no frame decides."""
BLOCK = 200
"""Frames that are scored at once: few enough for the processor's cache."""
QUIET_SHARE, SOUND_REACH, PAUSE_STEP = 0.4, 8, 5
"""A pause is this low in the range of loudness, so many frames from sound; and one in so many of
its frames is scored."""
_OFFSET, _LIMITS = 80.0, (-55.0, 80.0)
"""Log densities are raised by the one and kept within the others, so that float32 holds them."""
_BITS_A_NAT, _BITS_OF_ONE = 2**23 / log(2), 127 * 2**23
"""The bits of a float32, as a whole number, are nearly linear in its logarithm (Schraudolph 1999).
That gives a quick exponential, which is within 3% but for a constant factor."""

Floats = NDArray[np.float32]
Senones = Sequence[int]


class AcousticModel:
    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        self.filters: Floats = arrays["filters"]
        """(bins, bands) from a power spectrum to mel bands."""
        self.cosines: Floats = arrays["cosines"]
        """(bands, cepstra) from their logarithms to liftered cepstra."""
        self._numbers = {phone: n for n, phone in enumerate(arrays["phones"].tolist())}
        self._triphones = arrays["triphones"]
        self._weights, self._weight_step = arrays["weights"], arrays["weight_step"]
        self.gaussians = _quadratics(arrays["means"], arrays["variances"]) * _BITS_A_NAT
        """(phones, streams, Gaussians, terms) which give the bits of each density."""
        self.gaussians[..., -1] += _BITS_OF_ONE
        self.phone_of: NDArray[np.uint8] = arrays["phone_of"]
        self.staying: Floats = np.log(arrays["staying"])
        self.leaving: Floats = np.log(1 - arrays["staying"]) - self.staying
        """For each senone: its phone, the log chance of staying in it, and the odds of leaving."""

    def weights(self, senones: NDArray[np.intp]) -> Floats:
        """(senones, streams, Gaussians)"""
        return np.exp(-self._weight_step * self._weights[senones])

    def senones(self, phones: Sequence[str]) -> Senones:
        """Those of the states of a word, which is given with the phone before and after it."""
        places = range(len(phones) - 2)
        return [s for p in places for s in self.triphone(phones[p : p + 3], p, len(places))]

    def triphone(self, phones: Sequence[str], place: int, length: int) -> Senones:
        """Those of the middle one of three phones, at its place in a word of `length`."""
        left, phone, right = map(self._numbers.__getitem__, phones)
        position = (place == 0) + 2 * (place == length - 1)
        return self._triphones[position, phone, left, right].tolist()

    def plain_senones(self, phone: str) -> Senones:
        """Those of a phone's states in any context."""
        return range(STATES * self._numbers[phone], STATES * (self._numbers[phone] + 1))


class Scorer:
    """How well each frame fits some senones, and the plain ones of every phone."""

    def __init__(self, model: AcousticModel, senones: Sequence[int]) -> None:
        chosen = np.union1d(senones, range(STATES * len(model.gaussians)))
        chosen = chosen[model.phone_of[chosen].argsort(kind="stable")]
        self.rows = {senone: row for row, senone in enumerate(chosen.tolist())}
        """Each senone's row in the scores."""
        self._gaussians, self._staying = model.gaussians, model.staying[chosen, None]
        self._weights = model.weights(chosen).transpose(1, 0, 2)
        ends = np.bincount(model.phone_of[chosen]).cumsum()
        self._rows_of_phones = list(map(slice, [0, *ends], ends))

    def blocks(self, features: Floats) -> Iterator[Floats]:
        """(rows, frames) log likelihoods of staying in each state, less each frame's best."""
        frames = _worth_scoring(loudness=features[0, 0])
        repeats = np.diff(frames, append=features.shape[2])
        for block in np.array_split(np.arange(len(frames)), -(-len(frames) // BLOCK)):
            some = features.take(frames[block], axis=2)
            streams = self._likelihoods(np.hstack([some**2, some, np.ones_like(some[:, :1])]))
            streams /= streams.max(axis=1, keepdims=True)
            streams += FLOOR
            scores = np.log(streams.prod(axis=0))
            yield (scores - scores.max(axis=0) + self._staying).repeat(repeats[block], axis=1)

    def _likelihoods(self, terms: Floats) -> Floats:
        """(streams, rows, frames)"""
        streams = np.empty((len(terms), len(self.rows), terms.shape[2]), np.float32)
        lowest, highest = (limit * _BITS_A_NAT + _BITS_OF_ONE for limit in _LIMITS)
        for gaussians, rows in zip(self._gaussians, self._rows_of_phones, strict=True):
            bits = gaussians @ terms
            densities = bits.clip(lowest, highest, out=bits).astype(np.int32).view(np.float32)
            np.matmul(self._weights[:, rows], densities, out=streams[:, rows])
        return streams


@cache
def english() -> AcousticModel:
    return AcousticModel(ENGLISH)


def widened(frames: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    """Whether each frame is within `reach` of one of these."""
    return np.convolve(frames, np.ones(2 * reach + 1, bool))[reach:-reach]


def _worth_scoring(loudness: Floats) -> NDArray[np.intp]:
    """The frames near any sound, and a few in each pause, which stand for those after them."""
    sounding = loudness > loudness.min() + QUIET_SHARE * np.ptp(loudness)
    wanted = widened(sounding, SOUND_REACH)
    wanted[::PAUSE_STEP] = True
    return np.flatnonzero(wanted)


def _quadratics(means: Floats, variances: Floats) -> Floats:
    """Each Gaussian's log density, as the factors of the features' squares, of them, and of one."""
    constant = _OFFSET - (means**2 / variances + np.log(2 * np.pi * variances)).sum(-1) / 2
    return np.concatenate([-0.5 / variances, means / variances, constant[..., None]], axis=-1)
