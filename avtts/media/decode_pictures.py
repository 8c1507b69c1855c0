"""Decode the frames of a recording, each with its time.

Times are recording time: seconds from the file's first sample of sound, or from its first picture
if it has no sound. They come from each frame's own timestamp, since headers lie about rate.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.sidedata.sidedata import SideDataContainer
from av.stream import Disposition
from av.video.reformatter import ColorRange

from avtts.errors import UnusableRecording
from avtts.media import colour
from avtts.media.frames import Frame, scaling
from avtts.media.h264 import frame_planes
from avtts.media.hdr import HLG, PQ, HdrFrame
from avtts.media.probe import open_media, probe
from avtts.media.short_cuts import Spare, with_short_cuts

SEEK_MARGINS = (0.0, 2.0)  # seconds; some containers land after the time asked for
NEAR_THE_START = 4.0  # seconds
PEAK_MOMENTS = (0.3, 0.5, 0.7)  # shares of a recording at which HDR is measured
BT709_PRIMARIES = 1
# By FFmpeg's AVColorSpace, which follows ITU-T H.273.
STANDARDS = {1: colour.BT709, 5: colour.BT601, 6: colour.BT601, 9: colour.BT2020, 10: colour.BT2020}

Span = tuple[float, float]


def read_frames(
    path: Path, start: float = -math.inf, end: float = math.inf, unused: Sequence[Span] = ()
) -> Iterator[Frame]:
    """The frames with start <= time < end, in order, as a player shows them on an SDR screen.

    Those in the `unused` spans, which ascend, are left out where that saves time.
    """
    peak = 0.0
    for frame in _frames(path, start, end, unused):
        if isinstance(frame, HdrFrame):
            peak = peak or _peak(path, Path(path).stat().st_mtime_ns)
            frame = replace(frame, peak=peak)
        yield frame


@lru_cache(maxsize=16)
def _peak(path: Path, _version: int) -> float:
    """One peak serves a whole recording, so that its brightness is steady."""
    duration = probe(path).duration
    frames = (next(_frames(path, share * duration, math.inf), None) for share in PEAK_MOMENTS)
    return max([1, *(round(f.brightest()) for f in frames if isinstance(f, HdrFrame))])


def _frames(path: Path, start: float, end: float, unused: Sequence[Span] = ()) -> Iterator[Frame]:
    origin = probe(path).sound_start
    spare = [origin + time for span in [(-math.inf, start), *unused] for time in span]
    last = -math.inf
    for time, frame, pixel_shape in _decode_from(path, spare, start > NEAR_THE_START):
        time = round(time - origin, 6)
        if time >= end:
            return
        if time >= start and time > last:
            last = time
            yield _upright(frame, time, pixel_shape)


Decoded = tuple[float, av.VideoFrame, Fraction]  # timestamp, frame, a pixel's width over height


def _decode_from(path: Path, spare: Spare, seek: bool) -> Iterator[Decoded]:
    """Frames from one at or before the first that is needed: from the top if seeking fails."""
    timestamp = spare[1]
    for margin in SEEK_MARGINS if seek else ():
        frames = _decode(path, timestamp - margin, spare)
        try:
            first = next(frames, None)
        except UnusableRecording:
            first = None
        if first and first[0] <= timestamp:
            yield first
            yield from frames
            return
    yield from _decode(path, None, spare)


def _decode(path: Path, timestamp: float | None, spare: Spare) -> Iterator[Decoded]:
    with open_media(path) as container:
        videos = container.streams.video
        stream = next((s for s in videos if Disposition.attached_pic not in s.disposition), None)
        if stream is None:
            raise UnusableRecording(f"{Path(path).name} has no pictures")
        stream.codec_context.thread_count = 1  # Builds already use every core.
        shape = stream.sample_aspect_ratio or Fraction(1)
        pixel_shape = Fraction(shape.numerator, shape.denominator)
        if timestamp is not None:
            container.seek(int(timestamp * av.time_base))
        for time, frame in _deinterlaced(_timed_frames(container, stream, spare)):
            yield time, frame, pixel_shape


def _timed_frames(
    container: InputContainer, stream: av.VideoStream, spare: Spare
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame with its timestamp.

    AVI has none, and FFmpeg's guesses are late and out of order if there are B-frames. There, the
    frames as they are shown take the places of the packets as they are stored.
    """
    by_place = container.format.name == "avi"
    places: deque[float] = deque()
    packets = container.demux(stream)
    if stream.codec_context.name == "h264" and not by_place:
        packets = with_short_cuts(packets, stream, spare)
    for packet in packets:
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


def _deinterlaced(
    frames: Iterator[tuple[float, av.VideoFrame]],
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Frames that are marked as interlaced become their first field, at full height."""
    for first in frames:
        if first[1].interlaced_frame:
            break
        yield first
    else:
        return
    graph, model, times = Graph(), first[1], deque[float]()
    graph.threads = 1
    source = graph.add_buffer(None, model.width, model.height, model.format, time_base=Fraction(1))
    bwdif = graph.add("bwdif", "mode=send_frame:deint=interlaced")
    graph.link_nodes(source, bwdif, graph.add("buffersink")).configure()
    for time, frame in chain([first], frames, [(0.0, None)]):
        times.append(time)
        graph.vpush(frame and frame.reformat(model.width, model.height, model.format.name))
        with suppress(av.BlockingIOError, av.EOFError):
            while whole := graph.vpull():
                yield times.popleft(), whole


def _upright(frame: av.VideoFrame, time: float, pixel_shape: Fraction) -> Frame:
    # Unlike `frame.side_data`, this makes no cycle that keeps the frame until the next collection.
    display = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    size, layout = _layout(frame.width, frame.height, pixel_shape, display and bytes(display))
    if frame.color_trc in (HLG, PQ):
        planes, to_rgb = _planes(frame, "yuv420p10le")
        wide_gamut = frame.color_primaries != BT709_PRIMARIES
        return HdrFrame(time, size, planes, layout, to_rgb, frame.color_trc, wide_gamut)
    planes, to_rgb = _planes(frame, "yuv420p")
    return Frame(time, size, planes, layout, to_rgb)


@lru_cache(maxsize=16)
def _layout(
    width: int, height: int, pixel_shape: Fraction, display_matrix: bytes | None
) -> tuple[tuple[int, int], np.ndarray]:
    """The size as shown, and the 3x3 map from shown to stored pixels."""
    square = np.array([round(width * pixel_shape), height])
    turn, layout = _orientation(display_matrix), np.eye(3)
    across, down = (abs(turn) @ square).tolist()
    layout[:2, :2] = turn.T
    layout[:2, 2] = (square - 1 - turn.T @ [across - 1, down - 1]) / 2
    return (across, down), scaling(width / square[0], 1) @ layout


def _orientation(display_matrix: bytes | None) -> np.ndarray:
    """The 2x2 map from stored to shown directions: quarter turns, and a mirror image."""
    a, b, _, c, d = np.frombuffer(display_matrix or bytes(20), np.int32, 5).tolist()
    turn = [[0, c], [b, 0]] if abs(b) > abs(a) else [[a, 0], [0, d]]
    return np.sign(turn) if np.count_nonzero(turn) == 2 else np.eye(2, dtype=int)


def _planes(frame: av.VideoFrame, format: str) -> tuple[colour.Planes, np.ndarray]:
    """The frame's planes in a 4:2:0 format, and the matrix that makes them RGB."""
    if frame.format.is_rgb or frame.format.has_palette:
        frame = frame.reformat(
            format=format, dst_colorspace="ITU709", dst_color_range="MPEG", threads=1
        )
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    # Players take untagged video for BT.709 if it is high definition, and BT.601 if not.
    high_definition = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    standard = STANDARDS.get(frame.colorspace, colour.BT709 if high_definition else colour.BT601)
    if frame.format.name.replace("yuvj", "yuv") != format:
        kept = ColorRange.JPEG if full_range else ColorRange.MPEG
        frame = frame.reformat(format=format, src_color_range=kept, dst_color_range=kept, threads=1)
    return frame_planes(frame), colour.rgb_matrix(standard, full_range)
