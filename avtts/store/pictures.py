"""The pictures of a voice: a patch of lower face for each frame, and a background to lay it on."""

from fractions import Fraction
from functools import cached_property
from pathlib import Path

import numpy as np

from avtts.store.arrays import Mapped, damaged, load_array
from avtts.store.background import StoredPerson
from avtts.store.packets import Packets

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
# How an utterance's patches are made to fit the background. Its patches show at z + shift(z) what
# belongs at z; their luma is multiplied by exp(light(z)), and chroma takes (Y, U, V, 1) to (U, V).
# Where light is all zeros, the colours are left alone.
MATCH = np.dtype([("shift", "<c8", 6), ("light", "<f4", 6), ("chroma", "<f4", (2, 4))])


class Pictures(Mapped):
    """The picture files of a voice's media folder, mapped."""

    def __init__(self, folder: Path, compact: bool = False) -> None:
        self.compact = compact
        """Whether the patches were compressed so far that the skin lost its grain."""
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
        self.person = StoredPerson(folder, self.size) if StoredPerson.is_in(folder) else None
        """None in format 1, whose background is a loop and not one frame."""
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

    def group_of(self, frame: int) -> range:
        """The patches that are decoded from the same key frame. An utterance may end sooner."""
        key = frame - (frame - self.first_frames.item(self.utterance_of(frame))) % self.patch_group
        return range(key, key + self.patch_group)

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
