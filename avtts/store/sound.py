"""A voice's sound: utterances end to end on one sample axis, as 16-bit PCM or as Opus."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from avtts.store.arrays import damaged
from avtts.store.packets import Packets

SAMPLE_RATES = (16_000, 24_000, 48_000)
"""The rates that a voice can have: those that divide Opus's."""
FULL_SCALE = 32768


def voice_sample_rate(recorded: Iterable[int]) -> int:
    """The lowest rate of a voice that loses nothing of most sounds with these rates."""
    usual = median_high(list(recorded) or [0])
    return next((rate for rate in SAMPLE_RATES if rate >= usual), SAMPLE_RATES[-1])


def encode_sound(samples: NDArray[np.float32], rate: int, compact: bool) -> list[bytes]:
    """The packets of one utterance."""
    if compact:
        from avtts.media.opus import encode_opus

        return encode_opus(samples, rate)
    whole = np.rint(samples * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
    return [whole.astype("<i2").tobytes()]


class SoundReader:
    """Reads any stretch of the axis, from any thread. `starts` are the utterances' bounds."""

    def __init__(self, folder: Path, starts: list[int], rate: int, compact: bool) -> None:
        self._packets = Packets(folder, "sound")
        self._starts, self._rate, self._compact = starts, rate, compact
        self._first_packets: list[int] = []

    def __call__(self, start: int, stop: int, rough: bool = False) -> NDArray[np.float32]:
        """Samples `start` to `stop`, with zeros wherever that is outside the axis.

        A compact voice gives them sooner if the first 20 ms may be `rough`.
        """
        start, stop = int(start), int(stop)
        samples = np.zeros(max(0, stop - start), np.float32)
        read = partial(self._read_opus, rough) if self._compact else self._read_pcm
        at, end = max(start, 0), min(stop, self._starts[-1])
        while at < end:
            utterance = bisect_right(self._starts, at) - 1
            first, until = self._starts[utterance], min(end, self._starts[utterance + 1])
            try:
                samples[at - start : until - start] = read(utterance, at - first, until - first)
            except (ValueError, IndexError) as error:
                raise damaged(self._packets.path, "do not hold the sound") from error
            at = until
        return samples

    def _read_pcm(self, utterance: int, start: int, stop: int) -> NDArray[np.float32]:
        whole = np.frombuffer(self._packets[utterance], "<i2", stop - start, 2 * start)
        return whole * np.float32(1 / FULL_SCALE)

    def _read_opus(self, rough: bool, utterance: int, start: int, stop: int) -> NDArray[np.float32]:
        from avtts.media import opus

        if not self._first_packets:
            counts = (opus.packet_count(b - a, self._rate) for a, b in pairwise(self._starts))
            self._first_packets = list(accumulate(counts, initial=0))
        first = self._first_packets[utterance]
        needed = opus.packets_needed(start, stop, self._rate, rough)
        packets = self._packets.between(first + needed.start, first + needed.stop)
        return opus.decode_opus(packets, start, stop, self._rate)
