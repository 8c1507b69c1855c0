"""The opening of the lips through time, as a viewer gets it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.face.frame_plan import plan_frames
from avtts.face.recorded import pictures_of
from avtts.lab.evaluation.takes import Spoken, Take
from avtts.timing import TimedPhone
from avtts_frontend.phones import SILENCE

SOUND_RATE = 16000


@dataclass(frozen=True)
class LipTrack:
    times: NDArray[np.float64]
    """(frames,) seconds from the first sample of sound."""
    opening: NDArray[np.float64]
    """(frames,) the gap between the inner lips in eye distances; NaN where there is no face."""
    phones: Sequence[TimedPhone]
    sound: NDArray[np.float32]
    """At `SOUND_RATE`."""

    def from_speech(self) -> NDArray[np.float64]:
        """(frames,) seconds to the nearest phone that is not a pause; 0 within one."""
        spans = [(phone.start, phone.end) for phone in self.phones if phone.phone != SILENCE]
        starts, ends = np.array([(-np.inf, -np.inf), *spans, (np.inf, np.inf)]).T
        last = starts.searchsorted(self.times, "right") - 1
        return np.minimum(self.times - ends[last], starts[last + 1] - self.times).clip(0)


def track_file(path: Path, phones: Sequence[TimedPhone]) -> LipTrack:
    """Decode a video and track its face. `phones` are in order, and need not include pauses."""
    from avtts.analysis.tracking import Tracker, opening
    from avtts.media.decode_pictures import read_frames
    from avtts.media.decode_sound import read_sound

    tracker, times, openings = Tracker(), [], []
    for frame in read_frames(path):
        points = tracker.track(frame)
        times.append(frame.time)
        openings.append(np.nan if points is None else float(opening(points)))
    if np.isnan(openings).all():
        raise AvttsError(f"No face was found in {path}, so there are no lips to measure.")
    return LipTrack(np.array(times), np.array(openings), phones, read_sound(path, SOUND_RATE))


def track_lips(spoken: Spoken) -> LipTrack:
    """Write an MP4, and track that."""
    with TemporaryDirectory() as folder:
        spoken.save(path := Path(folder, "speech.mp4"))
        return track_file(path, spoken.phones)


def planned_lips(spoken: Spoken) -> LipTrack:
    """What the stored frames' own openings predict. It draws nothing, so it suits a search."""
    from avtts.media.decode_sound import resample

    media = spoken.media if isinstance(spoken, Take) else spoken.passages[0].timeline.media
    pictures = pictures_of(media)
    if isinstance(spoken, Take):
        opening = pictures.opening[spoken.stored_frames()].astype(np.float64)
    else:
        plans = (plan_frames(pictures, passage.timeline) for passage in spoken.passages)
        frames, shares = map(np.concatenate, zip(*plans, strict=True))
        first, second = pictures.opening[frames].T
        opening = first + shares * (second - first)
    times = np.arange(len(opening)) / float(pictures.fps)
    sound = resample(spoken.audio, spoken.sample_rate, SOUND_RATE)
    return LipTrack(times, opening, spoken.phones, sound)
