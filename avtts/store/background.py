"""What a voice of format 2 knows of its background: the person in it, and how their eyes move."""

from pathlib import Path

import numpy as np

from avtts.store.arrays import damaged, load_array
from avtts.store.packets import Packets

RUN = np.dtype([("first", "<i4"), ("count", "<i4"), ("blink", "?")])
LANDMARKS = 468


class StoredPerson:
    """The files, mapped."""

    def __init__(self, folder: Path, size: tuple[int, int]) -> None:
        self.matte = load_array(folder, "background-matte")
        """uint8 (height, width): 255 on the person."""
        self.landmarks = load_array(folder, "background-landmarks")
        """(LANDMARKS, 2) pixels."""
        self.upper_faces = Packets(folder, "upper-faces")
        """Eyes and brows, ready to lie on the background. Each run is one group."""
        self.box = load_array(folder, "upper-box")
        """Their left, top, width and height, in even pixels."""
        self.runs = load_array(folder, "upper-runs")
        """A RUN record for each stretch and each blink."""
        self.movement = load_array(folder, "upper-movement")
        """(upper faces, 3) the head's shift across and down, in eye spans, and its roll."""
        if not self._agree(size):
            raise damaged(folder, "holds a background whose parts do not belong together")

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / "background-matte.npy").exists()

    def _agree(self, size: tuple[int, int]) -> bool:
        box, runs = self.box, self.runs
        return bool(
            (self.matte.dtype, self.matte.shape) == (np.uint8, size[::-1])
            and self.landmarks.shape == (LANDMARKS, 2)
            and box.shape == (4,)
            and np.all((box >= 0) & (box % 2 == 0))
            and np.all(box[:2] + box[2:] <= size)
            and runs.dtype == RUN
            and np.array_equal(runs["first"] + runs["count"], runs["count"].cumsum())
            and self.movement.shape == (runs["count"].sum(), 3) == (len(self.upper_faces), 3)
        )
