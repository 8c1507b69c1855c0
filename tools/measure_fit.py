"""Measure the perception models: recovery, speed, and whether the search finds the optimum.

    python tools/measure_fit.py ventriloquism mcgurk optimum bcitoolbox [--seed S]

Name any of the four parts. The last needs `pip install --no-deps bcitoolbox`.
Times are CPU seconds on one core.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import logit
from threadpoolctl import threadpool_limits

from avtts.lab.perception.mcgurk import analyse as mcgurk_analysis
from avtts.lab.perception.optimise import log_likelihood
from avtts.lab.perception.results import Results
from avtts.lab.perception.simulation import Plan
from avtts.lab.perception.ventriloquism import analyse as ventriloquism_analysis
from avtts.lab.perception.ventriloquism import search
from avtts.lab.perception.ventriloquism.fit import MODELS, PARAMETERS
from avtts.lab.perception.ventriloquism.model import causal_inference
from avtts.lab.perception.ventriloquism.simulate import simulate
from avtts.lab.perception.ventriloquism.trials import Participant, read_experiment

BINDING = ("p_common", "p_separate", "prior_variance")
STRAY_PRESSES = "lapse=0:0.05"


def ventriloquism(folder: Path, seed: int) -> None:
    """34 observers of 648 trials from each model, through the whole analysis."""
    for model in MODELS:
        start = time.process_time()
        found = ventriloquism_analysis.analyse(Plan(34, model, seed=seed), folder / model, jobs=1)
        best = max(found.tables["comparison"], key=lambda row: row["protected_exceedance"])
        outcome = f"{best['model']} wins, at {best['protected_exceedance']:.3f}"
        _report(model, outcome, found, start)


def mcgurk(folder: Path, seed: int) -> None:
    """16 observers of 1050 trials from each reduced model, through the whole analysis."""
    for model in ("joint-prior-reduced", "bci-reduced"):
        start = time.process_time()
        found = mcgurk_analysis.analyse(Plan(16, model, seed=seed), folder / model, jobs=1)
        rows = {row["model"]: row for row in found.tables["comparison"]}
        own, baseline = rows[model], rows["mle"]
        outcome = f"RMSE {own['rmse']:.3f}, MLE {baseline['rmse']:.3f}, p = {own['p']:.1g}"
        _report(model, outcome, found, start)


def optimum(folder: Path, seed: int) -> None:
    """Our search against SciPy's differential evolution, on observers with stray key presses."""
    bounds = [(-search.MAX_LOG_ODDS, search.MAX_LOG_ODDS), *[np.log(search.SIGMA_RANGE)] * 3]
    gains = []
    for participant in _observers(folder, 20, seed):
        design, counts = participant.design, participant.counts.sum(axis=0)

        def cost(rows, design=design, counts=counts):
            return -log_likelihood(counts, causal_inference(rows.T, design, 24), search.FLOOR)

        evolved = differential_evolution(
            cost, bounds, tol=1e-5, polish=False, seed=seed, vectorized=True, updating="deferred"
        )
        gains.append(_score(participant, _fit(participant)) - _score(participant, evolved.x))
    print(f"log-likelihood above differential evolution's: {min(gains):.3f} to {max(gains):.3f}")


def bcitoolbox(folder: Path, seed: int) -> None:
    """One pooled fit of the same four parameters. Both results are scored by integration."""
    import bcitoolbox as toolbox

    for participant in _observers(folder, 5, seed):
        design, counts = participant.design, participant.counts.sum(axis=0)
        cell, response = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
        stimuli = np.column_stack([design.auditory, design.visual])[cell]
        answers = np.full(stimuli.shape, np.nan)
        answers[np.arange(len(cell)), 1 * design.reports_visual[cell]] = design.positions[response]
        data = toolbox.Data.from_arrays(stimuli, answers, modalities=["auditory", "visual"])
        model = toolbox.Model.from_data(data)
        model.set_response("discrete", levels=design.positions, epsilon=search.FLOOR)
        model.fix("mu_prior", 0.0)

        start = time.process_time()
        values = model.fit(data).values
        middle = time.process_time()
        ours = _fit(participant)
        seconds = middle - start, time.process_time() - middle
        common, *sigmas = (values[name] for name in PARAMETERS)
        theirs = np.array([logit(common), *np.log(sigmas)])
        print(
            f"bcitoolbox {seconds[0]:.2f} s, {_score(participant, theirs):.3f}; "
            f"avtts {seconds[1]:.3f} s, {_score(participant, ours):.3f}; "
            f"{seconds[0] / seconds[1]:.0f} times as fast"
        )


def _observers(folder: Path, count: int, seed: int) -> tuple[Participant, ...]:
    simulation = simulate(Plan(count, settings=[STRAY_PRESSES], seed=seed))
    return read_experiment(simulation.write_trials(folder)).participants


def _fit(participant: Participant) -> np.ndarray:
    design, counts = participant.design, participant.counts.sum(axis=0)
    return search.fit_causal(design, counts, [search.fit_fusion(design, counts)])


def _score(participant: Participant, parameters: np.ndarray) -> float:
    predicted = search.predict(parameters, participant.design)
    return float(log_likelihood(participant.counts.sum(axis=0), predicted, search.FLOOR))


def _report(model: str, outcome: str, found: Results, start: float) -> None:
    recovery = [
        f"; r = {row['correlation']:.3f} for {row['parameter']}"
        for row in found.tables["simulated-recovery"]
        if row["parameter"].startswith(BINDING)
    ]
    print(f"{model}: {outcome}; {time.process_time() - start:.1f} s", *recovery, sep="")


def main() -> None:
    parts = {part.__name__: part for part in (ventriloquism, mcgurk, optimum, bcitoolbox)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            parts[name](Path(folder), arguments.seed)


if __name__ == "__main__":
    main()
