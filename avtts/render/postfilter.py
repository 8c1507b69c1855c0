"""The postfilter, which brings each demiphone nearer to the spectral envelope of clear speech."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.media.formats import Samples
from avtts.mel import BANDS, CEPSTRA, band_places
from avtts.phonetics import MANNER, PAUSE, SONORANT
from avtts.render.blocks import in_blocks
from avtts.selection.network import predict
from avtts.selection.search import Selection
from avtts.store.index import ENVELOPE, PARTS, STEPS, Index

_HOP_SECONDS = 0.008
_NEPERS_PER_DB = float(np.log(10) / 20)
WIDEST_CHANGE = 12.0
"""Decibels at any frequency. More would bring up a recording's noise."""
_FADE_BANDS = 3
"""Above the highest band nothing is measured, so the filter fades out over the width of these."""
_SHARES = np.select([SONORANT, MANNER == "pause"], [1, 0], 0.6)
"""By phone. Bursts and closures are too brief for a mean envelope to describe."""
_ENERGY_SHARE = 0.8
_ENERGY, _SPECTRUM = ENVELOPE["energy"].start, ENVELOPE["spectrum"]
_FORMANTS = slice(_SPECTRUM.start + 2, _SPECTRUM.stop)
"""The MFCC beyond those of tilt and of the broadest bend."""
_SHARPENING, _OBSTRUENT_SPREAD = 0.3, 0.5
"""A model's envelopes are means, so they are too flat and too alike, by about these shares."""
_HALF_TRUSTED = 600
"""Demiphones, about half a minute's. A model that has learned from so few is only half believed."""


def envelope_gaps(index: Index, selection: Selection) -> NDArray:
    """(steps, parts, envelope) what each demiphone lacks of clear speech, in decibels and MFCC."""
    have = index.envelopes.take(selection.demiphones, axis=0) * index.envelope_steps
    wanted, speech = _clear_envelopes(index, selection), selection.phones != PAUSE
    gaps = wanted - have

    # The sentence stays as loud as the recordings that it is heard among.
    powers = 10 ** ((wanted + have)[speech, :, _ENERGY] / 20)
    gaps[..., _ENERGY] -= (gaps[speech, :, _ENERGY] * powers).sum() / powers.sum()
    gaps[..., _ENERGY] *= _ENERGY_SHARE
    return gaps * _shares(index, selection)[:, None, None]


def _shares(index: Index, selection: Selection) -> NDArray[np.float64]:
    """(steps,) how much of its gap each is to lose. Closing one also roughens the sound."""
    trust = len(index.order) / (len(index.order) + _HALF_TRUSTED)
    return trust * index.need_of_clarity * _SHARES[selection.phones]


def _clear_envelopes(index: Index, selection: Selection) -> NDArray[np.float32]:
    """(steps, parts, envelope) as predicted, with sharper formants and obstruents further apart."""
    steps = predict(index.envelope_model, selection.features)[1:-1] * STEPS
    envelopes = steps.reshape(len(steps), PARTS, -1) * index.envelope_steps
    sonorant = SONORANT[selection.phones]
    envelopes[sonorant, :, _FORMANTS] *= 1 + _SHARPENING
    if (obstruent := ~sonorant & (selection.phones != PAUSE)).any():
        noises = envelopes[obstruent, :, _SPECTRUM]
        envelopes[obstruent, :, _SPECTRUM] += _OBSTRUENT_SPREAD * (noises - noises.mean((0, 1)))
    return envelopes


class _Basis(NamedTuple):
    window: NDArray[np.float32]
    """Its squares add to one at half overlap."""
    cosines: NDArray[np.float32]
    """(cepstra, bins) the log gain that each makes."""
    reach: NDArray[np.float32]
    """(bins,) the share of a change that is made."""


@cache
def _basis(rate: int) -> _Basis:
    size = 2 * round(_HOP_SECONDS * rate)
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    places = band_places(rate, size)
    angles = np.pi / BANDS * np.outer(np.arange(1, CEPSTRA + 1), places.clip(0, BANDS - 1) + 0.5)
    reach = np.clip(1 - (places - BANDS) / _FADE_BANDS, 0, 1)
    parts = window, np.cos(angles) / np.sqrt(2 * BANDS), reach
    return _Basis(*(part.astype(np.float32) for part in parts))


def postfilter(
    samples: Samples, rate: int, bounds: NDArray, changes: NDArray[np.float32]
) -> Samples:
    """`samples` with `changes` (steps, parts, envelope) made to the steps between `bounds`.

    A change is decibels of energy, then MFCC. It is whole in the middle of its part, and glides
    from there to the next. The filter is zero-phase, so it moves nothing in time.
    """
    if not changes.any():
        return samples
    basis = _basis(rate)
    hop = len(basis.window) // 2
    blocks = in_blocks(samples, hop, spare=1)
    frames = np.concatenate([blocks[:-1], blocks[1:]], axis=1)
    frames *= basis.window
    # With its default scaling, NumPy's transform of float32 takes eight times as long.
    spectra = np.fft.rfft(frames, norm="ortho")
    spectra *= _gains(np.abs(spectra), _glided(changes, bounds / hop, len(frames)), basis)
    frames = np.fft.irfft(spectra, norm="ortho").astype(np.float32, copy=False)
    frames *= basis.window
    return (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(samples)]


def _glided(changes: NDArray, bounds: NDArray, count: int) -> NDArray[np.float32]:
    """(count, envelope) the change at each frame. The `bounds` of the steps count in frames."""
    steps, parts, width = changes.shape
    numbers, rows = np.arange(steps * parts), changes.reshape(-1, width)
    middles = np.interp((numbers + 0.5) / parts, np.arange(steps + 1), bounds)
    shares, places = np.modf(np.interp(np.arange(count), middles, numbers))
    before, after = rows.take(places.astype(int) + np.arange(2)[:, None], axis=0, mode="clip")
    return (before + shares[:, None] * (after - before)).astype(np.float32)


def _gains(amplitudes: NDArray, changes: NDArray, basis: _Basis) -> NDArray[np.float32]:
    """(frames, bins) factors that reshape each frame, and change its energy only as asked."""
    widest = WIDEST_CHANGE * _NEPERS_PER_DB
    logs = (changes[:, None, 1:] @ basis.cosines)[:, 0].clip(-widest, widest)  # By row: one thread.
    amplitudes += 1e-6
    reshaped = amplitudes * np.exp(logs)
    unasked = np.log(np.vecdot(reshaped, reshaped) / np.vecdot(amplitudes, amplitudes)) / 2
    logs += (changes[:, 0] * _NEPERS_PER_DB - unasked)[:, None]
    return np.exp(logs.clip(-widest, widest) * basis.reach)
