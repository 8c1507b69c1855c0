"""Tell open eyes from blinks, by the contrast of the irises. The landmarks hardly follow a lid."""

import numpy as np
from numpy.typing import NDArray

from avtts.geometry import Pose, Square, view_between
from avtts.media.frames import Frame

EYES = Square(-0.48 - 0.06j, 0.96)
"""Its top eighth is the band that holds the eyes."""
SHUT, AJAR, OPEN = 0.7, 0.8, 0.88
"""Shares of the usual contrast."""
LONGEST_CLOSING = 0.13
"""Seconds."""


def iris_contrast(frame: Frame, pose: Pose) -> float:
    """The contrast from side to side within the eyes."""
    band = frame.crop_luma(view_between(EYES.pose(48), pose), (48, 6))
    eyes = band.reshape(6, 3, 16)[:, ::2].sum(axis=0, dtype=np.float32)
    return float(abs(eyes[:, 2:] - eyes[:, :-2]).sum() / (eyes.sum() + 1))


def openness(contrasts: NDArray) -> NDArray:
    """Each frame's iris contrast, as a share of that of open eyes."""
    return contrasts / (np.quantile(contrasts, 0.6) + 1e-6)


def open_runs(shares: NDArray) -> list[range]:
    """The runs of frames with open eyes, clear of the blinks around them."""
    unclear = np.convolve(shares < OPEN, np.ones(4))[1 : len(shares) + 1] > 0
    edges = np.flatnonzero(np.diff(np.r_[True, unclear, True])).tolist()
    return list(map(range, edges[::2], edges[1::2]))


def whole_blinks(shares: NDArray, length: int, fps: float, open: float = OPEN) -> list[range]:
    """The runs of `length` frames in which the eyes shut at once, open again, and stay open."""
    blinks = []
    for first in np.flatnonzero((shares[:-1] >= open) & (shares[1:] < open)).tolist():
        run = shares[first : first + length]
        lowest = int(run.argmin())
        shuts = run[lowest] < SHUT and lowest <= LONGEST_CLOSING * fps
        opens = run[-1] > open - 0.04 and (np.diff(run[lowest:]) > -0.05).all()
        if shuts and opens and len(run) == length:
            blinks.append(range(first, first + length))
    return blinks
