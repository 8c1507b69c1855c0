"""Simulated observers in the paper's localisation experiment."""

from itertools import product

import numpy as np
from scipy.special import logit

from avtts.lab.perception.results import Table
from avtts.lab.perception.simulation import Plan, Ranges, Simulation, draw_places, draw_responses
from avtts.lab.perception.ventriloquism.fit import MODELS, PARAMETERS, free_parameters, named_values
from avtts.lab.perception.ventriloquism.model import Design
from avtts.lab.perception.ventriloquism.search import SIGMA_RANGE, predict
from avtts.lab.perception.ventriloquism.trials import COLUMNS, REPORTS

POSITIONS = (-9.0, 0.0, 9.0)
CONDITIONS = ("communicative", "non-communicative")
REPETITIONS = 18

_POPULATION: Ranges = {
    "p_common": (0.1, 0.9),
    "sigma_prior": (8, 20),
    "sigma_auditory": (4, 9),
    "sigma_visual": (1.5, 3),
    "lapse": (0, 0),
}
_EFFECTS: dict[str, Ranges] = {  # Large ones.
    "bci-separated": {
        "p_common_communicative": (0.65, 0.95),
        "p_common_non-communicative": (0.05, 0.35),
    },
    "fusion-separated": {"sigma_visual_non-communicative": (5, 9)},
    "fusion-pooled": {},
    "bci-pooled": {},
}


def paper_design() -> Design:
    """Each position of the sound with each of the picture, and both reports: 18 cells."""
    report, auditory, visual = np.array(list(product((0, 1), POSITIONS, POSITIONS))).T
    return Design(np.array(POSITIONS), auditory, visual, report.astype(bool))


def simulate(plan: Plan) -> Simulation:
    """An observer stands at the same place within a parameter's range in both conditions."""
    model = plan.choose_model(MODELS, "bci-pooled")
    design = paper_design()
    cells = len(design.own)
    repetitions = plan.choose_repetitions(cells * len(CONDITIONS), REPETITIONS)
    ranges, lapses = _ranges(plan, model)
    random = np.random.default_rng(plan.seed)
    trials: Table = []
    observers: Table = []
    for number, places in enumerate(draw_places(plan.participants, len(PARAMETERS), random), 1):
        name, lapse = f"s{number:02}", random.uniform(*lapses)
        values = ranges[..., 0] + places * np.ptp(ranges, axis=2)
        named = named_values(model, values, CONDITIONS)
        observers.append({"participant": name, "model": model, **named, "lapse": lapse})
        rows = np.column_stack([logit(values[:, 0]), np.log(values[:, 1:])])
        probabilities = np.vstack([predict(row, design) for row in rows])
        for kind, response in draw_responses(probabilities, lapse, repetitions, random):
            condition, cell = divmod(kind, cells)
            stimuli = int(design.auditory[cell]), int(design.visual[cell])
            report = REPORTS[int(design.reports_visual[cell])]
            trial = name, CONDITIONS[condition], *stimuli, report, int(POSITIONS[response])
            trials.append(dict(zip(COLUMNS, trial, strict=True)))
    return Simulation(trials, observers)


def _ranges(plan: Plan, model: str) -> tuple[np.ndarray, tuple[float, float]]:
    """Those of the parameters (conditions, PARAMETERS, 2), and that of the lapse rate."""
    endings = ["", *(f"_{name}" for name in CONDITIONS if model.endswith("separated"))]
    limits = {
        name + ending: (0, 1) if name == "p_common" else SIGMA_RANGE
        for name in free_parameters(model)
        for ending in endings
    }
    asked = plan.ranges({**limits, "lapse": (0, 1)})
    fixed = {"p_common": (1.0, 1.0)} if model.startswith("fusion") else {}

    def of(name: str, condition: str = "") -> tuple[float, float]:
        sources = asked, fixed, _EFFECTS[model], _POPULATION
        return next(s[key] for s in sources for key in (f"{name}_{condition}", name) if key in s)

    return np.array([[of(name, c) for name in PARAMETERS] for c in CONDITIONS], float), of("lapse")
