"""The person in a voice's background, with the stretches and blinks that were recorded of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.face.upper_face import Box, upper_box
from avtts.geometry import Pose, view_between
from avtts.media.colour import Planes, joined
from avtts.media.frames import DOUBLE, HALF, Frame, warp
from avtts.store.background import StoredPerson
from avtts.store.patches import GroupReader
from avtts.store.pictures import Pictures

Reader = Callable[[range, int], Planes]
"""Gives the upper face of a number, from the run that holds it."""


class Person(NamedTuple):
    picture: NDArray[np.uint8]
    """yuv420p, with the eyes open and the lips shut."""
    pose: Pose
    landmarks: NDArray
    """(468, 2) pixels."""
    matte: NDArray[np.uint8]
    box: Box
    """Of the upper faces."""
    stretches: list[range]
    blinks: list[range]
    movement: NDArray[np.float32]
    """As `head_movement` gives it, for each upper face of a stretch."""
    new_reader: Callable[[], Reader]

    def reduced(self, zoom: float) -> "Person":
        """The same person in a smaller picture."""
        height, width = self.matte.shape
        size = 2 * round(width * zoom / 2), 2 * round(height * zoom / 2)
        offset = (zoom - 1) / 2
        pose = self.pose[0] * zoom, self.pose[1] * zoom + complex(offset, offset)
        view, box = view_between(pose, self.pose), upper_box(pose, size)
        in_box = view_between(box.pose(pose), self.box.pose(self.pose))

        def read(whole: Reader, run: range, number: int) -> Planes:
            y, *chroma = whole(run, number)
            half = box.width // 2, box.height // 2
            u, v = (warp(plane, HALF @ in_box @ DOUBLE, half) for plane in chroma)
            return warp(y, in_box, box[2:]), u, v

        return self._replace(
            picture=Frame.from_yuv(self.picture).crop(view, size),
            pose=pose,
            landmarks=self.landmarks * zoom + offset,
            matte=warp(self.matte, view, size),
            box=box,
            new_reader=lambda: partial(read, self.new_reader()),
        )


def stored_person(pictures: Pictures, stored: StoredPerson) -> Person:
    runs: tuple[list[range], list[range]] = [], []
    for first, count, blink in stored.runs.tolist():
        runs[blink].append(range(first, first + count))
    return Person(
        joined(GroupReader(pictures.background)(range(1), 0)),
        tuple(pictures.poses[0].tolist()),
        stored.landmarks,
        stored.matte,
        Box(*stored.box.tolist()),
        *runs,
        stored.movement,
        partial(GroupReader, stored.upper_faces),
    )
