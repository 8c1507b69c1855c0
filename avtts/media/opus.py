"""Opus packets, for the sound of compact voices.

Only Opus's transform mode is used. Its speech mode needs a fifth fewer bits for the same quality,
but predicts each pitch period from the last, so a read that starts in a vowel begins wrong even
after the pre-roll. The transform mode settles at once, and decodes twice as fast.
"""

import threading
from collections.abc import Sequence

import av
import numpy as np
from numpy.typing import NDArray

OPUS_RATE = 48_000
"""Opus always decodes at this rate, and the three lengths below count its samples."""
PACKET = 1920
DELAY = 120
PRE_ROLL = 1920
"""A decoder that starts in mid-stream needs this much to settle. Its error is then some 25 dB under
the sound, and halves with every further 20 ms."""
BIT_RATE = 40_000

_this_thread = threading.local()


def packet_count(length: int, sample_rate: int) -> int:
    """How many packets `encode_opus` makes of `length` samples."""
    return -(-(length * (OPUS_RATE // sample_rate) + DELAY) // PACKET)


def encode_opus(samples: NDArray[np.float32], sample_rate: int) -> list[bytes]:
    """Encode mono sound whose rate divides `OPUS_RATE`."""
    count = packet_count(len(samples), sample_rate)
    padded = np.zeros((1, count * PACKET * sample_rate // OPUS_RATE), np.float32)
    padded[0, : len(samples)] = samples
    frame = av.AudioFrame.from_ndarray(padded, format="flt", layout="mono")
    frame.sample_rate, frame.pts = sample_rate, 0
    encoder = av.CodecContext.create("libopus", "w")
    encoder.sample_rate, encoder.layout, encoder.format = sample_rate, "mono", "flt"
    encoder.bit_rate = BIT_RATE
    encoder.options = {"application": "lowdelay", "frame_duration": str(PACKET * 1000 // OPUS_RATE)}
    return [bytes(packet) for packet in encoder.encode(frame) + encoder.encode(None)][:count]


def packets_needed(start: int, stop: int, sample_rate: int, rough: bool = False) -> range:
    """The packets that give samples `start` to `stop`. The first 20 ms may be left `rough`."""
    pre_roll = PRE_ROLL // 2 if rough else PRE_ROLL
    first = (start * (OPUS_RATE // sample_rate) + DELAY - pre_roll) // PACKET
    return range(max(0, first), packet_count(stop, sample_rate))


def decode_opus(
    packets: Sequence[bytes | memoryview], start: int, stop: int, sample_rate: int
) -> NDArray[np.float32]:
    """Samples `start` to `stop`, from their `packets_needed`. ValueError if those are not Opus."""
    if not hasattr(_this_thread, "decoder"):
        _this_thread.decoder = av.CodecContext.create("opus", "r")
        _this_thread.decoder.layout = "mono"
    decoder = _this_thread.decoder
    decoder.flush_buffers()
    try:
        frames = [frame for packet in packets for frame in decoder.decode(av.Packet(packet))]
    except av.FFmpegError as error:
        raise ValueError("not Opus") from error
    if [frame.samples for frame in frames] != [PACKET] * len(packets):
        raise ValueError("Opus packets of the wrong length")
    step = OPUS_RATE // sample_rate  # The encoder left nothing that would alias.
    first = packet_count(stop, sample_rate) - len(packets)
    settling, offset = divmod(start * step + DELAY - first * PACKET, PACKET)
    decoded = [np.frombuffer(frame.planes[0], np.float32, PACKET) for frame in frames[settling:]]
    return np.concatenate(decoded)[offset::step][: stop - start]
