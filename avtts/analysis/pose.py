"""Head pose from landmarks, steadied so that the tracker's noise does not shake the picture."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np

from avtts.analysis.key_frames import track_through
from avtts.analysis.tracking import INNER_LIP, JAW_LINE, OUTER_LIP
from avtts.geometry import Pose
from avtts.media.frames import Frame

# Landmarks that speech does not move, and their places in face space on an average face.
# fmt: off
RIGID = {
    33: -0.5, 263: 0.5, 133: -0.19 + 0.02j, 362: 0.19 + 0.02j,  # eye corners
    168: -0.04j, 6: 0.05j, 197: 0.14j, 195: 0.22j,  # bridge of the nose
    118: -0.5 + 0.24j, 347: 0.5 + 0.24j,  # cheekbones
    129: -0.235 + 0.45j, 358: 0.235 + 0.45j,  # wings of the nose
}
# fmt: on
NOSE_BASE = [98, 2, 327]
MESH = np.array(OUTER_LIP + INNER_LIP + JAW_LINE + NOSE_BASE)
WORST_FIT = 0.12  # RMS misfit of the rigid points, in eye distances, of a face still seen in front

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
    for newest in chain(starmap(_sight, track_through(frames)), [None] * REACH):
        window.append(newest)
        if newest and newest.points is not None:
            recent.append((newest.frame.time, *newest.pose))
        if due := window[0]:
            yield due if due.points is None else due._replace(pose=_steady(due, np.array(recent)))


def _sight(frame: Frame, points: np.ndarray | None) -> Sighting:
    """Fit the pose. A face turned far away, or with its mouth out of the frame, is not seen."""
    if points is None:
        return Sighting(frame)
    rigid = points[_POINTS]
    scale, shift = (_FIT @ rigid).tolist()
    misfit = np.linalg.norm(rigid - shift - scale * _PLACES) / abs(scale) / len(rigid) ** 0.5
    width, height = frame.size
    lips = points[OUTER_LIP[::5]].tolist()
    if misfit > WORST_FIT or not all(0 <= z.real < width and 0 <= z.imag < height for z in lips):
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
