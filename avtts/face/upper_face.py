"""The upper face: the part of a recorded face, eyes and brows, that its own recordings replay."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.face.landmarks import ramp
from avtts.face.motion.blinks import BLINK_SECONDS
from avtts.face.warp import Region
from avtts.geometry import Pose

MIDDLE, REACH = -0.1j, 0.72 + 0.34j
"""In face space: its middle, and from there to its corner."""
EYE_MIDDLE, EYE_REACH = 0.35, 0.3 + 0.16j
"""Likewise of what a blink shows of the right eye."""
SHORTEST_STRETCH, LONGEST_STRETCH = 0.6, 2.6
"""Seconds."""
MOVEMENT_SECONDS = 0.08
"""The standard deviation by which the head's recorded movement is smoothed."""


class Box(NamedTuple):
    """Even pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def slices(self) -> Region:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def pose(self, pose: Pose) -> Pose:
        """A pose in the whole picture, as one in the box."""
        return pose[0], pose[1] - complex(self.left, self.top)


def upper_box(pose: Pose, size: tuple[int, int]) -> Box:
    """The part of a picture that holds the upper face."""
    corners = (MIDDLE + np.outer([-1, 1], [REACH, REACH.conjugate()]).ravel()) * pose[0] + pose[1]
    places = np.array([corners.real, corners.imag])
    first = places.min(axis=1).clip(0, np.subtract(size, 16)).astype(int) // 2 * 2
    last = (places.max(axis=1).astype(int) // 2 * 2 + 2).clip(first + 16, size)
    return Box(*first.tolist(), *(last - first).tolist())


def opacities(pose: Pose, box: Box) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """How much of each of the box's pixels a stretch shows, and how much a blink does."""
    scale, shift = box.pose(pose)
    places = (np.arange(box.width) + 1j * np.arange(box.height)[:, None] - shift) / scale

    def rounded(offsets: NDArray, reach: complex, solid: float) -> NDArray[np.float32]:
        x, y = offsets.real / reach.real, offsets.imag / reach.imag
        distance = np.cbrt(abs(x) ** 3 + abs(y) ** 3)
        return ramp(distance, 0.96, solid).astype(np.float32)

    from_eye = abs(places.real) - EYE_MIDDLE + 1j * (places.imag + 0.02)
    return rounded(places - MIDDLE, REACH, 0.68), rounded(from_eye, EYE_REACH, 0.6)


def blink_frames(fps: float) -> int:
    """The length of a recorded blink."""
    return ceil(BLINK_SECONDS * fps)


def head_movement(poses: Sequence[Pose] | NDArray, fps: float) -> NDArray[np.float32]:
    """(frames, 3) shift across, shift down and roll, less what would keep it from ending at 0."""
    scales, shifts = np.array(poses).T
    moves = (shifts + 0.3j * scales) / scales.mean()
    values = np.array([moves.real, moves.imag, np.angle(scales / scales.mean())]).T
    apart = np.subtract.outer(*[np.arange(len(values))] * 2) / (MOVEMENT_SECONDS * fps)
    weights = np.exp(-(apart**2) / 2)
    values = weights @ values / weights.sum(axis=1, keepdims=True)
    return (values - np.linspace(values[0], values[-1], len(values))).astype(np.float32)
