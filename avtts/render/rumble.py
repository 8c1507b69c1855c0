"""Taking out what lies below any voice. Rumble differs from take to take, so it thumps at joins."""

import numpy as np

from avtts.media.formats import Samples
from avtts.render.blocks import glide, in_blocks

_CUTOFF, _COARSE_RATE = 52, 500
"""Hz. The rumble is found at the coarse rate, which takes a tenth of the time."""
_TAPS = np.arange(-22, 23)
_LOW_PASS = np.sinc(2 * _CUTOFF / _COARSE_RATE * _TAPS) * np.hamming(len(_TAPS))
_LOW_PASS = (_LOW_PASS / _LOW_PASS.sum()).astype(np.float32)


def without_rumble(samples: Samples, sample_rate: int) -> Samples:
    """A zero-phase high-pass filter, which stops 35 Hz and passes 70."""
    size = sample_rate // _COARSE_RATE
    blocks = in_blocks(samples, size)
    rising = np.arange(size, dtype=np.float32) / size
    coarse = np.zeros(len(blocks) + 1, np.float32)  # Means under triangles, at the blocks' edges.
    coarse[:-1] = np.einsum("ij,j->i", blocks, (1 - rising) / size)
    coarse[1:] += np.einsum("ij,j->i", blocks, rising / size)
    blocks -= glide(np.convolve(coarse, _LOW_PASS)[_TAPS[-1] : -_TAPS[-1]], size)
    return blocks.ravel()[: len(samples)]
