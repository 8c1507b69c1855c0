"""The mel bands in which spectra are measured when building, and shaped when speaking."""

import numpy as np
from numpy.typing import NDArray

BANDS = 32
CEPSTRA = 12
"""The terms that are kept of the cosine transform of the bands' log power, after the first."""
LOWEST, HIGHEST = 60.0, 7600.0


def band_places(rate: int, size: int) -> NDArray[np.float64]:
    """Where each bin of a real FFT lies among the bands, whose centres are at 0, 1, 2 and so on."""
    lowest, highest = np.log1p(np.array([LOWEST, HIGHEST]) / 700)
    mel = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
    return (mel - lowest) / (highest - lowest) * (BANDS + 1) - 1
