"""Whether a face moves as real heads do, tracked in a written file. Lengths are in eye spans."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.eyes import OPEN, SHUT, iris_contrast, openness
from avtts.analysis.tracking import Tracker
from avtts.errors import AvttsError
from avtts.face.landmarks import Landmarks
from avtts.face.motion.cues import timed_phrases
from avtts.lab.evaluation.summaries import mean
from avtts.media.decode_pictures import read_frames
from avtts.speak.speech import Speech
from avtts_frontend.accents import PLAIN

NOSE_TIP, BROWS = 1, [105, 334]
WINDOW = 2.8
LAGS = 3.0, 30.0
NOD_SECONDS, ON_ACCENT = 0.2, 0.06
"""A nod is lower than the nose is this long before and after. It is on an accent within this."""
LEAST_NOD = 0.008


class HeadTrack(NamedTuple):
    fps: float
    nose: NDArray[np.complex128]
    roll: NDArray[np.float64]
    """Degrees."""
    brows: NDArray[np.float64]
    eyes: NDArray[np.float64]
    """As `avtts.analysis.eyes.openness` gives it."""


class Movement(NamedTuple):
    nose_across: float
    nose_down: float
    roll: float
    brows: float
    """These four are medians, over windows, of the standard deviation."""
    blinks: float
    """In a minute."""
    head_repeats: float
    eyes_repeat: float
    """The highest autocorrelation within `LAGS`."""
    nods_on_accents: float
    by_chance: float
    """The share of the frames in speech that are as near to an accent."""

    @property
    def missed(self) -> list[str]:
        """The names of the measures that fall outside the targets for a moving head."""
        targets = {"nose_across": (0.01, 0.04), "nose_down": (0.01, 0.04), "blinks": (10, 30)}
        targets |= {"head_repeats": (-1, 0.5), "eyes_repeat": (-1, 0.5)}
        targets |= {"nods_on_accents": (1.5 * self.by_chance, 1)}
        return [name for name, (a, b) in targets.items() if not a <= getattr(self, name) <= b]


def track_head(path: Path) -> HeadTrack:
    rows, tracker = [], Tracker()
    for frame in read_frames(path):
        if (points := tracker.track(frame)) is None:
            raise AvttsError(f"No face is seen at {frame.time:.2f} s of {path}.")
        face, nose = Landmarks.from_pixels(points), complex(*points[NOSE_TIP])
        brows = -face.points[BROWS].imag.mean()
        rows.append((frame.time, nose, face.pose[0], brows, iris_contrast(frame, face.pose)))
    times, noses, scales, heights, irises = map(np.array, zip(*rows, strict=True))
    fps, roll = 1 / np.diff(times).mean(), np.angle(scales, deg=True)
    return HeadTrack(fps, noses / abs(scales).mean(), roll, heights, openness(irises))


def score_movement(track: HeadTrack, speech: Speech) -> Movement:
    fps, nose, minutes = track.fps, track.nose, len(track.eyes) / track.fps / 60
    times = np.arange(len(nose)) / fps
    near = abs(times[:, None] - _accent_times(speech)).min(axis=1) <= ON_ACCENT
    spoken = np.any([(times >= word.start) & (times < word.end) for word in speech.words], axis=0)
    across, down, roll, brows = (
        _spread(values, fps) for values in (nose.real, nose.imag, track.roll, track.brows)
    )
    return Movement(
        *(across, down, roll, brows),
        blinks=_count_blinks(track.eyes) / minutes,
        head_repeats=max(_repetition(values, fps) for values in (nose.real, nose.imag, track.roll)),
        eyes_repeat=_repetition(track.eyes, fps),
        nods_on_accents=mean(near[_nods(nose.imag, fps)]),
        by_chance=mean(near[spoken]),
    )


def _accent_times(speech: Speech) -> list[float]:
    times, offset = [], 0.0
    for passage in speech.passages:
        accents = (
            accent for phrase in timed_phrases(passage.timeline) for accent in phrase.accents
        )
        times += [offset + accent.time for accent in accents if accent.strength >= PLAIN]
        offset += passage.timeline.duration
    return times


def _spread(values: NDArray, fps: float) -> float:
    size = min(round(WINDOW * fps), len(values))
    return float(np.median(values[: len(values) // size * size].reshape(-1, size).std(axis=1)))


def _count_blinks(eyes: Sequence[float] | NDArray) -> int:
    """A blink goes from open to shut."""
    shut = np.array([share < SHUT for share in eyes if not SHUT <= share < OPEN])
    return int((shut[1:] & ~shut[:-1]).sum())


def _repetition(values: NDArray, fps: float) -> float:
    lags = range(round(LAGS[0] * fps), min(round(LAGS[1] * fps), len(values) // 2) + 1)
    return max((np.corrcoef(values[lag:], values[:-lag])[0, 1] for lag in lags), default=np.nan)


def _nods(down: NDArray, fps: float) -> NDArray[np.int64]:
    """The frames in which the nose is at the bottom of a dip."""
    reach = round(NOD_SECONDS * fps)
    windows = np.lib.stride_tricks.sliding_window_view(down, 2 * reach + 1)
    depth = windows[:, reach] - windows[:, [0, -1]].mean(axis=1)
    return reach + np.flatnonzero((windows.argmax(axis=1) == reach) & (depth > LEAST_NOD))
