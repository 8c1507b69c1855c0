"""Decode the sound of any file to mono samples. Time zero is its first decoded sample."""

import gc
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np

from avtts.errors import UnusableRecording
from avtts.media.formats import Samples
from avtts.media.probe import sound_frames

Piece = tuple[int, Samples]
"""A sample rate, and (channels, samples)."""

MAX_DRIFT = 0.02
"""Seconds by which samples may stray from their timestamps before they are put back in step."""
JITTER_FRAMES = 8
"""A drift counts only if it lasts for this many frames: browsers stamp single frames badly."""
MAX_GAP = 600.0
"""A longer jump in the timestamps is damage, not a dropout."""
BLOCK = 4.0
"""Seconds that are decoded at a time."""
RESAMPLED_AT_ONCE = 4096
"""Samples. A resampler keeps buffers of this size."""


def stream_channels(path: Path) -> Iterator[Piece]:
    """The sound as it is, in short pieces."""
    frames = sound_frames(path)
    first = next(frames, None)
    if first is None:
        raise UnusableRecording(f"{Path(path).name} has no sound")
    yield from _in_step(chain([first], frames), first.time or 0.0)


def stream_sound(
    path: Path, sample_rate: int, start: float = 0.0, end: float | None = None
) -> Iterator[Samples]:
    """The sound from `start` to `end` seconds, in blocks of a few seconds and in flat memory."""
    skip = round(start * sample_rate)
    left = sys.maxsize if end is None else round(end * sample_rate)
    for (source_rate, _), pieces in groupby(stream_channels(path), lambda p: (p[0], len(p[1]))):
        # Whole seconds keep the resampler's phase, and the last one lets its filter settle.
        dropped, rest = _without_first((skip // sample_rate - 1) * source_rate, pieces)
        passed = round(dropped * sample_rate / source_rate)
        skip, left = skip - passed, left - passed
        for block in _resampled(_blocks(rest), source_rate, sample_rate):
            if len(wanted := block[max(skip, 0) : left]):
                yield wanted
            skip, left = skip - len(block), left - len(block)
            if left <= 0:
                return


def read_sound(
    path: Path, sample_rate: int, start: float = 0.0, end: float | None = None
) -> Samples:
    """The samples from `start` to `end` seconds. For many parts of a file, see `read_segments`."""
    return _joined(stream_sound(path, sample_rate, start, end))


def read_segments(
    path: Path, sample_rate: int, segments: Sequence[tuple[float, float]]
) -> Iterator[Samples]:
    """The samples of each (start, end) in seconds, in one pass. The starts must ascend."""
    since = segments[0][0] if segments else 0.0
    blocks = stream_sound(path, sample_rate, since)
    held: deque[Samples] = deque()
    first = last = max(round(since * sample_rate), 0)  # The samples that are held.
    for start, end in segments:
        begin, stop = round(start * sample_rate), round(end * sample_rate)
        while last < stop and (block := next(blocks, None)) is not None:
            held.append(block)
            last += len(block)
            while held and first + len(held[0]) <= begin:
                first += len(held.popleft())
        yield _joined(held)[max(begin - first, 0) : max(stop - first, 0)]


def resample(samples: Samples, source_rate: int, sample_rate: int) -> Samples:
    """The same sound at another sample rate, with no delay."""
    blocks = [np.ascontiguousarray(samples, np.float32)] if len(samples) else []
    return _joined(_resampled(blocks, source_rate, sample_rate))


def free_resamplers() -> None:
    """Call between recordings. Spent ones are in cycles, with memory that Python does not count."""
    gc.collect(1)


def _joined(blocks: Iterable[Samples]) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *blocks])


def _in_step(frames: Iterator[av.AudioFrame], zero: float) -> Iterator[Piece]:
    """The piece of each frame, with dropouts filled and overlaps cut."""
    ahead: deque[tuple[av.AudioFrame, float]] = deque()
    clock, shift = zero, 0.0
    for new in chain(frames, [None] * JITTER_FRAMES):
        if new is not None:
            ahead.append((new, shift if new.time is None else new.time - clock))
            clock += new.samples / new.sample_rate
        if not ahead or (new is not None and len(ahead) < JITTER_FRAMES):
            continue
        frame, drift = ahead.popleft()
        if abs(late := drift - shift) > MAX_DRIFT:
            late = min([late, *(drift - shift for _, drift in ahead)], key=abs)
        sample_rate, samples = frame.sample_rate, _channels(frame)
        if abs(late) > MAX_GAP:
            raise UnusableRecording(f"its timestamps jump by {late:.0f} s")
        if abs(late) > MAX_DRIFT:
            count = round(late * sample_rate)
            samples = np.pad(samples, ((0, 0), (count, 0))) if count > 0 else samples[:, -count:]
            shift += (samples.shape[1] - frame.samples) / sample_rate
        yield sample_rate, samples


def _channels(frame: av.AudioFrame) -> Samples:
    raw = frame.to_ndarray()
    if not frame.format.is_planar:
        raw = raw.reshape(-1, frame.layout.nb_channels).T
    samples = raw.astype(np.float32, copy=False)
    if raw.dtype.kind == "f":
        return samples
    return samples / 2 ** (frame.format.bits - 1) - (raw.dtype.kind == "u")


def _without_first(count: int, pieces: Iterator[Piece]) -> tuple[int, Iterator[Piece]]:
    """How many of `count` samples there were to drop, and the pieces that follow them."""
    dropped = 0
    for sample_rate, samples in pieces if count > 0 else ():
        if dropped + samples.shape[1] >= count:
            return count, chain([(sample_rate, samples[:, count - dropped :])], pieces)
        dropped += samples.shape[1]
    return dropped, pieces


def _blocks(pieces: Iterable[Piece]) -> Iterator[Samples]:
    held, count = [], 0
    for sample_rate, samples in pieces:
        held.append(samples)
        count += samples.shape[1]
        if count >= BLOCK * sample_rate:
            yield _mono(np.hstack(held))
            held, count = [], 0
    if count:
        yield _mono(np.hstack(held))


def _mono(channels: Samples) -> Samples:
    channels = np.nan_to_num(channels, copy=False, posinf=0, neginf=0)
    mixed = channels.mean(axis=0)
    if len(channels) == 2 and 100 * (mixed @ mixed) < channels[0] @ channels[0]:
        return channels[0].copy()  # A balanced microphone on a stereo input cancels itself.
    return mixed


def _resampled(blocks: Iterable[Samples], source_rate: int, sample_rate: int) -> Iterator[Samples]:
    if source_rate == sample_rate:
        yield from blocks
        return
    resampler = av.AudioResampler("flt", "mono", sample_rate, threads=1)

    def resampled(samples: Samples) -> Iterator[Samples]:
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = source_rate
        return (each.to_ndarray()[0] for each in resampler.resample(frame))

    for block in blocks:
        parts = np.split(block, range(RESAMPLED_AT_ONCE, len(block), RESAMPLED_AT_ONCE))
        yield _joined(chain.from_iterable(map(resampled, parts)))
    yield _joined(each.to_ndarray()[0] for each in resampler.resample(None))
