"""Head pose from landmarks, steadied so that the tracker's noise does not shake the picture."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from avtts.analysis.tracking import INNER_LIP, OUTER_LIP, Tracker
from avtts.geometry import PATCH, Pose, view_between
from avtts.media.frames import Frame

# Landmarks that speech does not move, and their places in face space on an average face.
# fmt: off
RIGID = {
    33: -0.5, 263: 0.5, 133: -0.19 + 0.02j, 362: 0.19 + 0.02j,  # eye corners
    168: -0.04j, 6: 0.05j, 197: 0.14j, 195: 0.22j,  # bridge of the nose
    118: -0.5 + 0.24j, 347: 0.5 + 0.24j,  # cheekbones
    129: -0.235 + 0.45j, 358: 0.235 + 0.45j,  # wings of the nose
}
JAW_LINE = [132, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 361]
# fmt: on
NOSE_BASE = [98, 2, 327]
MESH = np.array(OUTER_LIP + INNER_LIP + JAW_LINE + NOSE_BASE)
WORST_FIT = 0.12  # RMS misfit of the rigid points, in eye distances, of a face still seen in front

# The lower face is still while no part of a small image of it changes by this share of its mean.
STILL, STILL_PIXELS = 0.06, 32
MOST_STILL = 3  # frames in a row that keep the landmarks of the one before

REACH = 6  # frames on each side that steady a pose
SHIFT_SECONDS, TURN_SECONDS = 0.05, 0.12  # standard deviations of the smoothing
JUMP = 0.04  # eye distances; poses further apart than this are a movement or a cut, not noise

_POINTS = np.array(list(RIGID))
_PLACES = np.array(list(RIGID.values()))
_CENTRE = complex(_PLACES.mean())
_FIT = np.linalg.pinv(np.stack([_PLACES, np.ones(len(_PLACES))], axis=1))  # least squares


class Sighting(NamedTuple):
    """A frame, with its landmarks (complex pixels) and pose if it shows the face."""

    frame: Frame
    points: np.ndarray | None = None
    pose: Pose = (0j, 0j)


def follow(frames: Iterable[Frame]) -> Iterator[Sighting]:
    """Track the face through consecutive frames, a few of which are held at a time."""
    window: deque[Sighting | None] = deque([None] * REACH, maxlen=REACH + 1)
    recent: deque[tuple[float, complex, complex]] = deque(maxlen=2 * REACH + 1)
    for newest in chain(_sightings(frames), [None] * REACH):
        window.append(newest)
        if newest and newest.points is not None:
            recent.append((newest.frame.time, *newest.pose))
        if due := window[0]:
            yield due if due.points is None else due._replace(pose=_steady(due, np.array(recent)))


def _sightings(frames: Iterable[Frame]) -> Iterator[Sighting]:
    """The models are half the cost of a build, so they rest while the lower face is still."""
    tracker = Tracker()
    last, image, limit, spare = None, np.empty(0), 0.0, 0
    for frame in frames:
        if last and spare and cv2.norm(_glimpse(frame, last.pose), image, cv2.NORM_INF) <= limit:
            spare -= 1
            yield last._replace(frame=frame)
            continue
        last, spare = _sight(frame, tracker.track(frame)), 0
        if last.points is not None:
            image = _glimpse(frame, last.pose)
            limit, spare = STILL * cv2.mean(image)[0], MOST_STILL
        yield last


def _glimpse(frame: Frame, pose: Pose) -> np.ndarray:
    pixels = 2 * STILL_PIXELS
    fine = frame.crop_luma(view_between(PATCH.pose(pixels), pose), (pixels, pixels))
    return cv2.resize(fine, (STILL_PIXELS, STILL_PIXELS))


def _sight(frame: Frame, landmarks: np.ndarray | None) -> Sighting:
    """Fit the pose. A face turned far away, or with its mouth out of the frame, is not seen."""
    if landmarks is None:
        return Sighting(frame)
    points = landmarks.view(complex).ravel()
    rigid = points[_POINTS]
    scale, shift = (_FIT @ rigid).tolist()
    misfit = np.linalg.norm(rigid - shift - scale * _PLACES) / abs(scale) / len(rigid) ** 0.5
    width, height = frame.size
    lips = landmarks[OUTER_LIP[::5]].tolist()
    if misfit > WORST_FIT or not all(0 <= x < width and 0 <= y < height for x, y in lips):
        return Sighting(frame)
    return Sighting(frame, points, (scale, shift))


def _steady(sighting: Sighting, neighbours: np.ndarray) -> Pose:
    """The weighted mean of the poses of nearby frames, given as rows of (time, scale, shift)."""
    times, scales, shifts = neighbours.T
    scale, shift = sighting.pose
    centres = scales * _CENTRE + shifts
    apart = (abs(centres - (scale * _CENTRE + shift)) + abs(scales - scale) / 2) / abs(scale)
    delay = times.real - sighting.frame.time
    weights = np.exp(-((delay / [[TURN_SECONDS], [SHIFT_SECONDS]]) ** 2 + (apart / JUMP) ** 2) / 2)
    scale, centre = (weights * [scales, centres]).sum(axis=1) / weights.sum(axis=1)
    return scale, centre - scale * _CENTRE
