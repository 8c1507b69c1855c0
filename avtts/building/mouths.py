"""Cut the lower face out of every frame of a recording, in one pass and in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path

import cv2
import numpy as np

from avtts.analysis.identity import likeness_vector
from avtts.analysis.pose import MESH, Sighting, follow
from avtts.analysis.tracking import LEFT_EYE, LOWER_LIP, RIGHT_EYE, UPPER_LIP
from avtts.building.framing import PictureFormat
from avtts.errors import UnusableRecording
from avtts.geometry import PATCH, Square, view_between
from avtts.media.colour import to_rgb
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame
from avtts.media.h264 import PacketEncoder

LONGEST_GAP = 0.043  # seconds; a frame is dropped if its neighbours are this close: 60 fps is 30
SEEK_BEYOND = 10.0  # seconds of unused video that are quicker to seek over than to decode
LEAST_SEEN = 0.5  # the share of a segment in which the face must be seen
SLOWEST_RATE = 8  # frames a second
SMALLEST_FACE = 24  # pixels between the outer corners of the eyes

LIGHT_PIXELS = 32
LIKENESS_EVERY = 12  # frames
SKIN = Square(-0.17 + 0.08j, 0.34)  # the nose, whose colour only the light changes
STEADY_LIGHT = 0.03  # Changes of log brightness within this are left alone.
EYES = Square(-0.48 - 0.06j, 0.96)  # Its top eighth is the band that holds the eyes.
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
    identity: np.ndarray  # for `strangers`
    packets: np.ndarray  # uint8: the patches as H.264, end to end
    sizes: np.ndarray  # (frames,) bytes in each packet


def track_mouths(
    path: Path, segments: Sequence[tuple[float, float]], format: PictureFormat
) -> Iterator[MouthTrack | UnusableRecording]:
    """For each (start, end) in seconds of recording time, its track or why it has none."""
    reader = _Reader(path)
    for start, end in segments:
        try:
            track = track_frames(_thinned(reader.between(start, end)), format)
            count, seconds = len(track.times), end - start
            if count < int(SLOWEST_RATE * seconds):
                raise UnusableRecording(f"it has only {count} pictures in {seconds:.1f} s")
        except UnusableRecording as error:
            reader = _Reader(path)
            yield error
        else:
            yield track


def track_frames(frames: Iterable[Frame], format: PictureFormat) -> MouthTrack:
    """The track of consecutive frames, or `UnusableRecording` if they hardly show a face."""
    times, tracked = [], []
    cutter = None
    for sighting in follow(frames):
        times.append(sighting.frame.time)
        tracked.append(sighting.points is not None)
        if sighting.points is not None:
            cutter = cutter or _Cutter(sighting, format)
            cutter.cut(sighting, sighting.points)
        if cutter:
            cutter.fill(len(times))
    if not times:
        raise UnusableRecording("it has no pictures while the words are said")
    if cutter is None:
        raise UnusableRecording("no face was found in it")
    if np.mean(tracked) < LEAST_SEEN:
        raise UnusableRecording(f"the face is seen in only {np.mean(tracked):.0%} of its frames")
    return cutter.finish(np.array(times), np.array(tracked))


def light_of(patch: np.ndarray) -> np.ndarray:
    """A yuv420p patch as a small RGB image."""
    return cv2.resize(to_rgb(patch), (LIGHT_PIXELS, LIGHT_PIXELS), interpolation=cv2.INTER_AREA)


class _Reader:
    """Gives the frames of one segment after another, from one decoder while they are in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._frames: Iterator[Frame] = iter(())
        self._next: Frame | None = None
        self._position = np.inf

    def between(self, start: float, end: float) -> Iterator[Frame]:
        if not self._position <= start <= self._position + SEEK_BEYOND:
            self._frames = read_frames(self._path, start)
            self._next = next(self._frames, None)
        self._position = end
        while self._next and self._next.time < end:
            if self._next.time >= start:
                yield self._next
            self._next = next(self._frames, None)


def _thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    kept, step = -np.inf, 0.0
    for frame, following in pairwise(chain(frames, [None])):
        if frame:
            step = following.time - frame.time if following else step
            if frame.time + step - kept > LONGEST_GAP:
                kept = frame.time
                yield frame


class _Cutter:
    """Encodes the patches of a segment and gathers its measurements."""

    def __init__(self, first: Sighting, format: PictureFormat) -> None:
        if abs(first.pose[0]) < SMALLEST_FACE:
            raise UnusableRecording("the face is too small: record from closer")
        self._pixels = format.patch_pixels(first.frame.size, first.pose)
        self._encoder = PacketEncoder((self._pixels, self._pixels), format.patch_quality)
        self._skin = _log_skin(first)
        self._rows: list[tuple] = []  # pose, mesh, opening, irises, brows
        self._cuts = 0
        self._likeness: list[np.ndarray] = []
        self._sum = np.zeros((self._pixels * 3 // 2, self._pixels), np.float32)
        self._weight = 0.0

    def cut(self, sighting: Sighting, points: np.ndarray) -> None:
        view = view_between(PATCH.pose(self._pixels), sighting.pose)
        self._patch = self._in_first_light(sighting).crop(view, (self._pixels, self._pixels))
        face = (points - sighting.pose[1]) / sighting.pose[0]
        eyes = abs(face[LEFT_EYE] - face[RIGHT_EYE])
        opening = abs(face[UPPER_LIP] - face[LOWER_LIP]) / eyes
        self._row = (
            sighting.pose,
            face[MESH],
            opening,
            _irises(sighting),
            -face[BROWS].imag.sum() / 2,
        )
        weight = 1 / (0.02 + opening) ** 4
        self._weight += weight
        cv2.accumulateWeighted(self._patch, self._sum, weight / self._weight)
        if self._cuts % LIKENESS_EVERY == 0:
            self._likeness.append(likeness_vector(sighting))
        self._cuts += 1

    def fill(self, count: int) -> None:
        """Store the latest cut until there are `count` frames."""
        while len(self._rows) < count:
            self._rows.append(self._row)
            self._encoder.add(self._patch)

    def finish(self, times: np.ndarray, tracked: np.ndarray) -> MouthTrack:
        poses, meshes, opening, irises, brows = map(np.array, zip(*self._rows, strict=True))
        packets = self._encoder.finish()
        return MouthTrack(
            times=times,
            tracked=tracked,
            poses=poses,
            meshes=meshes.astype(np.complex64),
            opening=opening.astype(np.float32),
            irises=irises.astype(np.float32),
            brows=brows.astype(np.float32),
            light=light_of(self._sum.round().astype(np.uint8)),
            identity=np.mean(self._likeness, axis=0).astype(np.float16),
            packets=np.frombuffer(b"".join(packets), np.uint8),
            sizes=np.array([len(packet) for packet in packets], np.int32),
        )

    def _in_first_light(self, sighting: Sighting) -> Frame:
        """The frame, with any change of exposure or white balance since the first one undone."""
        change = self._skin - _log_skin(sighting)
        size = abs(change).max()
        if size <= STEADY_LIGHT:
            return sighting.frame
        gains = np.exp(change * min(1, size / STEADY_LIGHT - 1))
        return replace(sighting.frame, colour=np.diag([*gains, 1]) @ sighting.frame.colour)


def _log_skin(sighting: Sighting) -> np.ndarray:
    rgb = sighting.frame.crop_rgb(view_between(SKIN.pose(16), sighting.pose), (16, 16))
    return np.log(np.array(cv2.mean(rgb)[:3]) + 1)


def _irises(sighting: Sighting) -> float:
    """The contrast from side to side within the eyes. The landmarks hardly follow a blink."""
    band = sighting.frame.crop_luma(view_between(EYES.pose(48), sighting.pose), (48, 6))
    eyes = band.reshape(6, 3, 16)[:, ::2].sum(axis=0, dtype=np.float32)
    return float(abs(eyes[:, 2:] - eyes[:, :-2]).sum() / (eyes.sum() + 1))
