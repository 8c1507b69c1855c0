"""Open a media file, and say what it holds without decoding more than its start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from avtts.errors import UnusableRecording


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
            f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise UnusableRecording(f"{Path(path).name} cannot be read ({error.strerror})") from None


def sound_frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """The frames of the first sound track. A damaged packet is skipped, as players do."""
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue


def probe(path: Path) -> Probe:
    """Describe a file, or raise `UnusableRecording` if it cannot be read."""
    with open_media(path) as container:
        videos = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        size = (videos[0].width, videos[0].height) if videos else None
        sound = next(sound_frames(container), None) if container.streams.audio else None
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
