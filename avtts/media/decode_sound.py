"""Decode the sound of any file to mono samples. Time zero is its first decoded sample."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from avtts.errors import UnusableRecording
from avtts.media.probe import open_media, sound_frames

Samples = NDArray[np.float32]

MAX_DRIFT = 0.02
"""Seconds by which samples may stray from their timestamps before they are put back in step."""
MAX_GAP = 600.0
"""A longer jump in the timestamps is damage, not a dropout."""
BLOCK = 4.0
"""Seconds that are decoded at a time."""


def stream_sound(path: Path, rate: int) -> Iterator[Samples]:
    """The whole sound as consecutive blocks of a few seconds, at `rate` Hz, in flat memory."""
    with open_media(path) as container:
        frames = sound_frames(container) if container.streams.audio else iter(())
        first = next(frames, None)
        if first is None:
            raise UnusableRecording(f"{Path(path).name} has no sound")
        timed = _in_step(chain([first], frames), first.time or 0.0)
        for source_rate, pieces in groupby(timed, key=lambda piece: piece[0]):
            yield from _resampled(_blocks(pieces), source_rate, rate)


def read_stretches(
    path: Path, rate: int, stretches: Iterable[tuple[float, float | None]]
) -> Iterator[Samples]:
    """The samples of each (start, end) in seconds, in one pass. The starts must ascend."""
    blocks = stream_sound(path, rate)
    held: list[Samples] = []
    first = last = 0  # The samples that are held.
    for start, end in stretches:
        begin, stop = round(start * rate), None if end is None else round(end * rate)
        while (stop is None or last < stop) and (block := next(blocks, None)) is not None:
            held.append(block)
            last += len(block)
            while held and first + len(held[0]) <= begin:
                first += len(held.pop(0))
        samples = np.concatenate(held) if held else np.zeros(0, np.float32)
        yield samples[max(begin - first, 0) : None if stop is None else max(stop - first, 0)]


def read_sound(path: Path, rate: int, start: float = 0.0, end: float | None = None) -> Samples:
    """The samples from `start` to `end` seconds. For many parts of a file, see `read_stretches`."""
    return next(read_stretches(path, rate, [(start, end)]))


def _in_step(frames: Iterable[av.AudioFrame], zero: float) -> Iterator[tuple[int, Samples]]:
    """(rate, mono samples) of each frame, with dropouts filled and overlaps cut by timestamp."""
    clock = zero
    for frame in frames:
        rate, samples = frame.sample_rate, _mono(frame)
        late = 0.0 if frame.time is None else frame.time - clock
        if abs(late) > MAX_GAP:
            raise UnusableRecording(f"its timestamps jump by {late:.0f} s")
        if late > MAX_DRIFT:
            samples = np.concatenate([np.zeros(round(late * rate), np.float32), samples])
        elif late < -MAX_DRIFT:
            samples = samples[round(-late * rate) :]
        clock += len(samples) / rate
        yield rate, samples


def _mono(frame: av.AudioFrame) -> Samples:
    raw = frame.to_ndarray()
    if not frame.format.is_planar:
        raw = raw.reshape(-1, frame.layout.nb_channels).T
    samples = raw[0].astype(np.float32) if len(raw) == 1 else raw.mean(axis=0, dtype=np.float32)
    if raw.dtype.kind == "f":
        return samples
    return samples / 2 ** (frame.format.bits - 1) - (raw.dtype.kind == "u")


def _blocks(pieces: Iterable[tuple[int, Samples]]) -> Iterator[Samples]:
    held, count = [], 0
    for rate, samples in pieces:
        held.append(samples)
        count += len(samples)
        if count >= BLOCK * rate:
            yield np.nan_to_num(np.concatenate(held), posinf=0, neginf=0)
            held, count = [], 0
    if count:
        yield np.nan_to_num(np.concatenate(held), posinf=0, neginf=0)


def _resampled(blocks: Iterable[Samples], source_rate: int, rate: int) -> Iterator[Samples]:
    if source_rate == rate:
        yield from blocks
        return
    resampler = av.AudioResampler("flt", "mono", rate)
    for block in chain(blocks, [None]):
        frame = None
        if block is not None:
            frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
            frame.sample_rate = source_rate
        for resampled in resampler.resample(frame):
            yield resampled.to_ndarray()[0]


def resample(samples: Samples, source_rate: int, rate: int) -> Samples:
    """The same sound at another sample rate, with no delay."""
    blocks = [np.ascontiguousarray(samples, np.float32)] if len(samples) else []
    return np.concatenate([np.zeros(0, np.float32), *_resampled(blocks, source_rate, rate)])
