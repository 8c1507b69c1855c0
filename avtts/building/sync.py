"""Find how far the sound of recordings is behind their picture, from the lips and the phones.

The phones of an utterance say when the lips should part and meet. Each utterance gives a score to
every delay, by how well the tracked lips then follow them. One utterance can be a syllable out, so
the delays are the best path through all of them, which is steady but for drift and new sittings.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from avtts.corpus.records import Segment
from avtts.errors import UnusableRecording
from avtts_frontend.phones import viseme

STEP = 0.01
DELAYS = STEP * np.arange(-50, 61)
"""The seconds that are tried."""
NATURAL_LEAD = 2
"""Steps by which the lips are ahead of their phones in a recording that is in step."""
OPENING = {"PP": 0.0, "FF": 0.15, "sil": 0.25, "ou": 0.3, "TH": 0.4, "RR": 0.4, "oh": 0.55}
OPENING |= {"DD": 0.6, "SS": 0.6, "nn": 0.6, "kk": 0.7, "CH": 0.7, "ih": 0.8, "E": 1.0, "aa": 1.0}
"""How far each viseme parts the lips."""
SLUGGISHNESS, SYLLABLE = 2.5, 10
"""Steps. Movements that are quicker than the first, or slower than the second, do not count."""

LEAST_MOVEMENT, LEAST_RANGE = 0.02, 0.045
"""Speech has more of one or the other: `MouthTrack.movement`, and the range of the opening."""
STILL = "its lips do not move, as in a photo. To make a photo speak, use 'avtts say --face PHOTO'"
LEAST_CORRELATION, TELLING_SECONDS = 0.28, 10.0
"""Lips that follow this much speech less well at any delay are not saying it."""
OUT_OF_STEP = "its lips are not in step with its sound: give the delay with --sound-delay"

JUMP_COST, DRIFT_COST = 1.6, 0.06
"""In scores: of a new sitting, and of each step of drift. A second of speech scores about 0.65."""
ALIKE = 0.045
"""Seconds. Delays this close may be those of one sitting."""
NEIGHBOURS = 15
"""Utterances on each side that steady a delay, as a standard deviation."""
SCATTER = 0.02
"""The standard deviation of one utterance's best delay, in seconds."""
UNNOTICED = 0.033
"""Seconds. A sitting with less delay than this is left as it is."""


class LipFit(NamedTuple):
    """How well an utterance's lips follow its phones."""

    correlations: np.ndarray
    """At each of `DELAYS`."""
    seconds: float
    """Of speech."""


def fit_lips(
    segment: Segment, times: np.ndarray, opening: np.ndarray, movement: np.ndarray
) -> LipFit:
    """The arrays are those of a `MouthTrack`. Still lips are an `UnusableRecording`."""
    if movement < LEAST_MOVEMENT and np.ptp(np.quantile(opening, [0.03, 0.97])) < LEAST_RANGE:
        raise UnusableRecording(STILL)
    alignment, times = segment.alignment, times - segment.start
    bounds, shifts = alignment.bounds, np.rint(DELAYS / STEP).astype(int) + NATURAL_LEAD
    grid = np.arange(-1.0, bounds[-1] + 1.0, STEP)
    wanted = np.array([OPENING[viseme(phone)] for phone in alignment.phones])
    speech = np.arange(*grid.searchsorted(bounds[[1, -2]]) + np.array([0, 1]))
    expected = _movement(wanted[bounds[1:-1].searchsorted(grid)], SLUGGISHNESS)[speech]
    seen = _movement(np.interp(grid, times, opening), 1)[speech - shifts[:, None]]
    return LipFit(_unit(seen) @ _unit(expected), len(speech) * STEP)


def estimate_delays(fits: Sequence[LipFit]) -> np.ndarray:
    """Seconds for each utterance, in order of recording. NaN where no delay fits the lips."""
    correlations = np.array([fit.correlations for fit in fits])
    seconds = np.array([fit.seconds for fit in fits])
    path = _best_path(correlations * seconds[:, None])
    near = abs(DELAYS - DELAYS[path, None]) <= ALIKE
    own = DELAYS[np.where(near, correlations, -np.inf).argmax(axis=1)]
    fit = correlations[np.arange(len(path)), path]

    delays = np.empty(len(fits))
    for number in range(len(fits)):
        around = np.arange(max(number - 3 * NEIGHBOURS, 0), min(number + 3 * NEIGHBOURS, len(fits)))
        around = around[abs(DELAYS[path[around]] - DELAYS[path[number]]) <= ALIKE]
        distances = (around - number) / NEIGHBOURS
        weights = seconds[around] * np.exp(-(distances**2) / 2)
        unfit = np.average(fit[around], weights=weights) < LEAST_CORRELATION
        told = weights.sum() >= TELLING_SECONDS
        delays[number] = (
            np.nan if unfit and told else _line_at_zero(distances, own[around], weights)
        )
    for sitting in sittings(delays):
        doubt = 2.5 * SCATTER / np.sqrt(len(sitting))
        if np.quantile(abs(delays[sitting]), 0.9) < max(UNNOTICED, doubt):
            delays[sitting] = 0
    return delays.round(2)


def sittings(delays: np.ndarray) -> list[np.ndarray]:
    """The places of the delays that are known, in groups between which there is a clear gap."""
    order = np.argsort(delays)[: np.count_nonzero(~np.isnan(delays))]
    groups = np.split(order, np.flatnonzero(np.diff(delays[order]) > ALIKE) + 1)
    return [np.sort(group) for group in groups if len(group)]


def _movement(opening: np.ndarray, blur: float) -> np.ndarray:
    return gaussian_filter1d(opening, blur) - gaussian_filter1d(opening, SYLLABLE)


def _unit(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(axis=-1, keepdims=True)
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def _best_path(scores: np.ndarray) -> np.ndarray:
    """By Viterbi's algorithm, the place in `DELAYS` for each row of scores. It starts in step."""
    costs = _change_costs(scores.argmax(axis=1))
    totals, origins = -costs[abs(DELAYS).argmin()] / 2, []
    for row in scores:
        options = totals[:, None] - costs
        origins.append(options.argmax(axis=0).astype(np.uint8))
        totals = (options.max(axis=0) if len(origins) > 1 else totals) + row
    path = [totals.argmax()]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return np.array(path[::-1], int)


def _change_costs(best: np.ndarray) -> np.ndarray:
    """From each delay to each other. Where the clips of sittings are mixed, that costs little."""
    places = np.arange(len(DELAYS))
    costs = np.minimum(DRIFT_COST * (places - places[:, None]) ** 2, JUMP_COST)
    counts = 5 * gaussian_filter1d(np.bincount(best, minlength=len(places)).astype(float), 2)
    counts += places * 1e-6  # Of equal counts, one is the peak.
    is_peak = counts == maximum_filter1d(counts, round(4 * ALIKE / STEP))
    usual = np.flatnonzero(is_peak & (counts >= max(0.1 * len(best), 4)))
    if len(usual) > 1:
        changes = np.mean(np.diff(abs(best[:, None] - usual).argmin(axis=1)) != 0)
        between = np.ix_(usual, usual)
        costs[between] *= np.clip(1 - changes / 0.3, 0.03, 1)
    return costs


def _line_at_zero(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Where the weighted least-squares line meets x = 0. A few points have little slope."""
    terms = np.stack([np.ones(len(x)), x])
    stiffness = np.diag([0, 0.3])
    return np.linalg.solve(terms * weights @ terms.T + stiffness, terms * weights @ y)[0]
