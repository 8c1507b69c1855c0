"""Tables with a row for each phone, kept in temporary files so that memory stays flat."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO

import numpy as np
from numpy.typing import NDArray

_BLOCK_ROWS = 256


def row_blocks(table: NDArray) -> Iterator[NDArray]:
    """A table's rows, a few at a time."""
    return (table[first : first + _BLOCK_ROWS] for first in range(0, len(table), _BLOCK_ROWS))


def stacked(blocks: Iterable[NDArray]) -> NDArray:
    """As `np.concatenate`, but mapped from a file."""
    return stacked_each([block] for block in blocks)[0]


def stacked_each(parts: Iterable[Sequence[NDArray]]) -> list[NDArray]:
    """Several tables, from parts that each have a block of every one."""
    with ExitStack() as stack:
        files: list[IO[bytes]] = []
        for blocks in parts:
            files = files or [stack.enter_context(tempfile.TemporaryFile()) for _ in blocks]
            for file, block in zip(files, blocks, strict=True):
                file.write(block.tobytes())
        return [
            np.asarray(np.memmap(file, like.dtype, "r")).reshape(-1, *like.shape[1:])
            for file, like in zip(files, blocks, strict=True)
        ]


def means_and_spreads(table: NDArray, rows: NDArray[np.int64]) -> NDArray[np.float32]:
    """(2, columns) the mean and standard deviation along the last axis, among some rows.

    They are NumPy's for the whole table, to the last bit: training magnifies any difference.
    """
    columns = table.shape[-1]
    if columns == 1:  # NumPy adds up a single column in another order.
        column = table[rows].astype(np.float32)
        return np.array([[column.mean()], [column.std()]])

    def values() -> Iterator[NDArray[np.float32]]:
        return (table[some].reshape(-1, columns).astype(np.float32) for some in row_blocks(rows))

    means = _mean_row(values(), columns)
    variances = _mean_row((np.square(block - means) for block in values()), columns)
    return np.array([means, np.sqrt(variances)])


def _mean_row(blocks: Iterable[NDArray[np.float32]], columns: int) -> NDArray[np.float32]:
    total, count = np.zeros(columns, np.float32), 0
    for block in blocks:
        total, count = np.vstack([total, block]).sum(axis=0), count + len(block)
    return total / np.float32(count)
