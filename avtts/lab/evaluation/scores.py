"""The rows of an evaluation: each measure beside its natural value and its goal."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from avtts.lab.evaluation.joins import Change
from avtts.lab.evaluation.lips import LEAST_OPENING, LEAST_SHARE, Lips
from avtts.lab.evaluation.pitch import Intonation
from avtts.lab.evaluation.timing import Timing

_RATE_TOLERANCE, _JOIN_RATIO, _ACCELERATION_RATIO = 0.1, 1.5, 1.25
_PITCH_CORRELATION, _SPREAD_TOLERANCE = 0.7, 0.1
_MOS_TOLERANCE = 0.15
JOIN_UNITS = {"spectrum": "MFCC distance", "pitch": "semitones", "energy": "dB"}


class Goal(NamedTuple):
    text: str
    least: float = -math.inf
    most: float = math.inf


class Score(NamedTuple):
    """A value is NaN if there was nothing to measure."""

    name: str
    label: str
    unit: str
    synthetic: float
    natural: float
    decimals: int
    goal: Goal | None = None

    @property
    def met(self) -> bool | None:
        if not self.goal or any(map(math.isnan, (self.synthetic, self.goal.least, self.goal.most))):
            return None
        return self.goal.least <= self.synthetic <= self.goal.most


def word_error_score(synthetic: float, natural: float) -> Score:
    return Score("word_errors", "Word errors", "%", 100 * synthetic, 100 * natural, 1)


def naturalness_score(synthetic: float, natural: float) -> Score:
    goal = Goal(f"≥ natural - {_MOS_TOLERANCE}", natural - _MOS_TOLERANCE)
    return Score("naturalness", "Predicted naturalness", "MOS, 1 to 5", synthetic, natural, 2, goal)


def timing_scores(synthetic: Timing, natural: Timing) -> Iterator[Score]:
    rate, articulation, demiphones, seconds = zip(synthetic, natural, strict=True)
    slack = _RATE_TOLERANCE * natural.rate
    goal = Goal(f"natural ± {_RATE_TOLERANCE:.0%}", natural.rate - slack, natural.rate + slack)
    yield Score("rate", "Speaking rate", "words/min", *rate, 0, goal)
    yield Score("articulation_rate", "Rate without pauses", "words/min", *articulation, 0)
    yield Score("unit_demiphones", "Unit length", "demiphones", *demiphones, 1)
    yield Score("unit_duration", "Unit duration", "s", *seconds, 2)


def intonation_scores(pitch: Intonation) -> Iterator[Score]:
    label, goal = "Pitch follows the real take", Goal(f"≥ {_PITCH_CORRELATION}", _PITCH_CORRELATION)
    yield Score("pitch_correlation", label, "correlation", pitch.correlation, math.nan, 2, goal)
    natural = pitch.natural_spread
    slack = _SPREAD_TOLERANCE * natural
    goal = Goal(f"natural ± {_SPREAD_TOLERANCE:.0%}", natural - slack, natural + slack)
    yield Score("pitch_spread", "Spread of pitch", "semitones", pitch.spread, natural, 2, goal)


def join_scores(changes: Mapping[str, Change]) -> Iterator[Score]:
    for name, change in changes.items():
        label, values = f"{name.capitalize()} at joins, p95", (change.synthetic, change.natural)
        goal = _at_most_times(_JOIN_RATIO, change.natural)
        yield Score(f"join_{name}", label, JOIN_UNITS[name], *values, 2, goal)


def lip_scores(synthetic: Lips, natural: Lips) -> Iterator[Score]:
    def share(name: str, label: str, least: float) -> Score:
        values = 100 * getattr(synthetic, name), 100 * getattr(natural, name)
        goal = Goal(f"{'≥ ' if least < 1 else ''}{least:.0%}", 100 * least)
        return Score(name, label, "%", *values, 1, goal)

    yield share("closure", "Lips shut in p, b, m", LEAST_SHARE)
    yield share("vowel_opening", "Lips open in open vowels", LEAST_SHARE)
    values, goal = (synthetic.opening, natural.opening), Goal(f"≥ {LEAST_OPENING}", LEAST_OPENING)
    yield Score("opening", "Opening, p95", "eye distances", *values, 3, goal)
    yield share("rest_shut", "Lips shut at rest", 1)
    yield share("rest_still", "Lips still at rest", 1)
    values = synthetic.acceleration, natural.acceleration
    goal = _at_most_times(_ACCELERATION_RATIO, natural.acceleration)
    yield Score("acceleration", "Lip acceleration, p95", "eye distances/s²", *values, 1, goal)
    yield share("tracked", "Face found", 1)


def agreement_score(synthetic: float, natural: float) -> Score:
    label, goal = "Agreement with the real take", Goal("≥ natural", natural)
    return Score("agreement", label, "correlation", synthetic, natural, 2, goal)


def lag_score(synthetic: float, natural: float, fps: float) -> Score:
    goal = Goal("natural ± 1 frame", 1000 * (natural - 1 / fps), 1000 * (natural + 1 / fps))
    return Score("lag", "Sound after mouth", "ms", 1000 * synthetic, 1000 * natural, 0, goal)


def _at_most_times(ratio: float, natural: float) -> Goal:
    return Goal(f"≤ {ratio} × natural", most=ratio * natural)
