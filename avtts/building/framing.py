"""How much of a recording a voice shows, and at how many pixels."""

import math
from dataclasses import dataclass

from avtts.geometry import PATCH, Pose
from avtts.media.h264 import Quality

DEFAULT_SIZE = 720
# Head and shoulders, in eye distances.
WIDTH, HEIGHT, ABOVE_EYES = 5.75, 4.6, 2.0
SLIVER = 1.15  # A frame no more than this much larger than head and shoulders is kept whole.

PATCH_STEP = 32  # pixels; few distinct sizes keep decoders from starting afresh
COMPACT_PATCH = 224  # pixels at most


@dataclass(frozen=True)
class PictureFormat:
    """The choices that decide what is stored for a recording."""

    size: int = DEFAULT_SIZE  # the greatest height of the voice, in pixels
    compact: bool = False

    @property
    def patch_quality(self) -> Quality:
        if self.compact:  # Tuned for PSNR, x264 spends its few bits on lips and teeth, not on skin.
            return Quality(16, 27, "medium", "psnr")
        # `veryfast` is as sharp with a quarter fewer bytes, but twice as slow to write and to read.
        return Quality(8, 19, "ultrafast", settings=("subme=1", "8x8dct=1"))

    @property
    def background_quality(self) -> Quality:
        return Quality(1, 8, "medium", "stillimage")

    @property
    def upper_face_quality(self) -> Quality:
        return Quality(250, 20 if self.compact else 16, "veryfast", "fastdecode")

    def patch_pixels(self, frame_size: tuple[int, int], pose: Pose) -> int:
        """The side of a patch that holds all the detail that the voice can show of this face."""
        shown = abs(pose[0]) * min(1.0, self.size / head_and_shoulders(frame_size, pose)[3])
        pixels = math.ceil(PATCH.side * shown * 1.1 / PATCH_STEP) * PATCH_STEP
        return min(pixels, COMPACT_PATCH) if self.compact else pixels


def head_and_shoulders(frame_size: tuple[int, int], pose: Pose) -> tuple[int, int, int, int]:
    """The left, top, width and height of the part of a frame to show, all even."""
    eyes, middle = abs(pose[0]), pose[1]
    left, width = _span(middle.real - eyes * WIDTH / 2, eyes * WIDTH, frame_size[0])
    top, height = _span(middle.imag - eyes * ABOVE_EYES, eyes * HEIGHT, frame_size[1])
    return left, top, width, height


def _span(start: float, length: float, limit: int) -> tuple[int, int]:
    if length * SLIVER >= limit:
        length = limit
    return int(min(max(start, 0), limit - length)) // 2 * 2, int(length) // 2 * 2
