"""Decode the frames of a recording, each with its time.

Times are recording time: seconds from the file's first sample of sound, or from its first picture
if it has no sound. They come from each frame's own timestamp, since headers lie about rate.
"""

import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import ColorRange

from avtts.errors import UnusableRecording
from avtts.media import colour
from avtts.media.frames import Frame, scaling
from avtts.media.h264 import frame_planes
from avtts.media.probe import open_media, probe

SEEK_MARGIN = 2.0  # seconds; some containers land after the time asked for
NEEDS_NO_CONVERSION = ("yuv420p", "yuvj420p")
# By FFmpeg's AVColorSpace, which follows ITU-T H.273.
STANDARDS = {1: colour.BT709, 5: colour.BT601, 6: colour.BT601, 9: colour.BT2020, 10: colour.BT2020}


def read_frames(path: Path, start: float = -math.inf, end: float = math.inf) -> Iterator[Frame]:
    """The frames with start <= time < end, in order, upright and with square pixels."""
    origin = probe(path).sound_start
    last = -math.inf
    for time, frame, pixel_shape in _decode_from(path, origin + start, start > 2 * SEEK_MARGIN):
        time = round(time - origin, 6)
        if time >= end:
            return
        if time >= start and time > last:
            last = time
            yield _upright(frame, time, pixel_shape)


Decoded = tuple[float, av.VideoFrame, Fraction]  # timestamp, frame, a pixel's width over height


def _decode_from(path: Path, timestamp: float, seek: bool) -> Iterator[Decoded]:
    """Frames from one at or before a timestamp: from the file's start if seeking fails."""
    if seek:
        frames = _decode(path, timestamp - SEEK_MARGIN)
        try:
            first = next(frames, None)
        except UnusableRecording:
            first = None
        if first and first[0] <= timestamp:
            yield first
            yield from frames
            return
    yield from _decode(path, None)


def _decode(path: Path, timestamp: float | None) -> Iterator[Decoded]:
    with open_media(path) as container:
        videos = container.streams.video
        stream = next((s for s in videos if Disposition.attached_pic not in s.disposition), None)
        if stream is None:
            raise UnusableRecording(f"{Path(path).name} has no pictures")
        stream.codec_context.thread_count = 1  # Builds already use every core.
        pixel_shape = stream.sample_aspect_ratio or Fraction(1)
        if timestamp is not None:
            container.seek(int(timestamp * av.time_base))
        for time, frame in _timed_frames(container, stream):
            yield time, frame, pixel_shape


def _timed_frames(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame with its timestamp.

    AVI has none, and FFmpeg's guesses are late and out of order if there are B-frames. There, the
    frames as they are shown take the places of the packets as they are stored.
    """
    by_place = container.format.name == "avi"
    places: deque[float] = deque()
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # A damaged packet is skipped, as players do.
            continue
        if by_place and packet.dts is not None:
            places.append(float(packet.dts * packet.time_base))
            while len(places) > stream.codec_context.reorder_depth + 1:
                places.popleft()  # That packet gave no frame.
        for frame in frames:
            time = places.popleft() if places else frame.time
            if time is not None:
                yield time, frame


def _upright(frame: av.VideoFrame, time: float, pixel_shape: Fraction) -> Frame:
    width, height = round(frame.width * pixel_shape), frame.height
    layout = scaling(frame.width / width, 1)
    for _ in range(round(frame.rotation / 90) % 4):  # quarter turns anticlockwise
        layout = layout @ [[0, -1, width - 1], [1, 0, 0], [0, 0, 1]]
        width, height = height, width
    frame, to_rgb = _eight_bit(frame)
    return Frame(time, (width, height), frame_planes(frame), layout, to_rgb)


def _eight_bit(frame: av.VideoFrame) -> tuple[av.VideoFrame, np.ndarray]:
    """The frame as 8-bit 4:2:0, and the matrix that makes it RGB."""
    if frame.format.is_rgb or frame.format.has_palette:
        frame = frame.reformat(
            format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", threads=1
        )
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    # Players take untagged video for BT.709 if it is high definition, and BT.601 if not.
    high_definition = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    standard = STANDARDS.get(frame.colorspace, colour.BT709 if high_definition else colour.BT601)
    if frame.format.name not in NEEDS_NO_CONVERSION:
        kept = ColorRange.JPEG if full_range else ColorRange.MPEG
        frame = frame.reformat(
            format="yuv420p", src_color_range=kept, dst_color_range=kept, threads=1
        )
    return frame, colour.rgb_matrix(standard, full_range)
