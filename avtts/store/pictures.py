"""The pictures of a voice: a patch of lower face for each frame, and a background to lay it on.

A position is the complex number x + iy, with y down. In *face space* the unit is the distance
between the outer corners of the eyes, and zero lies midway between them. A *pose* (a, b) takes
face space to pixels: a * z + b. docs/pictures.md lists the files.
"""

from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.store.arrays import damaged, load_array
from avtts.store.packets import Packets

Pose = tuple[complex, complex]


class Square(NamedTuple):
    """The part of face space that a square image covers."""

    corner: complex
    side: float

    def pose(self, pixels: int) -> tuple[float, complex]:
        """The pose of the face in such an image, `pixels` wide."""
        scale = pixels / self.side
        return scale, -self.corner * scale - (0.5 + 0.5j)

    def positions(self, pixels: int) -> np.ndarray:
        """Where each pixel of such an image lies in face space."""
        scale, shift = self.pose(pixels)
        steps = np.arange(pixels)
        return (steps + 1j * steps[:, None] - shift) / scale


PATCH = Square(-0.64 + 0.36j, 1.28)
FIELD = Square(-1.0 + 0.2j, 2.0)  # what `Pictures.fields` cover

# The points of a mesh. A lip contour runs: left corner, upper lip, right corner, lower lip.
OUTER, INNER = slice(0, 20), slice(20, 40)
LIPS = slice(0, 40)
JAW = slice(40, 53)  # left to right
NOSE = slice(53, 56)  # its base, left to right
CHIN = 46
MESH_POINTS = 56


def quadratic(positions: np.ndarray) -> np.ndarray:
    """The six terms of a smooth field over the patch, along a new last axis."""
    x, y = positions.real, positions.imag - 1
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def pose_matrix(scale: complex, shift: complex) -> np.ndarray:
    """A pose as a 3x3 matrix."""
    return np.array(
        [[scale.real, -scale.imag, shift.real], [scale.imag, scale.real, shift.imag], [0, 0, 1]]
    )


def view_between(target: Pose, source: Pose) -> np.ndarray:
    """The 3x3 map from the pixels of one picture to those of another, given the face's poses."""
    scale = source[0] / target[0]
    return pose_matrix(scale, source[1] - scale * target[1])


HEADER = np.dtype(
    [
        ("fps", "<i4", 2),
        ("size", "<i4", 2),
        ("rest", "<i8"),
        ("patch_group", "<i4"),
        ("background_group", "<i4"),
        ("chin", "<f4"),  # the y of the background's chin, in face space
    ]
)
OPENING_STEP = 0.002
FIRMLY_SHUT = 0.005  # an opening that is still tracked as shut once the frame is drawn
# How an utterance's patches are made to fit the background. Its patches show at z + shift(z) what
# belongs at z; their luma is multiplied by exp(light(z)), and chroma takes (Y, U, V, 1) to (U, V).
# Where light is all zeros, the colours are left alone.
MATCH = np.dtype([("shift", "<c8", 6), ("light", "<f4", 6), ("chroma", "<f4", (2, 4))])


class Pictures:
    """The picture files of a voice's media folder, mapped."""

    def __init__(self, folder: Path) -> None:
        header = load_array(folder, "pictures")
        if header.dtype != HEADER or header.shape != (1,) or header["fps"].min() < 1:
            raise damaged(folder / "pictures.npy", "does not describe pictures")
        fps, size, self.rest, self.patch_group, self.background_group, self.chin = header.item()
        self.fps = Fraction(*fps.tolist())
        self.size: tuple[int, int] = tuple(size.tolist())
        self.times = load_array(folder, "frame-times")
        """Each frame's timestamp on the voice's sample axis."""
        self.first_frames = load_array(folder, "first-frames")
        """Where each utterance's frames start, and the last one's end."""
        self.tracked = load_array(folder, "tracked")
        """Whether each frame shows the face. One that does not repeats a neighbour."""
        self.matches = load_array(folder, "matches")
        """A MATCH record for each utterance."""
        self.poses = load_array(folder, "background-poses")
        """The pose in each background frame, of shape (frames, 2)."""
        self.patches, self.background = Packets(folder, "patches"), Packets(folder, "background")
        self._opening, self._codes, self._basis, self._fields = (
            load_array(folder, name)
            for name in ("opening", "mesh-codes", "mesh-basis", "background-fields")
        )
        if not self._agree():
            raise damaged(folder, "holds pictures that do not belong together")

    @cached_property
    def opening(self) -> np.ndarray:
        """Each frame's gap between the inner lips, over the distance between the eyes."""
        return (self._opening + np.float32(0.5)) * np.float32(OPENING_STEP)

    @cached_property
    def fields(self) -> np.ndarray:
        """Two images of FIELD, 0 to 1: the patch's opacity, and how far skin follows the jaw."""
        return self._fields.astype(np.float32) / 255

    def mesh(self, frames: int | slice | np.ndarray) -> np.ndarray:
        """The meshes of frames in face space, fitted to the background: (..., MESH_POINTS)."""
        return self._basis[0] + self._codes[frames] @ self._basis[1:]

    def utterance_of(self, frame: int) -> int:
        return int(self.first_frames.searchsorted(frame, "right")) - 1

    def _agree(self) -> bool:
        frames = (len(self.patches),)
        return (
            self.times.shape == self.tracked.shape == self._opening.shape == frames
            and self._codes.shape == (*frames, len(self._basis) - 1)
            and self.first_frames[-1:].tolist() == [*frames]
            and (self.matches.dtype, len(self.matches)) == (MATCH, len(self.first_frames) - 1)
            and self.poses.shape == (len(self.background), 2)
            and 0 <= self.rest < frames[0]
            and min(self.patch_group, self.background_group, len(self.background)) > 0
        )
