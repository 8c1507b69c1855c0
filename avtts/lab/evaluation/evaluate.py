"""Every measure of a voice, on its held-out sentences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from avtts.errors import AvttsError
from avtts.lab.evaluation import scores
from avtts.lab.evaluation.agreement import measure_agreement, natural_agreement
from avtts.lab.evaluation.holdout import HeldOut
from avtts.lab.evaluation.joins import Change, measure_joins
from avtts.lab.evaluation.judge import Hearing, Judge, word_errors
from avtts.lab.evaluation.lips import score_lips
from avtts.lab.evaluation.naturalness import MosPredictor
from avtts.lab.evaluation.pitch import measure_intonation
from avtts.lab.evaluation.summaries import mean
from avtts.lab.evaluation.synchrony import measure_lag
from avtts.lab.evaluation.takes import Spoken
from avtts.lab.evaluation.timing import measure_timing
from avtts.lab.evaluation.tracks import LipTrack, track_lips
from avtts.progress import Progress, no_progress
from avtts.selection.weights import Method, Weights
from avtts.speak.speech import Speech

FEW_SENTENCES = 20
Result = TypeVar("Result")


class Pair(NamedTuple, Generic[Result]):
    """A result for each held-out sentence, on both sides."""

    synthetic: list[Result]
    natural: list[Result]


@dataclass(frozen=True)
class Evaluation:
    held: HeldOut
    weights: Weights
    speeches: list[Speech]
    scores: list[scores.Score]
    notes: list[str]
    joins: dict[str, Change]
    hearings: Pair[Hearing] | None
    tracks: Pair[LipTrack] | None


def evaluate(
    held: HeldOut,
    weights: Weights,
    judge: bool = True,
    progress: Progress = no_progress,
    method: Method = "learned",
) -> Evaluation:
    """With `judge`, word errors and naturalness are measured, or a note says what they need."""
    speeches, notes = held.speak(weights=weights, method=method), []

    def both(stage: str, measure: Callable[[Spoken], Result]) -> Pair[Result]:
        spoken: Sequence[Spoken] = [*speeches, *held.takes]
        results = []
        for done, one in enumerate(spoken, 1):
            results.append(measure(one))
            progress(stage, done, len(spoken))
        return Pair(results[: len(speeches)], results[len(speeches) :])

    hearings, tracks = None, None
    errors = ratings = [math.nan, math.nan]
    if judge:
        try:
            hearings = both("Listening", Judge().hear)
            errors = [word_errors(side) for side in hearings]
        except AvttsError as error:
            notes.append(f"Word errors were not counted. {error}")
        try:
            ratings = [mean(side) for side in both("Rating", MosPredictor().rate)]
        except AvttsError as error:
            notes.append(f"Naturalness was not predicted. {error}")
    joins = measure_joins(speeches, held.voice)
    rows = [
        scores.word_error_score(*errors),
        scores.naturalness_score(*ratings),
        *scores.timing_scores(measure_timing(speeches), measure_timing(held.takes)),
        *scores.intonation_scores(measure_intonation(speeches, held.takes)),
        *scores.join_scores(joins),
    ]
    if pictures := held.voice.media.pictures:
        ours, real = tracks = both("Tracking lips", track_lips)
        rows += [
            *scores.lip_scores(score_lips(ours), score_lips(real)),
            scores.agreement_score(measure_agreement(ours, real), natural_agreement(held)),
            scores.lag_score(measure_lag(ours), measure_lag(real), float(pictures.fps)),
        ]
    if len(speeches) < FEW_SENTENCES:
        notes.append(f"With fewer than {FEW_SENTENCES} sentences, these figures are rough.")
    return Evaluation(held, weights, speeches, rows, notes, joins, hearings, tracks)
