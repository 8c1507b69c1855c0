"""Sound as rows of equal length, so that a value for each row can act on it cheaply."""

import numpy as np
from numpy.typing import NDArray

from avtts.media.formats import Samples


def in_blocks(samples: Samples, size: int, spare: int = 0) -> Samples:
    """(blocks, size) a copy, filled up with silence, and with `spare` silent blocks at each end."""
    blocks = np.zeros((-(-len(samples) // size) + 2 * spare, size), np.float32)
    blocks.ravel()[spare * size :][: len(samples)] = samples
    return blocks


def glide(values: NDArray, size: int) -> Samples:
    """(blocks, size) straight lines through `values` (blocks + 1,) at the edges of the blocks."""
    values = values.astype(np.float32)
    lines = (values[1:] - values[:-1])[:, None] * (np.arange(size, dtype=np.float32) / size)
    lines += values[:-1, None]
    return lines
