"""Open a media file, and say what it holds without decoding more than its start."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from avtts.errors import UnusableRecording

_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
"""PyAV 18 would refuse a file whose tags are not UTF-8."""


@dataclass(frozen=True)
class Probe:
    """What a media file holds."""

    duration: float
    """Seconds, roughly: the header's figure, or the last timestamp if the header has none."""
    sample_rate: int | None
    """None if the file has no sound."""
    sound_start: float
    """The timestamp of the first decoded sample, or of the first picture if there is no sound."""
    size: tuple[int, int] | None
    """Width and height as stored, before any rotation. None if there are no moving pictures."""


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a local file for reading. Any failure to decode it is an `UnusableRecording`."""
    try:
        with av.open(
            f"file:{path}", options={"protocol_whitelist": "file"}, **_ANY_TAGS
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise UnusableRecording(f"{Path(path).name} cannot be read ({error.strerror})") from None


def sound_frames(path: Path) -> Iterator[av.AudioFrame]:
    """The frames of the first sound track that can be decoded, if there is one."""
    for track in count():
        with open_media(path) as container:
            if track == len(container.streams.audio):
                return
            frames = _decoded(container, container.streams.audio[track])
            if first := next(frames, None):
                yield first
                yield from frames
                return


def _decoded(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    """A damaged packet is skipped, as players do."""
    for packet in container.demux(stream) if stream.codec_context else ():
        with suppress(av.FFmpegError):
            yield from packet.decode()


def probe(path: Path) -> Probe:
    """Describe a file, or raise `UnusableRecording` if it cannot be read."""
    with open_media(path) as container:
        videos = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        codec = videos[0].codec_context if videos else None
        size = (codec.width, codec.height) if codec else None
        tracks = container.streams.audio
        sound = next(_decoded(container, tracks[0]), None) if tracks else None
        if sound is None and len(tracks) > 1:
            sound = next(sound_frames(path), None)
        if sound is not None:
            start = sound.time or 0.0
        elif videos and videos[0].start_time and videos[0].time_base:
            start = float(videos[0].start_time * videos[0].time_base)
        else:
            start = 0.0
        if container.duration:
            duration = container.duration / av.time_base
        else:
            times = (float(p.pts * p.time_base) for p in container.demux() if p.pts and p.time_base)
            duration = max(times, default=start) - start
        return Probe(duration, sound.sample_rate if sound else None, start, size)
