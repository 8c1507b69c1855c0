"""Move the recogniser's phone boundaries to where the sound itself changes.

The recogniser works in steps of 10 ms and sees 90 ms at a time, so its boundaries are blurred,
and a phone beside a pause takes in some of the silence.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from avtts.aligner.viterbi import Heard
from avtts.analysis.levels import SAMPLE_RATE, power_spectra
from avtts.media.formats import Samples
from avtts.phonetics import CLOSING
from avtts_frontend.phones import ARTICULATION, VOWELS

Bands = NDArray[np.floating]
"""(steps, bands). Row k is centred between steps k and k + 1."""

HOP = 40
"""Samples in a step: 2.5 ms."""
WIDTH = 256
BAND_EDGES = [2, 6, 10, 16, 24, 34, 48, 64, 88, 120]
"""In bins of 62.5 Hz."""
VOICING_BANDS = 3
REACH = 8
"""Steps by which a boundary between two phones may move."""
SIDE = 6
"""Steps on each side of a boundary whose spectra are compared."""
SHORTEST = 8
"""Steps that a phone keeps, at least."""
LONGEST_OPENING_STOP = 80
"""Steps. After a pause, a stop that seems longer has taken in silence from a smack of the lips."""
GLOTTAL_DIP = 5.0
"""Decibels by which the voice dips at a glottal stop."""
FIRST_STOP_SHARE = 0.4
"""Of two stops with one closure, only the second has a burst, so it is the longer."""

SMOOTH = ("vowel", "diphthong", "glide", "liquid")
SONORANT = (*SMOOTH, "nasal")


def refined(
    samples: Samples, heard: Sequence[Heard], bounds: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Better `bounds`, in seconds, for the phones heard in 16 kHz sound."""
    power = _band_power(samples)
    steps = np.round(bounds * SAMPLE_RATE / HOP).astype(int)
    bounds = bounds.copy()
    for place in range(1, len(heard)):
        start, middle, end = steps[place - 1 : place + 2]
        first, second = heard[place - 1 : place + 1]
        opens = first.word is None and ARTICULATION[second.phone].manner in CLOSING
        if opens and end - middle > LONGEST_OPENING_STOP:
            moved = end - LONGEST_OPENING_STOP
        elif min(middle - start, end - middle) > SHORTEST:
            moved = start + _meeting(first, second, power[start:end], middle - start)
        else:
            continue
        steps[place], bounds[place] = moved, moved * HOP / SAMPLE_RATE
    return bounds


def _meeting(first: Heard, second: Heard, power: Bands, middle: int) -> int:
    """The step of their joint sound where two phones meet."""
    before, after = ARTICULATION[first.phone].manner, ARTICULATION[second.phone].manner
    if before == "pause":
        return middle + _silent_steps(after, power[middle:], power[:middle])
    if after == "pause":
        return middle - _silent_steps(before, power[:middle][::-1], power[middle:])
    if first.phone == second.phone and before in ("nasal", "fricative"):
        return len(power) // 2
    if before == "stop" and after in CLOSING:
        return min(middle, max(round(FIRST_STOP_SHARE * len(power)), SHORTEST))

    # A word's first vowel often starts with a glottal stop, which is a part of that word.
    opens_word = first.word != second.word and second.phone in VOWELS
    if opens_word and before in SONORANT and (dip := _glottal_stop(power, middle)):
        return dip
    if before == after or (before in SMOOTH and after in SMOOTH):
        return middle
    if before not in SONORANT and after in SONORANT:
        power = power[:, :VOICING_BANDS]
    step = _sharpest_change(power**0.2, middle)
    return min(step, middle) if opens_word else step


def _band_power(samples: Samples) -> Bands:
    padded = np.pad(samples, ((WIDTH - HOP) // 2, WIDTH))
    power = power_spectra(padded, np.hanning(WIDTH), HOP)
    return np.add.reduceat(power, BAND_EDGES, axis=1)[:, :-1] + 1e-12


def _sharpest_change(loudness: Bands, middle: int) -> int:
    """The step near `middle` where the spectrum moves fastest from one phone's to the other's."""
    before, after = loudness[:middle][-3 * SIDE :], loudness[middle:][: 3 * SIDE]
    total = np.cumsum(np.append([0], loudness @ (after.mean(axis=0) - before.mean(axis=0))))
    last = min(middle + REACH, len(loudness) - SHORTEST)
    steps = np.arange(max(middle - REACH, SHORTEST), last + 1)
    change = total[steps + SIDE] + total[steps - SIDE] - 2 * total[steps]
    return int(steps[np.argmax(change * (1 - 0.3 * ((steps - middle) / REACH) ** 2))])


def _silent_steps(manner: str, phone: Bands, pause: Bands) -> int:
    """How many of a phone's first steps still belong to the pause beside it."""
    if manner in CLOSING:  # The silence of a closure is a part of the phone.
        return 0
    floor = np.maximum(np.median(pause, axis=0), phone.max() * 1e-6)
    level = np.log1p((phone / floor).mean(axis=1))
    sounding = level >= 0.3 * level.max()
    silent = int(sounding.argmax())
    if manner in SONORANT:  # Skip a click or a breath that is apart from the voice.
        loudest = int(phone[:, :VOICING_BANDS].sum(axis=1).argmax())
        silent = int(np.flatnonzero(~sounding[:loudest]).max(initial=-1)) + 1
    return min(silent, max(len(phone) - 2 * SHORTEST, 0))


def _glottal_stop(power: Bands, middle: int) -> int | None:
    """The step near `middle` where the voice starts a clear dip, if it does."""
    level = np.convolve(
        10 * np.log10(power[:, :VOICING_BANDS].sum(axis=1)), np.ones(5) / 5, "valid"
    )
    rims = np.minimum(np.maximum.accumulate(level), np.maximum.accumulate(level[::-1])[::-1])
    depth = np.pad(rims - level, 2)
    steps = np.arange(
        max(middle - 3 * REACH, SHORTEST), min(middle + 3 * REACH, len(power) - SHORTEST)
    )
    if depth[steps].max() < GLOTTAL_DIP:
        return None
    return int(steps[np.argmax(depth[steps] >= 0.7 * depth[steps].max())])
