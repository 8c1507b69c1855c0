"""Read the stored patches of a voice, in the light of its background."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from avtts.geometry import PATCH, quadratic
from avtts.media.colour import Planes
from avtts.media.h264 import PacketDecoder, frame_planes
from avtts.pool import Pool
from avtts.store.arrays import damaged
from avtts.store.packets import Packets
from avtts.store.pictures import Pictures

BLACK = 16
UNIT_GAIN = 64  # Gains are bytes, in which this means no change.
GAIN_PIXELS = 16
_BLACK = np.array([BLACK], float)  # a scalar, to OpenCV
_GAIN_TERMS = quadratic(PATCH.positions(GAIN_PIXELS)).astype(np.float32)


class GroupReader:
    """Decodes packets whose groups each start with a key frame. It is quickest going forwards."""

    def __init__(self, packets: Packets) -> None:
        self._packets, self._decoder = packets, PacketDecoder()
        self._decoded = range(0)
        """Of the group in hand."""

    def __call__(self, group: range, number: int) -> Planes:
        done, self._decoded = self._decoded, range(0)
        goes_on = done.start == group.start and done.stop <= number + 1
        for each in range(done.stop if goes_on else group.start, number + 1):
            if (frame := self._decoder.decode(self._packets[each])) is None:
                raise damaged(self._packets.path, "holds a picture that cannot be decoded")
            self._frame = frame
        self._decoded = range(group.start, number + 1)
        return frame_planes(self._frame)


class Patch(NamedTuple):
    planes: Planes  # square, of a size that depends on the recording
    shift: np.ndarray  # as in MATCH


class PatchReader:
    """It is quickest going forwards. Threads may share one."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures, self._readers = pictures, Pool(partial(GroupReader, pictures.patches))
        self._light = lru_cache(4)(lambda number, pixels: _Light(pictures.matches[number], pixels))
        self._rest: Patch | None = None

    def read(self, frame: int) -> Patch:
        if frame != self._pictures.rest:
            return self._decoded(frame)
        self._rest = self._rest or self._decoded(frame)  # Every pause shows it.
        return self._rest

    def in_turn(self, frames: Sequence[int]) -> Iterator[Patch]:
        """The patches of frames in any order. Each group is decoded once, when first wanted."""
        uses, groups = Counter(frames), defaultdict(list)
        for frame in sorted(uses):
            groups[self._pictures.group_of(frame)].append(frame)
        ready: dict[int, Patch] = {}
        for frame in frames:
            if frame not in ready:
                ready |= {each: self.read(each) for each in groups[self._pictures.group_of(frame)]}
            uses[frame] -= 1
            yield ready[frame] if uses[frame] else ready.pop(frame)

    def _decoded(self, frame: int) -> Patch:
        utterance = self._pictures.utterance_of(frame)
        with self._readers.lent() as read:
            planes = read(self._pictures.group_of(frame), frame)
        match = self._pictures.matches[utterance]
        if match["light"].any():
            planes = self._light(utterance, len(planes[0])).apply(planes)
        return Patch(planes, match["shift"])


class _Light:
    """The change of light and colour that fits one utterance to the background."""

    def __init__(self, match: np.ndarray, pixels: int) -> None:
        gain = cv2.convertScaleAbs(np.exp(_GAIN_TERMS @ match["light"]), alpha=UNIT_GAIN)
        self._gain = cv2.resize(gain, (pixels, pixels))
        self._chroma = match["chroma"][[0, 0, 1]]  # OpenCV is ten times as quick with three rows.

    def apply(self, planes: Planes) -> Planes:
        y, u, v = planes
        _, u, v = cv2.split(cv2.transform(cv2.merge([cv2.resize(y, u.shape), u, v]), self._chroma))
        lit = cv2.multiply(cv2.subtract(y, _BLACK), self._gain, scale=1 / UNIT_GAIN)
        return cv2.add(lit, _BLACK), u, v
