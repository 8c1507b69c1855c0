"""Cut the lower face out of every frame of a recording, in one pass and in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from avtts.analysis.eyes import iris_contrast
from avtts.analysis.identity import FACE, likeness_vector
from avtts.analysis.pose import MESH, Sighting, follow
from avtts.analysis.tracking import LEFT_EYE, LOWER_LIP, RIGHT_EYE, UPPER_LIP
from avtts.building.framing import PictureFormat
from avtts.building.light import departure, is_lost, measure_light, relit, usual_light
from avtts.errors import UnusableRecording
from avtts.geometry import PATCH, Pose, view_between
from avtts.media.colour import to_rgb, to_yuv
from avtts.media.decode_pictures import Span, read_frames
from avtts.media.frames import Frame
from avtts.media.h264 import PacketEncoder

LONGEST_GAP = 0.043  # seconds; a frame is dropped if its neighbours are this close: 60 fps is 30
SEEK_BEYOND = 5.0  # seconds of unused video that are quicker to seek over than to decode
LEAST_SEEN = 0.5  # the share of a segment in which the face must be seen
SLOWEST_RATE = 8  # frames a second
SMALLEST_FACE = 24  # pixels between the outer corners of the eyes

LIGHT_PIXELS = 32
LIKENESS_EVERY = 8  # frames
NOSE = np.s_[10:17, 9:15]  # of FACE, in 24ths: only the light changes its colour
LIPS = np.s_[4:10, 5:11]  # of the patch, in 16ths
STEADY_LIGHT = 0.04  # A segment whose nose stays within this of its usual light is left alone.
HELD_PATCHES = 120  # The usual light is that of a segment's first frames.
BROWS = [105, 334]


@dataclass(frozen=True)
class MouthTrack:
    """The pictures of one segment. A frame without the face repeats a neighbour that has it."""

    times: np.ndarray  # (frames,) seconds of recording time
    tracked: np.ndarray  # (frames,) whether the face was seen
    poses: np.ndarray  # (frames, 2) complex
    meshes: np.ndarray  # (frames, MESH_POINTS) complex, in face space
    opening: np.ndarray  # (frames,) in eye distances
    irises: np.ndarray  # (frames,) their contrast, which a blink hides
    brows: np.ndarray  # (frames,) their height, in eye distances
    light: np.ndarray  # (LIGHT_PIXELS, LIGHT_PIXELS, 3) RGB: the mean patch with the lips shut
    movement: np.ndarray  # () how much the lips' picture changes, as a share of its brightness
    identity: np.ndarray  # for `strangers`
    packets: np.ndarray  # uint8: the patches as H.264, end to end
    sizes: np.ndarray  # (frames,) bytes in each packet


def track_mouths(
    path: Path, segments: Sequence[Span], format: PictureFormat
) -> Iterator[MouthTrack | UnusableRecording]:
    """For each (start, end) in seconds of recording time, its track or why it has none."""
    reader = _Reader(path, segments)
    for start, end in segments:
        try:
            track = track_frames(_thinned(reader.between(start, end)), format)
            count, seconds = len(track.times), end - start
            if count < int(SLOWEST_RATE * seconds):
                raise UnusableRecording(f"it has only {count} pictures in {seconds:.1f} s")
        except UnusableRecording as error:
            reader = _Reader(path, segments)
            yield error
        else:
            yield track


def track_frames(frames: Iterable[Frame], format: PictureFormat) -> MouthTrack:
    """The track of consecutive frames, or `UnusableRecording` if they hardly show a face."""
    cutter, times = _Cutter(format), []
    for sighting in follow(frames):
        times.append(sighting.frame.time)
        cutter.add(sighting)
    if not times:
        raise UnusableRecording("it has no pictures while the words are said")
    return cutter.finish(np.array(times))


def light_of(patch: np.ndarray) -> np.ndarray:
    """A yuv420p patch as a small RGB image."""
    return cv2.resize(to_rgb(patch), (LIGHT_PIXELS, LIGHT_PIXELS), interpolation=cv2.INTER_AREA)


class _Reader:
    """Gives the frames of one segment after another, from one decoder while they are in order."""

    def __init__(self, path: Path, segments: Sequence[Span]) -> None:
        self._path = path
        self._segments = sorted(segments)
        self._frames: Iterator[Frame] = iter(())
        self._next: Frame | None = None
        self._position = np.inf

    def between(self, start: float, end: float) -> Iterator[Frame]:
        if not self._position <= start <= self._position + SEEK_BEYOND:
            self._frames = read_frames(self._path, start, unused=[*self._gaps_after(start)])
            self._next = next(self._frames, None)
        self._position = end
        while self._next and self._next.time < end:
            if self._next.time >= start:
                yield self._next
            self._next = next(self._frames, None)

    def _gaps_after(self, time: float) -> Iterator[Span]:
        for start, end in self._segments:
            if start > time + SEEK_BEYOND:
                return
            if time < start:
                yield time, start
            time = max(time, end)


def _thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    kept, step = -np.inf, 0.0
    for frame, following in pairwise(chain(frames, [None])):
        if frame:
            step = following.time - frame.time if following else step
            if frame.time + step - kept > LONGEST_GAP:
                kept = frame.time
                yield frame


class _Cut(NamedTuple):
    """One frame's patch, and what was measured in it."""

    patch: np.ndarray
    light: np.ndarray
    pose: Pose
    mesh: np.ndarray
    opening: float
    irises: float
    brows: float


class _Cutter:
    """Encodes the patches of a segment in one light, and gathers its measurements."""

    def __init__(self, format: PictureFormat) -> None:
        self._format, self._pixels = format, 0
        self._held: list[_Cut | None] = []
        self._usual: np.ndarray | None = None
        self._is_steady = True
        self._tracked: list[bool] = []
        self._rows: list[tuple] = []  # pose, mesh, opening, irises, brows
        self._last: _Cut | None = None
        self._likeness: list[np.ndarray] = []
        self._lips: list[np.ndarray] = []
        self._cuts, self._weight = 0, 0.0

    def add(self, sighting: Sighting) -> None:
        self._held.append(None if sighting.points is None else self._cut(sighting, sighting.points))
        if len(self._held) >= HELD_PATCHES:
            self._store_held()

    def finish(self, times: np.ndarray) -> MouthTrack:
        self._store_held()
        if (seen := np.mean(self._tracked)) == 0:
            raise UnusableRecording("no face was found in it")
        if seen < LEAST_SEEN:
            raise UnusableRecording(f"the face is seen in only {seen:.0%} of its frames")
        poses, meshes, opening, irises, brows = map(np.array, zip(*self._rows, strict=True))
        packets = self._encoder.finish()
        return MouthTrack(
            times=times,
            tracked=np.array(self._tracked),
            poses=poses,
            meshes=meshes.astype(np.complex64),
            opening=opening.astype(np.float32),
            irises=irises.astype(np.float32),
            brows=brows.astype(np.float32),
            light=light_of(self._sum.round().astype(np.uint8)),
            movement=_movement(np.array(self._lips)),
            identity=np.mean(self._likeness, axis=0).astype(np.float16),
            packets=np.frombuffer(b"".join(packets), np.uint8),
            sizes=np.array([len(packet) for packet in packets], np.int32),
        )

    def _cut(self, sighting: Sighting, points: np.ndarray) -> _Cut:
        frame, _, pose = sighting
        if not self._pixels:
            if abs(pose[0]) < SMALLEST_FACE:
                raise UnusableRecording("the face is too small: record from closer")
            self._pixels = pixels = self._format.patch_pixels(frame.size, pose)
            self._encoder = PacketEncoder((pixels, pixels), self._format.patch_quality)
            self._sum = np.zeros((pixels * 3 // 2, pixels), np.float32)
        if self._cuts % LIKENESS_EVERY == 0:
            self._likeness.append(likeness_vector(sighting))
        self._cuts += 1
        patch = frame.crop(
            view_between(PATCH.pose(self._pixels), pose), (self._pixels, self._pixels)
        )
        upper_face = to_yuv(frame.crop_rgb(view_between(FACE.pose(48), pose), (48, 48)))
        face = (points - pose[1]) / pose[0]
        opening = abs(face[UPPER_LIP] - face[LOWER_LIP]) / abs(face[LEFT_EYE] - face[RIGHT_EYE])
        light, brows = measure_light(upper_face, NOSE), -face[BROWS].imag.sum() / 2
        return _Cut(patch, light, pose, face[MESH], opening, iris_contrast(frame, pose), brows)

    def _store_held(self) -> None:
        lights = np.array([cut.light for cut in self._held if cut])
        if len(lights):
            self._usual = usual_light(lights) if self._usual is None else self._usual
            self._is_steady &= departure(lights, self._usual).max() <= STEADY_LIGHT
        for held in self._held:
            cut = held and self._in_usual_light(held)
            self._tracked.append(cut is not None)
            if cut:
                small = cv2.resize(
                    cut.patch[: self._pixels], (16, 16), interpolation=cv2.INTER_AREA
                )
                self._lips.append(small[LIPS])
                weight = 1 / (0.02 + cut.opening) ** 4
                self._weight += weight
                cv2.accumulateWeighted(cut.patch, self._sum, weight / self._weight)
            self._last = cut or self._last
            while self._last and len(self._rows) < len(self._tracked):
                self._rows.append(self._last[2:])
                self._encoder.add(self._last.patch)
        self._held.clear()

    def _in_usual_light(self, cut: _Cut) -> _Cut | None:
        assert self._usual is not None
        if self._is_steady:
            return cut
        if is_lost(cut.light, self._usual):
            return None
        return cut._replace(patch=relit(cut.patch, cut.light, self._usual))


def _movement(lips: np.ndarray) -> np.ndarray:
    """Landmarks wander even on a photo, so this looks at (frames, rows, columns) of luma."""
    shading = lips / (lips.mean(axis=(1, 2), keepdims=True) + 1)
    return np.array(np.sqrt(shading.var(axis=0).mean()))
