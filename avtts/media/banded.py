"""H.264 of a picture that moves only in a band at its foot, as a slide with a presenter does.

x264 spends most of its time on finding out that the slide is still. So each frame is made of two
slices, and between key frames x264 sees only the band. The upper slice then says "as before",
which is always the same few bytes. The result is an ordinary stream.

Slices from two encoders fit together because both have the same settings and count the same
frames, no filter runs across the seam, and nothing in the band refers to what is above it.
"""

from itertools import count

import av
import numpy as np
from av.video.frame import PictureType
from numpy.typing import NDArray

from avtts.media.colour import joined, planes
from avtts.media.formats import Screen
from avtts.media.h264 import START_CODE

KEY_SECONDS = 20
"""The longest time between key frames. Each holds the whole slide, finely."""
_BLOCK = 16
"""Pixels in the side of a macroblock."""
_REACH = 32
"""Of a motion vector, up or down. The band starts further than this above all that moves."""
_FRAME_NUMBERS = 16
_SLICES = (1, 5)
"""The kinds of unit that hold a picture."""
_FIRST_BLOCKS = range(4095, 8191)
"""A slice starts with the number of its first macroblock, in 1 bit for zero and in 25 for these.
That is three bytes more, so the rest of a slice that is moved there stays as it is."""


def band_top(screen: Screen) -> int:
    """The first row of the band, or 0 if the screen has too little that is still."""
    across = -(-screen.width // _BLOCK)
    rows = min((screen.still_rows - _REACH) // _BLOCK - 1, _FIRST_BLOCKS[-1] // across)
    return rows * _BLOCK if rows * across in _FIRST_BLOCKS else 0


def slide_options(screen: Screen) -> dict[str, str]:
    """For x264, with or without a band. Nothing looks ahead, so each frame comes out at once."""
    blocks = band_top(screen) // _BLOCK * -(-screen.width // _BLOCK)
    params = (
        f"slice-max-mbs={blocks}:mvrange={_REACH}:no-deblock=1:keyint=infinite:ipratio=2.5"
        ":scenecut=0:weightp=0:psy=0:subme=1:ref=1"
    )
    options = {"preset": "superfast", "tune": "zerolatency", "qp": "26", "forced-idr": "1"}
    return options | {"threads": "1", "x264-params": params}


class BandedEncoder:
    """Encodes the pictures of a stream that has `slide_options` and a `band_top`."""

    def __init__(self, stream: av.VideoStream, screen: Screen) -> None:
        self._stream, self._whole = stream, stream.codec_context
        self._top, self._fps, self._calls = band_top(screen), screen.fps, count()
        self._first_block = self._top // _BLOCK * -(-screen.width // _BLOCK)
        self._band = band = av.CodecContext.create("libx264", "w")
        band.width, band.height, band.pix_fmt = screen.width, screen.height - self._top, "yuv420p"
        band.time_base, band.framerate = 1 / screen.fps, screen.fps
        options = slide_options(screen)
        options["x264-params"] += ":slice-max-mbs=0"
        band.options.update(options)
        grey = np.full((screen.height * 3 // 2, screen.width), 128, np.uint8)
        self._slice(band, self._foot(grey), key=True)
        self._slice(self._whole, grey, key=True)
        self._as_before = [self._slice(self._whole, grey) for _ in range(_FRAME_NUMBERS)]
        self._since_key = 0

    def encode(self, picture: NDArray[np.uint8], number: int, key: bool) -> av.Packet:
        """What is above the band may change only in a `key` frame."""
        if key:
            upper, self._since_key = self._slice(self._whole, picture, key), 0
        else:
            upper = self._as_before[self._since_key % _FRAME_NUMBERS]
            self._since_key += 1
        lower = self._moved_down(self._slice(self._band, self._foot(picture), key))
        packet = av.Packet(b"\0" + START_CODE + upper + START_CODE + lower)
        packet.stream, packet.time_base, packet.is_keyframe = self._stream, 1 / self._fps, key
        packet.pts, packet.dts, packet.duration = number, number, 1
        return packet

    def _foot(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        y, u, v = planes(picture)
        return joined([y[self._top :], u[self._top // 2 :], v[self._top // 2 :]])

    def _slice(self, codec: av.VideoCodecContext, picture: NDArray, key: bool = False) -> bytes:
        """The first slice of a picture."""
        frame = av.VideoFrame.from_numpy_buffer(picture, "yuv420p")
        frame.pts, frame.pict_type = next(self._calls), PictureType.I if key else PictureType.P
        [packet] = codec.encode(frame)
        units = bytes(packet).split(START_CODE)[1:]
        return next(unit for unit in units if unit[0] & 31 in _SLICES).rstrip(b"\0")

    def _moved_down(self, unit: bytes) -> bytes:
        start = (self._first_block + 1) << 7 | unit[1] & 0x7F
        return unit[:1] + start.to_bytes(4) + unit[2:]
