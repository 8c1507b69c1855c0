"""Find the runs of a track that a face could replay: calm stretches with open eyes, and blinks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np

from avtts.analysis.eyes import open_runs, openness, whole_blinks
from avtts.building.mouths import MouthTrack
from avtts.face.upper_face import LONGEST_STRETCH, SHORTEST_STRETCH, blink_frames

# Faults of a run, as the head movement (in eye distances) that is as bad.
BROWS, EYES, EACH_SECOND_SHORT, HALF_SHUT = 3.0, 0.1, 0.025, 0.4


@dataclass(frozen=True)
class Run:
    """Consecutive frames of a recording."""

    path: Path
    times: np.ndarray
    poses: np.ndarray
    is_blink: bool
    irises: float  # as in `MouthTrack.irises`, at their widest
    fault: float

    def at_rate(self, fps: float) -> "Run":
        """With the nearest frame to each of a steady video's."""
        count = blink_frames(fps) if self.is_blink else round(np.ptp(self.times) * fps) + 1
        ticks = self.times[0] + np.arange(count) / fps
        shown = np.interp(ticks, self.times, np.arange(len(self.times))).round().astype(int)
        return replace(self, times=self.times[shown], poses=self.poses[shown])


def find_runs(path: Path, track: MouthTrack, fps: float) -> Iterator[Run]:
    eyes = openness(track.irises) * track.tracked

    def run(frames: np.ndarray | range, is_blink: bool, fault: float) -> Run:
        poses = track.poses[frames]
        fault += poses.std(axis=0).sum() / abs(poses[:, 0]).mean()
        return Run(path, track.times[frames], poses, is_blink, track.irises[frames].max(), fault)

    for blink in whole_blinks(eyes, blink_frames(fps), fps):
        if track.tracked[blink].all():
            yield run(blink, True, HALF_SHUT * eyes[blink].min() + EYES * abs(1 - eyes[blink[-1]]))
    for whole in open_runs(eyes):
        for frames in np.array_split(whole, ceil(len(whole) / fps / LONGEST_STRETCH)):
            if (seconds := len(frames) / fps) >= SHORTEST_STRETCH:
                unrest = BROWS * track.brows[frames].std() + EYES * eyes[frames].std()
                yield run(frames, False, unrest + EACH_SECOND_SHORT * (LONGEST_STRETCH - seconds))
