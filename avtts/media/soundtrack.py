"""Lay a sound that exists under pictures, as they are encoded or afterwards."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from avtts.errors import UnusableRecording
from avtts.media.decode_sound import stream_channels
from avtts.media.formats import Format
from avtts.media.probe import sound_frames

_LAYOUTS = ("mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1")
"""For each number of channels, the one layout that FLAC and Opus have."""
_BITS_PER_CHANNEL = 96_000
_OPUS_RATE = 48_000
_BLOCKS_AT_ONCE = 16
"""That are converted, since each call to PyAV's resampler is dear."""


class Soundtrack(NamedTuple):
    sample_rate: int
    channels: int
    blocks: Iterable[tuple[int, NDArray[np.float32]]]
    """Each block's own rate, and its (channels, samples) from -1 to 1."""
    deep: bool = False
    """Whether it has more than 16 bits."""


def read_soundtrack(path: Path) -> Soundtrack:
    """The sound of a file as it is, on the clock of `read_sound`. It is decoded as it is used."""
    first = next(sound_frames(path), None)
    if first is None:
        raise UnusableRecording(f"{path.name} has no sound")
    if (channels := first.layout.nb_channels) > len(_LAYOUTS):
        raise UnusableRecording(f"it has {channels} channels, and a video holds {len(_LAYOUTS)}")
    return Soundtrack(first.sample_rate, channels, stream_channels(path), first.format.bits > 16)


def lay_sound(
    video: Path, sound: Soundtrack | None, target: Path, format: Format, comment: str
) -> None:
    """Write the pictures of `video` with `sound`, if any. Both start at time zero."""
    options = {"fflags": "+bitexact"} | ({"movflags": format.flags} if format.flags else {})
    with (
        av.open(str(video.resolve())) as source,
        av.open(str(target.resolve()), "w", format.container, options=options) as file,
    ):
        file.metadata["comment"] = comment
        pictures = file.add_stream_from_template(source.streams.video[0], opaque=True)
        pictures.metadata.update(source.streams.video[0].metadata)  # WebM notes its alpha there.
        track = SoundLayer(file, format, sound) if sound else None
        file.start_encoding()
        for packet in source.demux(video=0):
            if packet.size:
                if track:
                    track.lay_until(_seconds(packet))
                packet.stream = pictures
                file.mux(packet)
        if track:
            track.lay_until(math.inf)


class SoundLayer:
    """Adds a soundtrack to a file a little at a time, so that it is interleaved with the rest."""

    def __init__(self, file: OutputContainer, format: Format, sound: Soundtrack) -> None:
        self._file, self._packets = file, _encoded(sound, _add_track(file, format, sound))
        self._laid: Fraction | float = -math.inf

    def lay_until(self, seconds: Fraction | float) -> None:
        while self._laid < seconds and (packet := next(self._packets, None)) is not None:
            self._laid = _seconds(packet)
            self._file.mux(packet)


def _add_track(file: OutputContainer, format: Format, sound: Soundtrack) -> av.AudioStream:
    track = file.add_stream(format.sound_codec, _rate(format.sound_codec, sound.sample_rate))
    assert isinstance(track, av.AudioStream)
    context = track.codec_context
    context.layout = _LAYOUTS[sound.channels - 1]
    if format.sound_codec == "flac":
        context.format = "s32" if sound.deep else "s16"
    elif not format.sound_codec.startswith("pcm"):
        context.bit_rate = _BITS_PER_CHANNEL * sound.channels
    if format.sound_codec == "aac":
        context.options = {"aac_coder": "fast"}
    return track


def _rate(codec: str, wanted: int) -> int:
    """The lowest sample rate of `codec` that is not below `wanted`, or else its highest."""
    if codec == "libopus":
        return _OPUS_RATE
    rates = av.Codec(codec, "w").audio_rates or [wanted]
    return min((rate for rate in rates if rate >= wanted), default=max(rates))


def _seconds(packet: av.Packet) -> Fraction:
    return (packet.dts or 0) * (packet.time_base or Fraction(0))


def _encoded(sound: Soundtrack, track: av.AudioStream) -> Iterator[av.Packet]:
    position, context = 0, track.codec_context
    # Files that were joined end to end may change their rate or their channels midway.
    for (rate, channels), blocks in groupby(sound.blocks, lambda block: (block[0], len(block[1]))):
        converter = av.AudioResampler(context.format, context.layout, context.sample_rate)
        joined = _joined(samples for _, samples in blocks if samples.size)
        frames = (_frame(samples, rate, channels) for samples in joined)
        for frame in chain.from_iterable(map(converter.resample, chain(frames, [None]))):
            frame.pts, frame.time_base = position, Fraction(1, context.sample_rate)
            position += frame.samples
            yield from track.encode(frame)
    yield from track.encode()


def _joined(blocks: Iterator[NDArray[np.float32]]) -> Iterator[NDArray[np.float32]]:
    while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
        yield np.hstack(some)


def _frame(samples: NDArray[np.float32], rate: int, channels: int) -> av.AudioFrame:
    interleaved = np.nan_to_num(samples.T.reshape(1, -1), posinf=0, neginf=0)
    frame = av.AudioFrame.from_ndarray(interleaved, "flt", _LAYOUTS[channels - 1])
    frame.sample_rate = rate
    return frame
