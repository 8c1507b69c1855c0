"""Read the stored patches of a voice, in the light of its background."""

from collections import OrderedDict
from typing import NamedTuple

import cv2
import numpy as np

from avtts.geometry import PATCH, quadratic
from avtts.media.colour import Planes
from avtts.media.h264 import PacketDecoder, frame_planes
from avtts.store.arrays import damaged
from avtts.store.packets import Packets
from avtts.store.pictures import Pictures

OPEN_GROUPS = 4
BLACK = 16
UNIT_GAIN = 64  # Gains are bytes, in which this means no change.
GAIN_PIXELS = 16
_BLACK = np.array([BLACK], float)  # a scalar, to OpenCV
_GAIN_TERMS = quadratic(PATCH.positions(GAIN_PIXELS)).astype(np.float32)


class Group:
    """The frames from one key frame on, each decoded when it or a later one is first wanted."""

    def __init__(self, packets: Packets, key: int, decoder: PacketDecoder, keep: bool) -> None:
        self.decoder = decoder
        self._packets, self._key, self._keep = packets, key, keep
        self._frames: list = []

    def planes(self, number: int) -> Planes:
        while self._key + len(self._frames) <= number:
            if self._frames and not self._keep:
                self._frames[-1] = None
            frame = self.decoder.decode(self._packets[self._key + len(self._frames)])
            if frame is None:
                raise damaged(self._packets.path, "holds a picture that cannot be decoded")
            self._frames.append(frame)
        return frame_planes(self._frames[number - self._key])

    def reaches(self, number: int) -> bool:
        """Whether a frame of this group is still to come, or was the last one decoded."""
        return number >= self._key + len(self._frames) - 1


class Patch(NamedTuple):
    planes: Planes  # square, of a size that depends on the recording
    shift: np.ndarray  # as in MATCH


class PatchReader:
    """Decodes patches, keeping a few groups open since units come in short runs. One per thread."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._rest: Patch | None = None
        self._groups: OrderedDict[int, tuple[Group, _Light | None, np.ndarray]] = OrderedDict()

    def read(self, frame: int) -> Patch:
        if frame != self._pictures.rest:
            return self._decoded(frame)
        self._rest = self._rest or self._decoded(frame)  # Every pause shows it.
        return self._rest

    def _decoded(self, frame: int) -> Patch:
        pictures = self._pictures
        utterance = pictures.utterance_of(frame)
        key = frame - (frame - pictures.first_frames.item(utterance)) % pictures.patch_group
        if key in self._groups:
            self._groups.move_to_end(key)
        else:
            full = len(self._groups) == OPEN_GROUPS
            decoder = self._groups.popitem(last=False)[1][0].decoder if full else PacketDecoder()
            group = Group(pictures.patches, key, decoder, keep=True)
            match = pictures.matches[utterance]
            light = _Light(match, len(group.planes(key)[0])) if match["light"].any() else None
            self._groups[key] = group, light, match["shift"]
        group, light, shift = self._groups[key]
        planes = group.planes(frame)
        return Patch(light.apply(planes) if light else planes, shift)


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
