"""The background: a calm loop of head and shoulders, with a blink and a jaw that keeps still."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from avtts.building.framing import PictureFormat, head_and_shoulders
from avtts.building.light import steady_light
from avtts.building.lower_face import StillJaw, exact_poses, fields
from avtts.building.mouths import MouthTrack, light_of, track_frames
from avtts.errors import AvttsError, UnusableRecording
from avtts.geometry import PATCH, SHUT, view_between
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame, scaling
from avtts.media.h264 import PacketEncoder

LONGEST_LOOP = 8.0  # seconds
LONGEST_SEARCH = 60.0  # seconds of a given clip in which to look for the loop
BLINK = 0.7  # In a blink the irises have less than this share of their usual contrast.
# Faults of a clip, as the head movement (in eye distances) that is as bad.
NO_BLINK, EXTRA_BLINK, NEVER_SHUT, EACH_SECOND_SHORT = 0.1, 0.02, 0.1, 0.02


@dataclass(frozen=True)
class BackgroundClip:
    """Consecutive frames of a recording that could be the background."""

    path: Path
    times: np.ndarray
    poses: np.ndarray
    still: int  # the frame that lends its lower face to all the others
    mesh: np.ndarray  # of that frame
    fault: float
    loops: bool = False  # whether its end runs into its start; if not it is played to and fro


@dataclass(frozen=True)
class Background:
    size: tuple[int, int]
    packets: list[bytes]
    poses: np.ndarray  # (frames, 2)
    fields: np.ndarray  # as in `Pictures.fields`, from 0 to 255
    light: np.ndarray  # as in `MouthTrack.light`


def calmest_clip(path: Path, track: MouthTrack) -> BackgroundClip:
    """The part of a track, half the longest loop at most, with a blink and least else."""
    gap = float(np.median(np.diff(track.times))) if len(track.times) > 1 else 1.0
    longest_seen = np.diff(np.flatnonzero(np.r_[True, ~track.tracked, True])).max() - 1
    length = min(int(longest_seen), max(1, int(LONGEST_LOOP / 2 / gap)))

    def windows(values: np.ndarray) -> np.ndarray:
        return sliding_window_view(values, length)

    scales, shifts = track.poses.T
    movement = (windows(scales).std(axis=1) + windows(shifts).std(axis=1)) / abs(scales).mean()
    closed = windows(track.irises < BLINK * np.median(track.irises))
    blinks = (closed[:, 1:] & ~closed[:, :-1]).sum(axis=1)
    cut_blink = closed[:, :4].any(axis=1) | closed[:, -4:].any(axis=1)
    faults = (
        movement
        + 2 * windows(track.brows).std(axis=1)
        + NO_BLINK * ((blinks == 0) | cut_blink)
        + EXTRA_BLINK * (blinks - 1).clip(0)
        + (closed.mean(axis=1) - 0.08).clip(0)
        + NEVER_SHUT * (windows(track.opening).min(axis=1) > SHUT)
        + np.where(windows(track.tracked).all(axis=1), 0, np.inf)
        + EACH_SECOND_SHORT * (LONGEST_LOOP / 2 - length * gap)
    )
    first = int(faults.argmin())
    return _clip(path, track, slice(first, first + length), float(faults[first]))


def given_clip(path: Path) -> BackgroundClip:
    """The part of a video that the user chose: all of it, if it is a seamless loop already."""
    try:
        track = track_frames(read_frames(path, end=LONGEST_SEARCH), PictureFormat(compact=True))
        short = track.times[-1] - track.times[0] < LONGEST_LOOP
        if short and track.tracked.all() and _is_loop(path):
            return _clip(path, track, slice(None), 0.0, loops=True)
    except UnusableRecording as error:
        raise unusable_background(path, str(error)) from None
    return calmest_clip(path, track)


def unusable_background(path: Path, reason: str) -> AvttsError:
    return AvttsError(
        f"{path} cannot be the background: {reason}. "
        "Give a few seconds of video of the speaker facing the camera with the lips shut."
    )


def make_background(
    clip: BackgroundClip, fps: Fraction, format: PictureFormat, eye_distance: float
) -> Background:
    """Frame and encode the loop. `eye_distance` is the most pixels that the patches can fill."""
    still_time = clip.times[clip.still]
    still = next(_frames_at(clip.path, np.array([still_time])))
    pose = tuple(clip.poses[clip.still])
    left, top, width, height = head_and_shoulders(still.size, pose)
    zoom = min(1.0, format.size / height, eye_distance / abs(pose[0]))
    size = (round(width * zoom / 2) * 2, min(round(height * zoom / 2), format.size // 2) * 2)
    view = scaling(1 / zoom, 1 / zoom)
    view[:2, 2] += left, top
    poses = (clip.poses - [0, complex(*view[:2, 2])]) * zoom

    pictures = [frame.crop(view, size) for frame in _frames_at(clip.path, clip.times)]
    steady_light(pictures)
    lit = Frame.from_yuv(pictures[clip.still])
    light = light_of(lit.crop(view_between(PATCH.pose(128), poses[clip.still]), (128, 128)))
    poses = exact_poses(pictures, poses, clip.still)
    jaw = StillJaw(pictures[clip.still], tuple(poses[clip.still]), clip.mesh)
    for number, picture in enumerate(pictures):
        picture[:] = jaw.lay_on(picture, tuple(poses[number]))
    shown = _frames_shown(clip, fps)
    encoder = PacketEncoder(size, format.background_quality)
    for number in shown:
        encoder.add(pictures[number])
    marked_out = fields(clip.mesh, format.compact)
    return Background(size, encoder.finish(), poses[shown], marked_out, light)


def _clip(
    path: Path, track: MouthTrack, part: slice, fault: float, loops: bool = False
) -> BackgroundClip:
    poses, meshes = track.poses[part], track.meshes[part]
    shut = track.opening[part] < max(SHUT, track.opening[part].min() + 0.005)
    usual = np.median(meshes[shut].real, axis=0) + 1j * np.median(meshes[shut].imag, axis=0)
    oddness = abs(meshes - usual).mean(axis=1) + abs(poses / poses.mean(0) - 1)[:, 0] / 4
    still = int((oddness + ~shut).argmin())
    mesh = meshes[still].copy()
    return BackgroundClip(path, track.times[part], poses.copy(), still, mesh, fault, loops)


def _is_loop(path: Path) -> bool:
    """Whether the step from the last frame to the first is no larger than the others are."""
    small = [
        cv2.resize(frame.crop_luma(np.eye(3), frame.size), (96, 96), interpolation=cv2.INTER_AREA)
        for frame in read_frames(path)
    ]
    steps = [cv2.absdiff(a, b).mean() for a, b in itertools.pairwise([*small, small[0]])]
    return bool(steps[-1] <= 1.5 * np.percentile(steps, 90) + 0.2)


def _frames_shown(clip: BackgroundClip, fps: Fraction) -> np.ndarray:
    """Which frame of the clip each frame of the loop is, at the voice's own rate."""
    times = clip.times - clip.times[0]
    ticks = np.arange(round(times[-1] * fps) + 1) / float(fps)
    forward = np.interp(ticks, times, np.arange(len(times))).round().astype(int)
    loop = forward if clip.loops else np.concatenate([forward, forward[-2:0:-1]])
    return loop[: int(LONGEST_LOOP * fps)]


def _frames_at(path: Path, times: np.ndarray) -> Iterator[Frame]:
    wanted = iter(times)
    time = next(wanted)
    for frame in read_frames(path, times[0] - 1e-3):
        if frame.time > time - 1e-3:
            yield frame
            if (time := next(wanted, None)) is None:
                return
    raise AvttsError(f"{path} changed during the build. Build again.")
