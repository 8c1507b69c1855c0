"""Simulated studies: how observers are drawn, and how well a fit finds them again."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avtts.errors import AvttsError
from avtts.lab.perception.results import Table, columns_of
from avtts.lab.perception.statistics import correlation
from avtts.tables import write_table

MAX_TRIALS = 1_000_000

Ranges = Mapping[str, tuple[float, float]]
"""For each parameter, the least and the greatest value in the population."""


@dataclass(frozen=True)
class Plan:
    """A study to simulate. `settings` are texts such as "p_common=0.2:0.8" or "lapse=0.02"."""

    participants: int
    model: str | None = None
    repetitions: int | None = None
    settings: Sequence[str] = ()
    seed: int = 0

    def choose_model(self, names: Sequence[str], default: str) -> str:
        if self.model is not None and self.model not in names:
            raise AvttsError(f"There is no model {self.model!r}. Choose from {', '.join(names)}.")
        return self.model or default

    def choose_repetitions(self, conditions: int, default: int) -> int:
        repetitions = self.repetitions or default
        if self.participants * conditions * repetitions > MAX_TRIALS:
            raise AvttsError(
                f"A simulation has at most {MAX_TRIALS:,} trials. "
                "Ask for fewer participants or repetitions."
            )
        return repetitions

    def ranges(self, limits: Ranges) -> dict[str, tuple[float, float]]:
        """The settings, each of which must lie within the `limits` of its name."""
        ranges = {}
        for setting in self.settings:
            name, _, text = map(str.strip, setting.partition("="))
            if name not in limits:
                raise AvttsError(f"The model has no parameter {name!r}. Set {', '.join(limits)}.")
            try:
                low, high = map(float, text.split(":") if ":" in text else (text, text))
            except ValueError:
                low = high = math.nan
            least, most = limits[name]
            if not least <= low <= high <= most:
                raise AvttsError(
                    f"Cannot set {setting!r}. Write {name}=VALUE or {name}=LOW:HIGH, "
                    f"with numbers from {least:g} to {most:g}."
                )
            ranges[name] = low, high
        return ranges


@dataclass(frozen=True)
class Simulation:
    """Trials in the columns that `fit` reads, and the true parameters of each observer."""

    trials: Table
    observers: Table

    def write_trials(self, folder: Path) -> Path:
        path = folder / "simulated-trials.csv"
        write_table(path, columns_of(self.trials[:1]), self.trials)
        return path

    def tables(self, fits: Table) -> dict[str, Table]:
        """The observers, and how their own model's `fits` agree with them."""
        model = self.observers[0]["model"]
        found = {row["participant"]: row for row in fits if row["model"] == model}
        recovery = []
        for name in self.observers[0]:
            if name not in ("participant", "model", "lapse"):
                pairs = [(row[name], found[row["participant"]][name]) for row in self.observers]
                true, fitted = np.array(pairs).T
                recovery.append(
                    {
                        "parameter": name,
                        "correlation": correlation(true, fitted),
                        "true_median": float(np.median(true)),
                        "fitted_median": float(np.median(fitted)),
                    }
                )
        return {"simulated-observers": self.observers, "simulated-recovery": recovery}


def draw_places(observers: int, parameters: int, random: np.random.Generator) -> np.ndarray:
    """Where each observer stands in each parameter's range, from 0 to 1.

    This is a Latin hypercube, so that even a small group covers every range evenly.
    """
    strata = random.random((observers, parameters)).argsort(axis=0)
    return (strata + random.random(strata.shape)) / observers


def draw_responses(
    probabilities: np.ndarray, lapse: float, repetitions: int, random: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """Pairs of cell and response, in shuffled blocks. On a lapse, any key is as likely."""
    cells, responses = probabilities.shape
    below = ((1 - lapse) * probabilities + lapse / responses).cumsum(axis=1)[:, :-1]
    for _ in range(repetitions):
        order = random.permutation(cells)
        chosen = (random.random((cells, 1)) > below[order]).sum(axis=1)
        yield from zip(order.tolist(), chosen.tolist(), strict=True)
