"""Simulated observers in the paper's syllable identification experiment."""

from itertools import product

import numpy as np

from avtts.lab.perception.mcgurk.model import AXIS, MODELS, VARIANCE_RANGE, Condition, Observer
from avtts.lab.perception.mcgurk.trials import FAMILIES
from avtts.lab.perception.results import Table
from avtts.lab.perception.simulation import Plan, Ranges, Simulation, draw_places, draw_responses

REPETITIONS = 25
AUDIO_LEAD = 500
"""Milliseconds."""

_POPULATION: Ranges = {  # The outermost means are at the ends of the axis, where a fit puts them.
    "mean_auditory_ba": (-3.5, -2.5),
    "mean_auditory_ga": (5, 5),
    "mean_visual_ba": (-5, -5),
    "mean_visual_ga": (3, 4),
    "precision_auditory_low": (0.2, 0.3),
    "precision_auditory_mid": (0.12, 0.18),
    "precision_auditory_high": (0.06, 0.1),
    "precision_visual_low": (0.3, 0.5),
    "precision_visual_mid": (0.15, 0.25),
    "precision_visual_high": (0.04, 0.08),
    "boundary_1": (-1.8, -1.2),
    "boundary_2": (1.8, 2.4),
    "prior_variance_0ms": (0, 1),
    "prior_variance_500ms": (0, 5),
    "p_separate_0ms": (0, 0.2),
    "p_separate_500ms": (0.1, 0.9),
    "lapse": (0, 0),
}
_LIMITS: Ranges = {
    "mean": AXIS,
    "boundary": AXIS,
    "precision": VARIANCE_RANGE,
    "prior": (0, VARIANCE_RANGE[1]),
    "p": (0, 1),
    "lapse": (0, 1),
}


def paper_conditions() -> tuple[Condition, ...]:
    """Twelve with one modality, and three pairings by five pairs of noise levels by two timings."""
    syllables, levels = ("ba", "ga"), ("low", "mid", "high")
    heard = [Condition(s, "", level, "", 0) for s, level in product(syllables, levels)]
    seen = [Condition("", s, "", level, 0) for s, level in product(syllables, levels)]
    pairings = [("ba", "ba"), ("ga", "ga"), ("ba", "ga")]
    noises = [
        (sound, picture) for sound in levels for picture in levels if "low" in (sound, picture)
    ]
    both = [Condition(*s, *n, t) for s, n, t in product(pairings, noises, (0, AUDIO_LEAD))]
    return *heard, *seen, *both


def simulate(plan: Plan) -> Simulation:
    """Each parameter of each observer is drawn evenly from its range."""
    models = {model.name: model for model in MODELS}
    model = models[plan.choose_model(list(models), "joint-prior-reduced")]
    conditions, responses = paper_conditions(), FAMILIES[0]
    repetitions = plan.choose_repetitions(len(conditions), REPETITIONS)
    observer = Observer(model, conditions, len(responses))
    limits = {name: _LIMITS[name.split("_")[0]] for name in (*observer.names, "lapse")}
    ranges = {name: _POPULATION[name] for name in limits} | plan.ranges(limits)
    random = np.random.default_rng(plan.seed)
    trials: Table = []
    observers: Table = []
    lows, highs = np.array(list(ranges.values())).T
    for number, places in enumerate(draw_places(plan.participants, len(ranges), random), 1):
        name = f"s{number:02}"
        values = dict(zip(ranges, (lows + places * (highs - lows)).tolist(), strict=True))
        observers.append({"participant": name, "model": model.name, **values})
        probabilities = observer.predict(observer.from_values(values)[None])[0][0]
        trials += [
            {"participant": name, **conditions[cell]._asdict(), "response": responses[response]}
            for cell, response in draw_responses(
                probabilities, values["lapse"], repetitions, random
            )
        ]
    return Simulation(trials, observers)
