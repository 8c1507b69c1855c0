"""Keeping freed memory for the next sentence or frame."""

import numpy as np

_LARGEST_KEPT = 12 << 20
"""Bytes. Up to twice as many may lie unused."""


def keep_freed_memory() -> None:
    """Spare each large temporary array its page faults, which take an eighth of a speech's time.

    glibc hands large blocks back to the system, until it has once freed a larger one (see
    M_MMAP_THRESHOLD in mallopt(3)). Elsewhere this does nothing.
    """
    np.empty(_LARGEST_KEPT, np.uint8)
