"""From a file of localisation trials to tables and a report."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from avtts.lab.perception.analysis import run_analysis
from avtts.lab.perception.attendance import EVERYONE_COMPLETE, Inclusion
from avtts.lab.perception.results import Results, Table, attendance_table, fit_each
from avtts.lab.perception.simulation import Plan
from avtts.lab.perception.statistics import correlation, permutation_test, select_model
from avtts.lab.perception.ventriloquism import figures
from avtts.lab.perception.ventriloquism.fit import (
    PARAMETERS,
    Fit,
    fit_models,
    free_parameters,
    named_values,
)
from avtts.lab.perception.ventriloquism.simulate import simulate
from avtts.lab.perception.ventriloquism.trials import REPORTS, Experiment, read_experiment
from avtts.lab.perception.ventriloquism.weights import (
    WeightIndex,
    weight_index,
    weight_table,
    weight_tests,
)
from avtts.progress import Progress, no_progress


def analyse(
    source: Path | Plan,
    output: Path,
    *,
    inclusion: Inclusion = EVERYONE_COMPLETE,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Results:
    """Fit the trials of a file, or of a simulated study, and write the results into `output`."""

    def fit_trials(trials: Path) -> tuple[Results, dict]:
        experiment = read_experiment(trials, inclusion)
        by_participant = fit_each(fit_models, experiment.participants, jobs, progress)
        fits = {each[0].model: list(each) for each in zip(*by_participant, strict=True)}
        weights = weight_index(experiment)
        tables = {
            "fits": _fit_table(experiment, by_participant),
            "comparison": _comparison(fits),
            "parameter-tests": list(_parameter_tests(experiment, fits, weights)),
            "weights": weight_table(weights, experiment),
            "weight-tests": weight_tests(weights, experiment.conditions),
            "predictions": list(_predictions(experiment, by_participant)),
            "participants": attendance_table(experiment.attendance),
        }
        found = Results(tables, experiment.describe(), experiment.attendance.warnings)
        return found, figures.draw(experiment, fits, weights, tables["comparison"])

    return run_analysis(source, output, "ventriloquism", simulate, fit_trials)


def _fit_table(experiment: Experiment, by_participant: list[list[Fit]]) -> Table:
    return [
        {"participant": participant.name, "model": fit.model}
        | {"log_likelihood": fit.log_likelihood, "bic": fit.bic, "r2": fit.r2}
        | named_values(fit.model, fit.values, experiment.conditions)
        for participant, fits in zip(experiment.participants, by_participant, strict=True)
        for fit in fits
    ]


def _comparison(fits: dict[str, list[Fit]]) -> Table:
    bic = np.array([[fit.bic for fit in each] for each in fits.values()])
    selection = select_model(-bic.T / 2)
    return [
        {
            "model": model,
            "bic": float(bic[number].sum()),
            "protected_exceedance": float(selection.protected_exceedance[number]),
            "frequency": float(selection.frequency[number]),
            "best_for": int((bic.argmin(axis=0) == number).sum()),
            "r2": float(np.mean([fit.r2 for fit in each])),
            "omnibus_risk": selection.omnibus_risk,
        }
        for number, (model, each) in enumerate(fits.items())
    ]


def _parameter_tests(
    experiment: Experiment, fits: dict[str, list[Fit]], weights: WeightIndex
) -> Iterator[dict[str, object]]:
    """Each parameter between each two conditions, and how its change goes with the weight's."""
    for model in (model for model in fits if model.endswith("separated")):
        values = np.array([fit.values for fit in fits[model]])
        for name in free_parameters(model):
            for first, second in combinations(range(len(experiment.conditions)), 2):
                change = (values[:, first] - values[:, second])[:, PARAMETERS.index(name)]
                yield {
                    "model": model,
                    "parameter": name,
                    "test": f"{experiment.conditions[first]} - {experiment.conditions[second]}",
                    **permutation_test(change)._asdict(),
                    "correlation_with_weight": correlation(change, weights.change(first, second)),
                }


def _predictions(
    experiment: Experiment, by_participant: list[list[Fit]]
) -> Iterator[dict[str, object]]:
    for participant, fits in zip(experiment.participants, by_participant, strict=True):
        design, counts = participant.design, participant.counts
        for condition, cell in np.argwhere(counts.any(axis=2)):
            for response, position in enumerate(design.positions):
                where = condition, cell, response
                yield {
                    "participant": participant.name,
                    "condition": experiment.conditions[condition],
                    "auditory": float(design.auditory[cell]),
                    "visual": float(design.visual[cell]),
                    "report": REPORTS[int(design.reports_visual[cell])],
                    "response": float(position),
                    "count": int(counts[where]),
                    "observed": float(counts[where] / counts[condition, cell].sum()),
                    **{fit.model: float(fit.predicted[where]) for fit in fits},
                }
