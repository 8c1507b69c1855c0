"""Decode less of an H.264 video, of which only some frames are needed."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby

import av
from av.bitstream import BitStreamFilterContext

LARGE_FRAME = 1080  # pixels
NEIGHBOURS = 0.05  # seconds; deinterlacing a frame takes those this near it
ROUNDING = 1e-4  # seconds
MOST_HELD = 600  # packets
PROGRESSIVE = 1  # in FFmpeg's AVFieldOrder

Spare = Sequence[float]  # the timestamps at which spans that are not needed start and end, in turn


def with_short_cuts(
    packets: Iterator[av.Packet], stream: av.VideoStream, spare: Spare
) -> Iterator[av.Packet]:
    """The packets to decode. Each sets the stream's decoder, so decode it before taking the next.

    A spare frame is decoded only if a needed one may be predicted from it. Large frames from which
    none is predicted are not deblocked, which changes them by far less than storing them does: the
    worst at x264's crf 30 is within 54 dB.
    """
    decoder = stream.codec_context
    reach = ROUNDING if decoder.field_order == PROGRESSIVE else NEIGHBOURS
    if min(decoder.width, decoder.height) >= LARGE_FRAME:
        decoder.options["skip_loop_filter"] = "noref"

    def is_spare(packet: av.Packet) -> bool:
        time = math.inf if packet.pts is None else float(packet.pts * packet.time_base)
        before, after = (bisect(spare, time + side * reach) for side in (-1, 1))
        return before == after and before % 2 == 1

    for are_spare, run in groupby(packets, is_spare):
        decoder.skip_frame = "NONREF" if are_spare else "DEFAULT"
        yield from _since_last_refresh(run, stream) if are_spare else run  # noqa: B031


def _since_last_refresh(
    packets: Iterator[av.Packet], stream: av.VideoStream
) -> Iterator[av.Packet]:
    held: list[av.Packet] = []
    for packet in packets:
        if packet.is_keyframe and _is_refresh(packet, stream):
            held.clear()
        held.append(packet)
        if len(held) == MOST_HELD:
            yield from held
            held.clear()
    yield from held


def _is_refresh(packet: av.Packet, stream: av.VideoStream) -> bool:
    """Whether it is an IDR frame. Later frames may be predicted from before any other key frame."""
    try:
        only_idr = BitStreamFilterContext("filter_units=pass_types=5", stream)
        return bool(only_idr.filter(av.Packet(bytes(packet))))
    except av.FFmpegError:
        return False
