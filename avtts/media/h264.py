"""Pictures as bare H.264 packets, one per frame, in groups that each decode on their own."""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

import av
import numpy as np

from avtts.media.colour import Planes

START_CODE = b"\0\0\1"
SEI = 6  # The kind of unit in which x264 writes its 600-byte list of settings.


class Quality(NamedTuple):
    group: int  # frames from one key frame to the next
    crf: float
    preset: str
    tune: str = "film"
    settings: tuple[str, ...] = ()  # of x264, where they differ from the preset


class PacketEncoder:
    """Encodes yuv420p pictures of one size. No frame refers to a later one."""

    def __init__(self, size: tuple[int, int], quality: Quality) -> None:
        self._codec = av.CodecContext.create("libx264", "w")
        self._codec.width, self._codec.height = size
        self._codec.pix_fmt = "yuv420p"
        self._codec.framerate, self._codec.time_base = Fraction(25), Fraction(1, 25)
        self._codec.thread_count = 1
        # The same pictures must give the same packets, since a voice is named by its digest.
        settings = f"keyint={quality.group}", "scenecut=0", "bframes=0", "cpu-independent=1"
        self._codec.options = {
            "preset": quality.preset,
            "tune": quality.tune,
            "crf": str(quality.crf),
            "x264-params": ":".join(settings + quality.settings),
        }
        self._count = 0
        self._packets: list[bytes] = []

    def add(self, picture: np.ndarray) -> None:
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture), "yuv420p")
        frame.pts = self._count
        self._count += 1
        self._encode(frame)

    def finish(self) -> list[bytes]:
        """One packet for each picture added."""
        self._encode(None)
        return self._packets

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._codec.encode(frame):
            units = bytes(packet).split(START_CODE)[1:]
            self._packets.append(b"".join(START_CODE + u for u in units if u[0] & 31 != SEI))


class PacketDecoder:
    """Decodes the packets of a group in order. A key frame starts a new group at any time."""

    def __init__(self) -> None:
        self._codec = av.CodecContext.create("h264", "r")
        self._codec.thread_count = 1

    def decode(self, packet: bytes | memoryview) -> av.VideoFrame | None:
        """The packet's frame, or None if the packet is damaged."""
        padded = av.Packet(len(packet))  # The decoder reads a little past the end.
        padded.update(packet)
        try:
            frames = self._codec.decode(padded)
        except av.FFmpegError:
            return None
        return frames[0] if frames and frames[0].format.name == "yuv420p" else None


def frame_planes(frame: av.VideoFrame) -> Planes:
    """Views of the planes of a planar YUV frame, without the padding of their rows."""
    kind = _sample_type(frame.format.name)
    return tuple(  # type: ignore[return-value]
        np.ndarray((plane.height, plane.width), kind, plane, 0, (plane.line_size, kind.itemsize))  # type: ignore[arg-type]
        for plane in frame.planes
    )


@cache
def _sample_type(format: str) -> np.dtype:
    return np.dtype(np.uint8 if av.VideoFormat(format).components[0].bits == 8 else "<u2")
