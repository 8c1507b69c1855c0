"""The frames of a recording, framed and timed as a voice's are."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.pose import follow
from avtts.errors import UnusableRecording
from avtts.geometry import Pose
from avtts.lab.testset.sentences import Original
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame, scaling
from avtts.store.pictures import Pictures

_LOOK_EVERY = 5
"""Frames from one look for the face to the next."""
_SAME_SIZE = 0.1
"""A face whose log size is this near to the voice's is not scaled, which would soften it."""
_LONGEST_GAP = 0.45
"""Seconds between two looks. More means that the picture froze, began late or ended early."""


def find_view(original: Original, pictures: Pictures) -> NDArray[np.float64]:
    """The 3x3 map into the recording that shows its face where the voice has its own."""
    segment, poses, times = original.segment, [], []
    frames = read_frames(original.pictures, segment.start, segment.end)
    for seen in follow(islice(frames, 0, None, _LOOK_EVERY)):
        if seen.points is None:
            raise UnusableRecording(f"its face is not seen at {seen.frame.time:.1f} s")
        poses.append(seen.pose)
        times.append(seen.frame.time)
    if not times or np.diff([segment.start, *times, segment.end]).max() > _LONGEST_GAP:
        raise UnusableRecording("some of its pictures are missing")
    return view_for(seen.frame.size, np.mean(poses, 0), pictures.size, pictures.poses.mean(0))


def view_for(
    frame_size: tuple[int, int], pose: Pose, size: tuple[int, int], wanted: Pose
) -> NDArray[np.float64]:
    """The view of `size` pixels that brings `pose` nearest to `wanted`, within the frame."""
    zoom = abs(pose[0] / wanted[0])
    zoom = min(1.0 if abs(np.log(zoom)) < _SAME_SIZE else zoom, *np.divide(frame_size, size))
    corner = pose[1] - zoom * wanted[1]
    room = np.subtract(frame_size, zoom * np.array(size))
    view = scaling(zoom, zoom)
    view[:2, 2] += np.clip([corner.real, corner.imag], 0, room) // 2 * 2
    return view


def footage(
    original: Original, view: NDArray[np.float64], pictures: Pictures, count: int
) -> Iterator[NDArray[np.uint8]]:
    """`count` yuv420p frames at the voice's rate, each the recording's nearest in time."""
    start, gap = original.segment.start, float(1 / pictures.fps)
    frames = read_frames(original.pictures, start - gap / 2, original.segment.end + gap)
    for frame in at_steady_rate(frames, start, pictures.fps, count):
        yield frame.crop(view, pictures.size)


def at_steady_rate(
    frames: Iterable[Frame], start: float, fps: Fraction, count: int
) -> Iterator[Frame]:
    """The frame that is nearest to each of `count` ticks."""
    gap, number = float(1 / fps), 0
    for frame, following in pairwise(chain(frames, [None])):
        assert frame
        until = (frame.time + following.time) / 2 if following else np.inf
        while number < count and start + number * gap < until:
            yield frame
            number += 1
