"""The part of a tracked face that the recognisers look at."""

from pathlib import Path

import cv2
import numpy as np

from avtts.building.framing import PictureFormat
from avtts.building.mouths import MouthTrack, track_mouths
from avtts.errors import UnusableRecording
from avtts.geometry import NOSE, OUTER, PATCH, Square, view_between
from avtts.lab.recognition.records import Mouth
from avtts.media.frames import warp
from avtts.media.h264 import PacketDecoder, frame_planes

MOUTH_VERSION = 1
"""Raise this with any change to what `mouth_of` gives."""
PIXELS = 24
SIDE = 0.72
"""Of the image, in eye distances. It hangs from the base of the nose, which speech leaves still."""
_OVERSAMPLING = 4


def mouth_of(track: MouthTrack, origin: float) -> Mouth:
    """The mouth of a track, with times from `origin` seconds."""
    decoder, fine, images = PacketDecoder(), _OVERSAMPLING * PIXELS, []
    packets = np.split(track.packets, track.sizes.cumsum()[:-1])
    for packet, nose in zip(packets, track.meshes[:, NOSE].mean(axis=1).tolist(), strict=True):
        frame = decoder.decode(packet.data)
        assert frame
        luma = frame_planes(frame)[0]
        view = view_between(Square(nose - SIDE / 2, SIDE).pose(fine), PATCH.pose(len(luma)))
        image = warp(luma, view, (fine, fine))
        images.append(cv2.resize(image, (PIXELS, PIXELS), interpolation=cv2.INTER_AREA))
    return Mouth(track.times - origin, track.tracked, track.meshes[:, OUTER], np.array(images))


def watch(path: Path, start: float, end: float, origin: float) -> Mouth:
    """Track the mouth from `start` to `end` seconds of a video, or raise `UnusableRecording`."""
    (track,) = track_mouths(path, [(start, end)], PictureFormat())
    if isinstance(track, UnusableRecording):
        raise track
    return mouth_of(track, origin)
