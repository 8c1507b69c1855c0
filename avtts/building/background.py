"""The background: one frame of head and shoulders, with open eyes and shut lips."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from avtts.analysis.eyes import OPEN, openness
from avtts.analysis.tracking import landmarks_at
from avtts.building.framing import PictureFormat, head_and_shoulders
from avtts.building.light import steady_light
from avtts.building.lower_face import fields
from avtts.building.mouths import MouthTrack, light_of, track_frames
from avtts.errors import AvttsError, UnusableRecording
from avtts.face.matte import person_matte
from avtts.geometry import PATCH, SHUT, Pose, view_between
from avtts.media.colour import to_rgb
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame, scaling

LONGEST_SEARCH = 60.0  # seconds of a given clip that are used
NEARBY = 7  # frames, around a still, that must be as calm as it is
LIGHT_FRAMES, LIGHT_STEP = 9, 5  # how many frames round a still set its light, and how far apart
# Faults of a frame, as the change of the mesh (in eye distances) that is as bad.
LIPS_APART, NEAR_BLINK, ODD_EYES, ODD_BROWS, EACH_SPEED = 1.0, 0.2, 0.1, 2.0, 4.0


@dataclass(frozen=True)
class Still:
    """A frame of a recording that could be the background."""

    path: Path
    times: np.ndarray  # its own, and those of some frames around it
    place: int  # in `times`
    pose: Pose
    mesh: np.ndarray
    irises: float  # as in `MouthTrack.irises`
    fault: float


@dataclass(frozen=True)
class Background:
    size: tuple[int, int]
    picture: np.ndarray  # yuv420p
    pose: Pose
    landmarks: np.ndarray  # (468, 2) pixels
    matte: np.ndarray
    fields: np.ndarray  # as in `Pictures.fields`, from 0 to 255
    light: np.ndarray  # as in `MouthTrack.light`


def calmest_still(path: Path, track: MouthTrack) -> Still:
    """The frame of a track in which the face is most at rest, and most like itself."""

    def nearby(values: np.ndarray) -> np.ndarray:
        return uniform_filter1d(values.astype(float), NEARBY, mode="nearest")

    shut = track.opening < max(SHUT, track.opening[track.tracked].min() + 0.005)
    usual = np.median(track.meshes[shut].real, 0) + 1j * np.median(track.meshes[shut].imag, 0)
    eyes, steps = openness(track.irises), np.diff(track.poses, axis=0, prepend=track.poses[:1])
    faults = (
        abs(track.meshes - usual).mean(axis=1)
        + LIPS_APART * (~shut + track.opening)
        + NEAR_BLINK * nearby(eyes < OPEN)
        + ODD_EYES * abs(track.irises / (wide_open(track.irises) + 1e-6) - 1)
        + ODD_BROWS * abs(track.brows - np.median(track.brows))
        + EACH_SPEED * nearby(abs(steps).sum(axis=1) / abs(track.poses[:, 0]))
        + np.where(track.tracked, 0, np.inf)
    )
    best = int(faults.argmin())
    around = np.flatnonzero(track.tracked)
    around = around[(around - best) % LIGHT_STEP == 0]
    around = np.sort(around[abs(around - best).argsort(kind="stable")[:LIGHT_FRAMES]])
    pose, mesh = tuple(track.poses[best].tolist()), track.meshes[best].copy()
    place = int(around.searchsorted(best))
    return Still(path, track.times[around], place, pose, mesh, track.irises[best], faults[best])


def wide_open(irises: np.ndarray) -> float:
    """The contrast of eyes that look at the camera. Those that read a prompt are lowered."""
    return float(np.quantile(irises, 0.8))


def track_given(path: Path) -> MouthTrack:
    """The track of a video that the user chose as the background."""
    try:
        return track_frames(read_frames(path, end=LONGEST_SEARCH), PictureFormat(compact=True))
    except UnusableRecording as error:
        raise unusable_background(path, str(error)) from None


def unusable_background(path: Path, reason: str) -> AvttsError:
    return AvttsError(
        f"{path} cannot be the background: {reason}. "
        "Give a few seconds of video of the speaker facing the camera with the lips shut."
    )


def make_background(still: Still, format: PictureFormat, eye_distance: float) -> Background:
    """Frame and measure a still. `eye_distance` is the most pixels that the patches can fill."""
    frames = list(frames_at(still.path, still.times))
    left, top, width, height = head_and_shoulders(frames[0].size, still.pose)
    zoom = min(1.0, format.size / height, eye_distance / abs(still.pose[0]))
    size = (round(width * zoom / 2) * 2, min(round(height * zoom / 2), format.size // 2) * 2)
    view = scaling(1 / zoom, 1 / zoom)
    view[:2, 2] += left, top
    pose = still.pose[0] * zoom, (still.pose[1] - complex(*view[:2, 2])) * zoom

    pictures = [frame.crop(view, size) for frame in frames]
    steady_light(pictures)
    frame = Frame.from_yuv(picture := pictures[still.place])
    if (points := landmarks_at(frame, pose)) is None:
        raise unusable_background(still.path, f"its face is not seen at {size[1]} pixels high")
    light = light_of(frame.crop(view_between(PATCH.pose(128), pose), (128, 128)))
    matte, marked_out = person_matte(to_rgb(picture)), fields(still.mesh, format.compact)
    return Background(size, picture, pose, points, matte, marked_out, light)


def frames_at(path: Path, times: np.ndarray) -> Iterator[Frame]:
    """The frames with these ascending timestamps."""
    wanted = iter(times)
    time = next(wanted)
    for frame in read_frames(path, times[0] - 1e-3):
        while frame.time > time - 1e-3:
            yield frame
            if (time := next(wanted, None)) is None:
                return
    raise AvttsError(f"{path} changed during the build. Build again.")
