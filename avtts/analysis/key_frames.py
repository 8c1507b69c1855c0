"""Landmarks for every frame, though the mesh model sees only a few frames each second.

Between those key frames the shape of the face is interpolated, and its place follows the skin. The
lips are read in every frame. Where the face moves abruptly or is hidden, the mesh model sees every
frame. Points are complex here.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from avtts.analysis.slip import UPPER_PIXELS, UPPER_POSE, slip_between
from avtts.analysis.tracking import (
    JAW_LINE,
    LEFT_EYE,
    REFINED,
    RIGHT_EYE,
    Tracker,
    lips_near,
    region_around,
    rough_landmarks,
)
from avtts.geometry import view_between
from avtts.media.frames import Frame

SPAN_SECONDS, LONGEST_SPAN = 0.3, 8
"""From one key frame to the next, and the most frames in that time."""
MOST_SLIP, WORST_SKIN = 0.05, 6.0
"""As in `Slip`. Beyond either, the face is not where or what the key frames say."""
LIP_BOTTOM = 17
JAW_SHARES = np.array([1.5, 1.5, 2, 2, 2.5, 3.5, 3.8, 3.5, 2.5, 2, 2, 1.5, 1.5]) / 10
"""How much of that point's movement each of `JAW_LINE` makes, as five GRID speakers talk."""


def track_through(frames: Iterable[Frame]) -> Iterator[tuple[Frame, np.ndarray | None]]:
    """Each of consecutive frames, with its 468 landmarks if it shows the face."""
    tracker = Tracker()
    key: Frame | None = None
    points: np.ndarray | None = None
    for span in _spans(frames):
        faces = None if key is None or points is None else _rough_faces(key, points, span)
        if faces is not None:
            yield from zip(span, _with_lips(span, faces), strict=True)
            points = faces[-1]
            tracker.expect(_pairs(points))
        else:
            for frame in span:
                found = tracker.track(frame)
                yield frame, (points := None if found is None else found.view(complex).ravel())
        key = span[-1]


def _spans(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """The first frame, and then the frames up to each later key frame."""
    span, since = [], -np.inf
    for frame in frames:
        span.append(frame)
        if frame.time - since >= SPAN_SECONDS or len(span) == LONGEST_SPAN:
            yield span
            span, since = [], frame.time
    if span:
        yield span


def _rough_faces(key: Frame, points: np.ndarray, span: Sequence[Frame]) -> np.ndarray | None:
    """(frames, 468) landmarks for the span after a key frame, if the face can be followed."""
    if len(span) == 1 or (last := rough_landmarks(span[-1], _pairs(points))) is None:
        return None
    shares = np.arange(1, len(span) + 1)[:, None] / len(span)
    faces = points + shares * (last.view(complex).ravel() - points)
    skin = _upper_face(key, points)
    slips = [slip_between(skin, later) for later in map(_upper_face, span, faces)]
    if any(abs(slip.shift) > MOST_SLIP or slip.misfit > WORST_SKIN for slip in slips):
        return None
    # What has slipped at the last frame is the landmarks' own error, which is shared out.
    shifts = np.array(slips)[:, :1] - shares * slips[-1].shift
    return faces + shifts * (points[RIGHT_EYE] - points[LEFT_EYE])


def _with_lips(span: Sequence[Frame], rough: np.ndarray) -> np.ndarray:
    """The faces with each frame's own lips, and with a jaw that goes along with them."""
    faces, region = rough.copy(), region_around(_pairs(rough[-1]))
    for frame, face in zip(span, faces, strict=True):
        face[REFINED] = lips_near(frame, face[REFINED], region)
    drops = (faces - rough)[:, LIP_BOTTOM, None]
    faces[:, JAW_LINE] += JAW_SHARES * (drops - drops[-1])
    return faces


def _upper_face(frame: Frame, points: np.ndarray) -> np.ndarray:
    left, right = points[LEFT_EYE], points[RIGHT_EYE]
    view = view_between(UPPER_POSE, (right - left, (left + right) / 2))
    return frame.crop_luma(view, (UPPER_PIXELS, UPPER_PIXELS))


def _pairs(points: np.ndarray) -> np.ndarray:
    return points.view(float).reshape(-1, 2)
