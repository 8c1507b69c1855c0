"""What an observer answers who binds a heard and a seen syllable, and then fuses them.

A syllable lies on one axis, its place of articulation, which boundaries cut into the responses.
A row of parameters holds, in this order: the means of the heard and then the seen syllables, the
log variances at each level of noise in sound and then in the picture, the boundaries, and one
binding parameter for each asynchrony that the model leaves free.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr

from avtts.lab.perception.optimise import response_probabilities

AXIS = (-5.0, 5.0)
"""Where means and boundaries may lie. It sets the unit in which precision is penalised."""
VARIANCE_RANGE = (1e-4, 1e4)


class Model(NamedTuple):
    name: str
    binding: Literal["prior_variance", "p_separate"] | None
    full: bool  # Whether binding is free for synchronous stimuli too.


MODELS = (
    Model("mle", None, full=False),
    Model("joint-prior-reduced", "prior_variance", full=False),
    Model("joint-prior-full", "prior_variance", full=True),
    Model("bci-reduced", "p_separate", full=False),
    Model("bci-full", "p_separate", full=True),
)


class Condition(NamedTuple):
    """A kind of trial. An absent modality has an empty syllable and an empty noise level."""

    auditory: str
    visual: str
    auditory_noise: str
    visual_noise: str
    asynchrony: float  # ms

    @property
    def audiovisual(self) -> bool:
        return bool(self.auditory and self.visual)

    def cues(self) -> list[tuple[str, str]]:
        """The names of the mean and the precision of each cue. The reported cue is first."""
        heard = ("auditory", self.auditory, self.auditory_noise)
        seen = ("visual", self.visual, self.visual_noise)
        return [
            (f"mean_{sense}_{syllable}", f"precision_{sense}_{noise}")
            for sense, syllable, noise in (heard, seen)
            if syllable
        ]


def binding_name(kind: str, asynchrony: float) -> str:
    return f"{kind}_{asynchrony:g}ms"


@dataclass(frozen=True, eq=False)
class Observer:
    """A model laid over some conditions: where its parameters stand, and what they predict."""

    model: Model
    conditions: tuple[Condition, ...]
    responses: int

    @cached_property
    def names(self) -> list[str]:
        """Of the parameters, as `to_values` gives them."""
        cues = [cue for condition in self.conditions for cue in condition.cues()]
        names = [
            name
            for group in zip(*cues, strict=True)
            for name in sorted(dict.fromkeys(group), key=lambda name: name.split("_")[1])
        ]
        names += [f"boundary_{number}" for number in range(1, self.responses)]
        return names + list(dict.fromkeys(filter(None, map(self._binding, self.conditions))))

    def kind(self, start: str) -> np.ndarray:
        """Which parameters have names that start so."""
        return np.char.startswith(self.names, start)

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, parameters)."""
        bounds = np.repeat(np.array(AXIS)[:, None], len(self.names), axis=1)
        bounds[:, self.kind("precision")] = np.log(VARIANCE_RANGE)[:, None]
        bounds[:, self.kind("prior_variance")] = [[0], [np.log1p(VARIANCE_RANGE[1])]]
        bounds[:, self.kind("p_separate")] = [[0], [1]]
        return bounds

    def to_values(self, row: np.ndarray) -> dict[str, float]:
        """A row of parameters in the paper's terms."""
        values = np.where(self.kind("precision"), np.exp(-row), row)
        values = np.where(self.kind("prior_variance"), np.expm1(row), values)
        values[self._boundaries] = np.sort(values[self._boundaries])
        return dict(zip(self.names, values.tolist(), strict=True))

    def from_values(self, values: dict[str, float]) -> np.ndarray:
        """The inverse of `to_values`. A binding parameter that is not given is zero."""
        row = np.array([values.get(name, 0.0) for name in self.names])
        row[self.kind("precision")] = -np.log(row[self.kind("precision")])
        row[self.kind("prior_variance")] = np.log1p(row[self.kind("prior_variance")])
        return row

    def auditory_weights(self, row: np.ndarray) -> np.ndarray:
        """The weight of sound in the mean percept of each audiovisual condition; others have 1."""
        _, _, own, other, binding = np.append(row, [0])[self._slots]
        separate = binding if self.model.binding == "p_separate" else 0
        weight = self._weight(np.exp(own), np.exp(other), binding)[0]
        return separate + (1 - separate) * weight

    def predict(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Response probabilities (rows, conditions, responses), and their derivatives.

        Those are (rows, parameters, conditions, responses).
        """
        count, size = rows.shape
        padded = np.column_stack([rows, np.zeros(count)])  # An unused slot reads this zero.
        own_mean, other_mean, own, other, binding = padded[:, self._slots].transpose(1, 0, 2)
        own, other = np.exp(own), np.exp(other)
        order = self._boundaries[rows[:, self._boundaries].argsort(axis=1)].T
        boundaries = rows[np.arange(count), order][..., None]  # (boundaries, rows, 1)

        weight, total = self._weight(own, other, binding)
        sigma = np.sqrt(weight * own)
        z = (boundaries - other_mean - weight * (own_mean - other_mean)) / sigma
        below, density = ndtr(z), _density(z)
        by_weight = -density * ((own_mean - other_mean) / sigma + z / (2 * weight))
        by_spread = by_weight * (1 - weight) / total
        by_boundary = density / sigma
        slopes = np.array(
            [
                -by_boundary * weight,
                -by_boundary * (1 - weight),
                -density * z / 2 - by_weight * weight * (1 - weight),
                by_spread * other,
                by_spread * 2 * np.exp(binding),
                by_boundary,
            ]
        )
        if self.model.binding == "p_separate":
            z = (boundaries - own_mean) / np.sqrt(own)
            alone, density = ndtr(z), _density(z) * binding
            slopes *= 1 - binding
            slopes[0] -= density / np.sqrt(own)
            slopes[2] -= density * z / 2
            slopes[4] = alone - below
            slopes[5] += density / np.sqrt(own)
            below = below + binding * (alone - below)

        cells = np.arange(len(self.conditions))
        derivatives = np.zeros((count, size + 1, len(cells), self.responses))
        between = response_probabilities(slopes[:5].transpose(2, 0, 3, 1), total=0)
        derivatives[:, self._slots, cells] = between
        for number, (parameter, slope) in enumerate(zip(order, slopes[5], strict=True)):
            derivatives[np.arange(count), parameter, :, number] = slope
            derivatives[np.arange(count), parameter, :, number + 1] = -slope
        return response_probabilities(below.transpose(1, 2, 0)), derivatives[:, :size]

    def _weight(
        self, own: np.ndarray, other: np.ndarray, binding: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The reported cue's weight in fusion (the paper's equation 3), and its denominator."""
        spread = other + 2 * np.expm1(binding) if self.model.binding == "prior_variance" else other
        total = spread + own
        return np.where(self._slots[1] < 0, 1.0, spread / total), total

    def _binding(self, condition: Condition) -> str | None:
        if (
            self.model.binding
            and condition.audiovisual
            and (self.model.full or condition.asynchrony)
        ):
            return binding_name(self.model.binding, condition.asynchrony)
        return None

    @cached_property
    def _boundaries(self) -> np.ndarray:
        return np.flatnonzero(self.kind("boundary"))

    @cached_property
    def _slots(self) -> np.ndarray:
        """(5, conditions): where two means, two variances and the binding stand; -1 for none."""
        slots = []
        for condition in self.conditions:
            own, other, *_ = *condition.cues(), (None, None)
            names = own[0], other[0], own[1], other[1], self._binding(condition)
            slots.append([self.names.index(name) if name else -1 for name in names])
        return np.array(slots).T


def _density(z: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi)
