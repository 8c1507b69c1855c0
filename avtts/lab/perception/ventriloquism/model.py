"""What an observer who infers causes answers, by numerical integration.

Call the reported modality "own", and the second "other". The observer's estimate is

    segregated + P(common | x) * share * conflict,      conflict = x_other - segregated,

where `segregated` shrinks x_own towards the prior's centre, and `share` is the weight of x_other
in the fused estimate. For a given x_other this rises strictly with x_own. So it crosses a
response boundary once, the integral over x_own is a normal distribution function of that
crossing, and only the integral over x_other needs nodes.

Parameters come in rows: the log odds of a common cause, then the logarithms of the standard
deviations of the prior, of hearing and of sight, in degrees.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from avtts.lab.perception.optimise import response_probabilities

NODES = 128
REACH = 5.5
"""The integral spans this many standard deviations on either side of the other stimulus."""

_BLOCK = 16_000  # Array elements at a time: they stay in the cache, and memory stays flat.


@dataclass(frozen=True, eq=False)
class Design:
    """The kinds of trial (cells) that a participant met, and the responses on offer."""

    positions: np.ndarray  # (responses,) degrees, ascending
    auditory: np.ndarray  # (cells,) degrees; NaN where there was no sound
    visual: np.ndarray
    reports_visual: np.ndarray  # (cells,) bool

    @cached_property
    def boundaries(self) -> np.ndarray:
        return (self.positions[1:] + self.positions[:-1]) / 2

    @cached_property
    def own(self) -> np.ndarray:
        return np.where(self.reports_visual, self.visual, self.auditory)

    @cached_property
    def other(self) -> np.ndarray:
        return np.where(self.reports_visual, self.auditory, self.visual)

    @cached_property
    def integrals(self) -> "_Integrals":
        """The distinct integrals of the cells with both stimuli. Mirror images count once."""
        both = ~np.isnan(self.other)
        sign = np.where(self.boundaries < 0, -1.0, 1.0)
        columns = np.broadcast_arrays(
            self.reports_visual[both, None],
            self.other[both, None] * sign,
            self.boundaries * sign,
            self.own[both, None] * sign,
        )
        distinct, of_cell = np.unique(np.reshape(columns, (4, -1)), axis=1, return_inverse=True)
        curves, curve = np.unique(distinct[:3], axis=1, return_inverse=True)
        return _Integrals(curves, curve.ravel(), distinct[3], of_cell.reshape(-1, len(sign)))


@dataclass(frozen=True, eq=False)
class _Integrals:
    curves: np.ndarray  # (3, curves): whether sight is reported, other position, boundary
    curve: np.ndarray  # (integrals,) the curve of crossings that each integral follows
    own: np.ndarray  # (integrals,) degrees
    of_cell: np.ndarray  # (cells with both stimuli, boundaries) -> integral


def forced_fusion(log_sigmas: np.ndarray, design: Design) -> np.ndarray:
    """Response probabilities (rows, cells, responses), from rows of three log deviations."""
    return response_probabilities(_fused_below(log_sigmas, design))


def causal_inference(parameters: np.ndarray, design: Design, nodes: int = NODES) -> np.ndarray:
    """Response probabilities (rows, cells, responses) under model averaging."""
    below = _fused_below(parameters[:, 1:], design)  # Right as it is for a single stimulus.
    integrals, both = design.integrals, ~np.isnan(design.other)
    rows = max(_BLOCK // max(len(integrals.own) * nodes, 1), 1)
    for first in range(0, len(parameters), rows):
        block = slice(first, first + rows)
        mass = _averaged_below(parameters[block], integrals, nodes)[:, integrals.of_cell]
        below[block, both] = np.where(design.boundaries < 0, 1 - mass, mass)
    return response_probabilities(below)


def _fused_below(log_sigmas: np.ndarray, design: Design) -> np.ndarray:
    """The fused estimate is normal: its mass below each boundary (rows, cells, boundaries)."""
    prior, hearing, sight = np.exp(-2 * log_sigmas).T[..., None]
    hearing, sight = hearing * ~np.isnan(design.auditory), sight * ~np.isnan(design.visual)
    evidence = hearing * np.nan_to_num(design.auditory) + sight * np.nan_to_num(design.visual)
    needed = (prior + hearing + sight)[..., None] * design.boundaries
    return ndtr((needed - evidence[..., None]) / np.sqrt(hearing + sight)[..., None])


def _averaged_below(parameters: np.ndarray, integrals: _Integrals, nodes: int) -> np.ndarray:
    """The averaged estimate's mass below the boundary of each integral: (rows, integrals)."""
    reports_visual, other, boundary = integrals.curves[..., None]
    log_odds = parameters[:, 0, None, None]
    prior, hearing, sight = np.exp(2 * parameters[:, 1:]).T[..., None, None]
    own_variance = np.where(reports_visual, sight, hearing)
    other_variance = np.where(reports_visual, hearing, sight)
    own_sigma, other_sigma = np.sqrt(own_variance), np.sqrt(other_variance)

    shrinkage = prior / (prior + own_variance)
    if_common = other_variance + shrinkage * own_variance  # Variances of x_other, given x_own.
    if_separate = other_variance + prior
    rest = other_variance / if_common  # 1 - share, without the rounding.
    log_odds = log_odds + np.log(if_separate / if_common) / 2

    # About where x_other tips the response when x_own is at the boundary, and how abruptly.
    gap = boundary * (1 - shrinkage)
    common = expit(log_odds + boundary**2 / (2 * if_separate) - gap**2 / (2 * if_common))
    pull = np.maximum((1 - rest) * common, 1e-12)
    tipping = boundary + gap * (1 - pull) / pull
    steepness = pull / (1 - pull) / shrinkage * other_sigma / own_sigma
    z, weights = _graded_nodes((tipping - other) / other_sigma, 1 / (1 + steepness), nodes)
    x_other = other + other_sigma * z
    unit = np.sqrt(2 * if_common)
    conflict = unit * _conflict(
        (x_other - boundary) / unit, log_odds + x_other**2 / (2 * if_separate), rest
    )
    crossing = (x_other - conflict) / (shrinkage * own_sigma)
    curve = integrals.curve
    below = ndtr(crossing[:, curve] - integrals.own[:, None] / own_sigma[:, curve])
    return np.einsum("rin,rin->ri", below, weights[:, curve])


def _graded_nodes(centre: np.ndarray, fine: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The trapezoidal rule for a standard normal, with nodes `fine` times as close at `centre`.

    Where a sharp cue captures a vague one, the response flips within a small range of x_other.
    The nodes crowd there, and move smoothly with the parameters.
    """
    centre = np.clip(centre, -3 * REACH, 3 * REACH)
    first, last = (np.arcsinh(np.sinh(end - centre) / fine) for end in (-REACH, REACH))
    even = first + (last - first) * ((np.arange(count) + 0.5) / count)
    stretched = fine * np.sinh(even)
    z = centre + np.arcsinh(stretched)
    squared = stretched**2
    weights = np.exp(-0.5 * z**2) * np.sqrt((fine**2 + squared) / (1 + squared))
    return z, weights / weights.sum(axis=-1, keepdims=True)


def _conflict(distance: np.ndarray, log_odds: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The conflict e at which the estimate lies `distance` short of x_other.

    Solves e * (1 - share * expit(log_odds - e**2)) = distance, by Newton's method in log e.
    """
    low = np.log(np.maximum(np.abs(distance), 1e-100))
    high = low - np.log(rest)
    breaking = log_odds + low - np.log(np.maximum(log_odds, 1)) / 2
    guess = np.clip(np.log(np.maximum(breaking, 0.5)) / 2, low, high)
    share = 1 - rest
    for _ in range(12):
        squared = np.exp(2 * guess)
        odds_against = np.exp(np.clip(squared - log_odds, -60, 60))
        kept, whole = rest + odds_against, 1 + odds_against
        excess = guess - low + np.log(kept / whole)
        step = excess / (1 + 2 * share * squared * odds_against / (kept * whole))
        guess = np.clip(guess - step, low, high)
        if np.abs(step).max(initial=0) < 1e-5:
            break
    return np.copysign(np.exp(guess), distance)
