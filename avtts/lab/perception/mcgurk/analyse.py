"""From a file of syllable identification trials to tables and a report."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon

from avtts.lab.perception.analysis import run_analysis
from avtts.lab.perception.attendance import EVERYONE_COMPLETE, Inclusion
from avtts.lab.perception.mcgurk import figures
from avtts.lab.perception.mcgurk.fit import Fit, fit_models
from avtts.lab.perception.mcgurk.simulate import simulate
from avtts.lab.perception.mcgurk.trials import Experiment, read_experiment
from avtts.lab.perception.results import Results, Table, attendance_table, fit_each
from avtts.lab.perception.simulation import Plan
from avtts.lab.perception.statistics import denoised, mean_and_error
from avtts.progress import Progress, no_progress

_SAME_ERROR = 5  # Decimals. Errors closer than this differ only by where the optimiser stopped.


def analyse(
    source: Path | Plan,
    output: Path,
    *,
    responses: Sequence[str] = (),
    inclusion: Inclusion = EVERYONE_COMPLETE,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Fit the trials of a file, or of a simulated study, and write the results into `output`."""

    def fit_trials(trials: Path) -> tuple[Results, dict]:
        experiment = read_experiment(trials, responses, inclusion)
        by_participant = fit_each(fit_models, experiment.participants, jobs, progress)
        fits = {each[0].model.name: list(each) for each in zip(*by_participant, strict=True)}
        errors = {model: np.array([fit.rmse for fit in each]) for model, each in fits.items()}
        tables = {
            "fits": _fit_table(experiment, by_participant),
            "comparison": _comparison(fits, errors),
            "model-tests": [
                {"model": model, "against": other, **_improvement(errors[other] - errors[model])}
                for other, model in combinations(errors, 2)
            ],
            "predictions": list(_predictions(experiment, by_participant)),
            "participants": attendance_table(experiment.attendance),
        }
        found = Results(tables, experiment.attendance.describe(), experiment.attendance.warnings)
        return found, figures.draw(experiment, fits)

    return run_analysis(source, output, "McGurk", simulate, fit_trials)


def _fit_table(experiment: Experiment, by_participant: list[list[Fit]]) -> Table:
    return [
        {"participant": participant.name, "model": fit.model.name, "rmse": fit.rmse}
        | {"training_rmse": fit.training_rmse, "log_likelihood": fit.log_likelihood}
        | {name: float(denoised(value)) for name, value in fit.parameters.items()}
        for participant, fits in zip(experiment.participants, by_participant, strict=True)
        for fit in fits
    ]


def _comparison(fits: dict[str, list[Fit]], errors: dict[str, np.ndarray]) -> Table:
    return [
        {
            "model": model,
            "parameters": max(len(fit.parameters) for fit in fits[model]),
            "rmse": float(own.mean()),
            "rmse_sem": float(mean_and_error(own)[1]),
            **_improvement(errors["mle"] - own),
        }
        for model, own in errors.items()
    ]


def _improvement(gains: np.ndarray) -> dict[str, float]:
    """The mean fall in test error, and Wilcoxon's two-sided signed-rank test of it."""
    ranked = gains.round(_SAME_ERROR)
    ranked = ranked[ranked != 0]
    p = float(wilcoxon(ranked).pvalue) if len(ranked) > 1 else math.nan
    return {"improvement": float(denoised(gains.mean())), "p": p}


def _predictions(
    experiment: Experiment, by_participant: list[list[Fit]]
) -> Iterator[dict[str, object]]:
    for participant, fits in zip(experiment.participants, by_participant, strict=True):
        for cell, condition in enumerate(participant.conditions):
            counts = participant.counts[cell]
            for number, response in enumerate(experiment.responses):
                yield {
                    "participant": participant.name,
                    **condition._asdict(),
                    "response": response,
                    "count": int(counts[number]),
                    "observed": float(counts[number] / counts.sum()),
                    **{f.model.name: float(f.predicted[cell, number]) for f in fits},
                    **{f"{f.model.name}_held_out": float(f.held_out[cell, number]) for f in fits},
                }
