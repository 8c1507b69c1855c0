"""Principal components of more rows than are worth holding at once."""

import numpy as np


class Components:
    """Gathers the mean and covariance of rows, a batch at a time."""

    def __init__(self, columns: int) -> None:
        self._count = 0
        self._sum = np.zeros(columns)
        self._products = np.zeros((columns, columns))

    def learn(self, rows: np.ndarray) -> None:
        rows = rows.astype(float)
        self._count += len(rows)
        self._sum += rows.sum(axis=0)
        self._products += rows.T @ rows

    def basis(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The mean row, and the `count` orthonormal rows along which the others vary most."""
        mean = self._sum / self._count
        axes = np.linalg.eigh(self._products / self._count - np.outer(mean, mean))[1].T[::-1][
            :count
        ]
        largest = axes[np.arange(count), abs(axes).argmax(axis=1)]
        return mean, axes * np.sign(largest)[:, None]  # The same signs on every machine.
