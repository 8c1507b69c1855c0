"""Whether lips shut, open, rest and move as a speaker's do. Openings are in eye distances."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.geometry import OPEN, SHUT
from avtts.lab.evaluation.summaries import mean, percentile_95
from avtts.lab.evaluation.takes import Spoken
from avtts.lab.evaluation.tracks import LipTrack, track_file, track_lips
from avtts.timing import TimedPhone
from avtts_frontend.phones import bare

CLOSED_PHONES, OPEN_PHONES = ("P", "B", "M"), ("AY", "EY", "AW", "EH")
STILL = 0.01
"""The most that resting lips move from one frame to the next."""
REST_SECONDS = 0.2
LEAST_SHARE, LEAST_OPENING = 0.95, 0.11


class Lips(NamedTuple):
    """Shares run from 0 to 1. A measure that had nothing to measure is NaN."""

    closure: float
    """The share of p, b and m in which the lips shut."""
    vowel_opening: float
    """The share of AY, EY, AW and EH in which they open."""
    opening: float
    """Its 95th percentile during speech."""
    rest_shut: float
    rest_still: float
    """Shares of the frames that are more than `REST_SECONDS` from speech."""
    acceleration: float
    """Its 95th percentile during speech, in eye distances per second squared."""
    tracked: float
    """The share of frames in which the face was found."""

    @property
    def missed(self) -> list[str]:
        """The names of the measures that fall short of the lip targets."""
        least = {"closure": LEAST_SHARE, "vowel_opening": LEAST_SHARE, "opening": LEAST_OPENING}
        least |= {"rest_shut": 1, "rest_still": 1}
        return [name for name, target in least.items() if getattr(self, name) < target]


def measure_lips(spoken: Sequence[Spoken]) -> Lips:
    """Write each speech or take as an MP4, track it, and score them together."""
    return score_lips([track_lips(one) for one in spoken])


def lip_targets(video: Path, phones: Sequence[TimedPhone]) -> Lips:
    """Score a written file, given the times of its phones."""
    return score_lips([track_file(video, phones)])


def score_lips(tracks: Sequence[LipTrack]) -> Lips:
    """A frame without a face is neither shut, nor open, nor still."""
    opening = np.concatenate([track.opening for track in tracks])
    distances = [track.from_speech() for track in tracks]
    distance = np.concatenate(distances)
    moves = [
        np.abs(np.diff(track.opening))[np.minimum(far[1:], far[:-1]) > REST_SECONDS]
        for track, far in zip(tracks, distances, strict=True)
    ]
    return Lips(
        closure=mean([(part < SHUT).any() for part in openings_in(tracks, CLOSED_PHONES)]),
        vowel_opening=mean([(part > OPEN).any() for part in openings_in(tracks, OPEN_PHONES)]),
        opening=percentile_95(opening[distance == 0]),
        rest_shut=mean(opening[distance > REST_SECONDS] < SHUT),
        rest_still=mean(np.concatenate(moves) < STILL),
        acceleration=percentile_95(accelerations(tracks)),
        tracked=mean(~np.isnan(opening)),
    )


def openings_in(tracks: Sequence[LipTrack], phones: Sequence[str]) -> Iterator[NDArray]:
    """For each such phone: from the last frame at or before it to the first at or after its end."""
    for track in tracks:
        for phone in track.phones:
            if bare(phone.phone) in phones:
                first = track.times.searchsorted(round(phone.start, 6), "right") - 1
                last = track.times.searchsorted(round(phone.end, 6))
                yield track.opening[max(first, 0) : last + 1]


def accelerations(tracks: Sequence[LipTrack]) -> NDArray[np.float64]:
    """The size of the opening's second difference, in each frame of speech."""
    parts = []
    for track in tracks:
        steps = np.diff(track.times)
        changes = np.diff(np.diff(track.opening) / steps) / ((steps[1:] + steps[:-1]) / 2)
        parts.append(np.abs(changes[track.from_speech()[1:-1] == 0]))
    return np.concatenate(parts)
