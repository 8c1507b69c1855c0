"""Non-uniform time scaling by waveform similarity overlap-add (Verhelst and Roelands, 1993)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

HOP_SECONDS = 0.012
"""Half a window: about one period of a low voice."""
TOLERANCE_SECONDS = 0.007
"""How far a window may lie from where the map puts it: half a period at 70 Hz."""
_PULL = 0.02
"""What straying by the whole tolerance costs, in correlation. Of equal fits, the nearest wins."""


def wsola(
    samples: NDArray[np.float32], sample_rate: int, output: ArrayLike, source: ArrayLike
) -> NDArray[np.float32]:
    """Retime sound without changing its pitch. The result is `output[-1]` samples long.

    The knots (`output`, `source`), in samples, give a piecewise-linear map from the result to
    `samples`. Two knots with the same `output` skip the sound between them.
    """
    output, source = np.asarray(output, float), np.asarray(source, float)
    hop, reach = round(HOP_SECONDS * sample_rate), round(TOLERANCE_SECONDS * sample_rate)
    length, margin = round(output[-1]), 3 * hop + reach
    centres = np.arange(0, length + hop, hop)
    mapped = np.interp(centres, output, source) + np.maximum(centres - output[-1], 0)
    starts = np.rint(np.clip(mapped, 0, len(samples) + hop)).astype(np.int64) + margin - hop

    padded = np.pad(samples.astype(np.float64), (margin, margin + hop))
    window = np.sin(np.pi * np.arange(2 * hop) / (2 * hop)) ** 2
    energies = np.concatenate([[0], np.cumsum(padded * padded)])
    norms = np.sqrt(energies[2 * hop :] - energies[: -2 * hop] + 1e-9)
    pull = _PULL * np.abs(np.arange(-reach, reach + 1)) / reach

    result = np.zeros(centres[-1] + 2 * hop)
    natural = starts[0]  # The window that would continue the one before without a join.
    for centre, nominal in zip(centres.tolist(), starts.tolist(), strict=True):
        start = natural
        if natural != nominal:
            first, last = nominal - reach, nominal + reach
            fits = np.correlate(padded[first : last + 2 * hop], padded[natural:][: 2 * hop])
            start = first + (fits / (norms[first : last + 1] * norms[natural]) - pull).argmax()
        result[centre : centre + 2 * hop] += window * padded[start : start + 2 * hop]
        natural = start + hop
    return result[hop : hop + length].astype(np.float32)
