"""The four models fitted to one participant."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from avtts.lab.perception.optimise import log_likelihood
from avtts.lab.perception.statistics import denoised
from avtts.lab.perception.ventriloquism.search import FLOOR, fit_causal, fit_fusion, predict
from avtts.lab.perception.ventriloquism.trials import Participant

MODELS = ("bci-pooled", "bci-separated", "fusion-pooled", "fusion-separated")
PARAMETERS = ("p_common", "sigma_prior", "sigma_auditory", "sigma_visual")


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    values: np.ndarray  # (conditions, PARAMETERS); NaN for a condition without trials
    predicted: np.ndarray  # (conditions, cells, responses)
    log_likelihood: float
    bic: float
    r2: float


def free_parameters(model: str) -> tuple[str, ...]:
    """Those of one condition. Forced fusion holds p_common at 1."""
    return PARAMETERS if model.startswith("bci") else PARAMETERS[1:]


def named_values(model: str, values: np.ndarray, conditions: tuple[str, ...]) -> dict[str, float]:
    """The free parameters among `values` (conditions, PARAMETERS), as the tables name them."""
    endings = [f"_{name}" for name in conditions] if model.endswith("separated") else [""]
    return {
        name + ending: float(denoised(row[PARAMETERS.index(name)]))
        for name in free_parameters(model)
        for ending, row in zip(endings, values, strict=False)
    }


def fit_models(participant: Participant) -> list[Fit]:
    """Fit `MODELS`, or the pooled ones alone where the experiment has a single condition.

    A separated model shares nothing between conditions, so each is a fit of its own. Each search
    is given the optima of the models that it contains, and cannot end below them.
    """
    design, counts = participant.design, participant.counts
    fused = fit_fusion(design, counts.sum(axis=0))
    causal = fit_causal(design, counts.sum(axis=0), [fused])
    rows = {"bci-pooled": [causal] * len(counts), "fusion-pooled": [fused] * len(counts)}
    if len(counts) > 1:
        each_fused = [fit_fusion(design, c, [fused]) if c.any() else fused for c in counts]
        rows["fusion-separated"] = each_fused
        rows["bci-separated"] = [
            fit_causal(design, own, [causal, hint]) if own.any() else causal
            for own, hint in zip(counts, each_fused, strict=True)
        ]
    return [_score(model, np.array(rows[model]), participant) for model in MODELS if model in rows]


def _score(model: str, rows: np.ndarray, participant: Participant) -> Fit:
    counts = participant.counts
    predicted = np.array([predict(row, participant.design) for row in rows]).clip(0, 1)
    likelihood = float(denoised(log_likelihood(counts, predicted, FLOOR).sum()))
    values = np.column_stack([expit(rows[:, 0]), np.exp(rows[:, 1:])])
    free = len(free_parameters(model))
    if model.endswith("separated"):
        met = counts.any(axis=(1, 2))
        values[~met] = np.nan
        free *= int(met.sum())
    trials = int(counts.sum())
    guessing = -trials * math.log(counts.shape[2])
    r2 = math.expm1(2 * (guessing - likelihood) / trials) / math.expm1(2 * guessing / trials)
    return Fit(model, values, predicted, likelihood, free * math.log(trials) - 2 * likelihood, r2)
