"""Expressions as arrays, to which movements add."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from avtts.face.expression import Expression


def ease(share: NDArray) -> NDArray[np.float64]:
    """From 0 to 1 as a pendulum swings. It is level outside that range."""
    return np.sin(np.pi / 2 * share.clip(0, 1)) ** 2


class Channels:
    """The fields of `Expression`, each with a value for each of some ascending times."""

    def __init__(self, times: NDArray[np.float64]) -> None:
        self.times = times
        self.values = {
            name: np.zeros(len(times), type(zero))
            for name, zero in Expression._field_defaults.items()
        }

    def add(self, amounts: NDArray, where: slice, **sizes: complex) -> None:
        for name, size in sizes.items():
            self.values[name][where] += size * amounts

    def gesture(
        self, first: float, last: float, rise: float, fall: float, **sizes: complex
    ) -> None:
        """Rise to `sizes` by the time `first`, stay there until `last`, and fall back."""
        where = slice(*self.times.searchsorted([first - rise, last + fall]))
        times = self.times[where]
        self.add(ease((times - first) / rise + 1) - ease((times - last) / fall), where, **sizes)

    def expressions(self) -> Iterator[Expression]:
        return map(Expression, *(values.tolist() for values in self.values.values()))
