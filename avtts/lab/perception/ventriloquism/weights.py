"""The audiovisual weight index: 0 where a response follows the sound, and 1 the picture."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from avtts.lab.perception.results import Table
from avtts.lab.perception.statistics import denoised, mean_and_error, permutation_test
from avtts.lab.perception.ventriloquism.trials import REPORTS, Experiment

_Contrast = tuple[str, np.ndarray]  # A name, and a weight for each level of a factor.


@dataclass(frozen=True, eq=False)
class WeightIndex:
    disparities: list[float]  # Degrees, ascending.
    index: np.ndarray  # (participants, conditions, REPORTS, disparities); NaN without trials

    def change(self, first: int, second: int) -> np.ndarray:
        """Each participant's mean index of auditory reports, in one condition less another."""
        return mean_and_error((self.index[:, first, 0] - self.index[:, second, 0]).T)[0]


def weight_index(experiment: Experiment) -> WeightIndex:
    """The paper's equation 1 for each pair of positions, averaged over those equally far apart."""
    seems = _congruent_means(experiment)
    found = defaultdict(list)
    for number, participant in enumerate(experiment.participants):
        design, counts = participant.design, participant.counts
        with np.errstate(invalid="ignore"):
            reported = counts @ design.positions / counts.sum(axis=2)
        for cell, (sound, picture) in enumerate(zip(design.auditory, design.visual, strict=True)):
            start, end = seems.get(sound, sound), seems.get(picture, picture)
            if abs(end - start) > 1e-9:
                disparity = round(float(abs(picture - sound)), 6)
                key = number, int(design.reports_visual[cell]), disparity
                found[key].append((reported[:, cell] - start) / (end - start))
    disparities = sorted({disparity for _, _, disparity in found})
    shape = len(experiment.participants), len(experiment.conditions), 2, len(disparities)
    index = np.full(shape, np.nan)
    for (number, report, disparity), cells in found.items():
        index[number, :, report, disparities.index(disparity)] = mean_and_error(np.array(cells))[0]
    return WeightIndex(disparities, index)


def weight_table(weights: WeightIndex, experiment: Experiment) -> Table:
    names = [participant.name for participant in experiment.participants]
    cells = product(names, experiment.conditions, REPORTS, weights.disparities)
    return [
        dict(zip(("participant", "condition", "report", "disparity"), cell, strict=True))
        | {"weight": float(denoised(weight))}
        for cell, weight in zip(cells, weights.index.flat, strict=True)
        if not np.isnan(weight)
    ]


def weight_tests(weights: WeightIndex, conditions: tuple[str, ...]) -> Table:
    """Every main effect and interaction, then those of the other factors within each report."""
    if not weights.disparities:
        return []
    asked = np.isfinite(weights.index).any(axis=(0, 1, 3))
    condition = [("", np.full(len(conditions), 1 / len(conditions))), *_pairs(conditions)]
    disparity = [("", np.full(len(weights.disparities), 1 / len(weights.disparities)))]
    if len(weights.disparities) > 1:  # The linear trend, as the change over the whole range.
        centred = np.array(weights.disparities) - np.mean(weights.disparities)
        disparity.append(
            ("disparity (high - low)", centred * np.ptp(centred) / (centred @ centred))
        )
    report = [("", asked / asked.sum())]
    if asked.all():
        report.append(("report (visual - auditory)", np.array([-1.0, 1.0])))

    def order(factors: tuple[_Contrast, ...]) -> tuple[int, list[bool]]:
        return sum(bool(name) for name, _ in factors), [not name for name, _ in factors]

    rows = []
    within = [(name, [("", np.eye(2)[n])]) for n, name in enumerate(REPORTS) if asked.all()]
    for trials, reports in [("all", report), *within]:
        for factors in sorted(product(condition, reports, disparity), key=order)[1:]:
            contrast = np.einsum("c,r,d->crd", *(levels for _, levels in factors))
            differences = weights.index[:, contrast != 0] @ contrast[contrast != 0]
            name = " × ".join(name for name, _ in factors if name)
            rows.append({"test": name, "report": trials} | permutation_test(differences)._asdict())
    return rows


def _pairs(conditions: tuple[str, ...]) -> Iterator[_Contrast]:
    levels = np.eye(len(conditions))
    for first, second in combinations(range(len(conditions)), 2):
        name = f"condition ({conditions[first]} - {conditions[second]})"
        yield name, levels[first] - levels[second]


def _congruent_means(experiment: Experiment) -> dict[float, float]:
    """Where a position is reported to be when both stimuli are there, over all participants."""
    totals: dict[float, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for participant in experiment.participants:
        design, counts = participant.design, participant.counts.sum(axis=0)
        for cell in np.flatnonzero(design.auditory == design.visual):
            totals[design.auditory[cell]] += counts[cell] @ design.positions, counts[cell].sum()
    return {position: total / trials for position, (total, trials) in totals.items()}
