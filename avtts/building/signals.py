"""The second stage of a build: the sound and the mouth of each aligned utterance.

Each utterance has a cache entry for its sound and another for its mouth, so a corrected
transcript, or a change to one analysis, leaves the rest as it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from avtts.analysis.noise import reduce_noise
from avtts.building.cache import Cache, cache_key, join_packets, split_packets
from avtts.building.level import levelled
from avtts.building.words import AlignedRecording
from avtts.corpus.records import Segment
from avtts.errors import UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.media.decode_sound import free_resamplers, read_segments
from avtts.progress import Progress
from avtts.store.media import StoredSound
from avtts.store.sound import encode_sound

if TYPE_CHECKING:
    from avtts.building.framing import PictureFormat
    from avtts.building.mouths import MouthTrack

SOUND_VERSION = 3
"""Raise this with any change to decoding, noise, levelling, pitch marks or the coding of sound."""
MOUTH_VERSION = 7
"""Raise this with any change to what `track_mouths` gives."""

SHOWN_PAUSE = 0.16
"""Seconds. Further from speech, the rest pose all but hides what was filmed."""
WHOLE_SECONDS, WHOLE_PARTS = 60, 6
"""So only this much of a take has its pauses tracked whole, to find that pose and blinks."""

MIN_JOB_UTTERANCES = 4
_STAGES = {"sound": "Marking pitch", "mouth": "Tracking the mouth"}

Kind = Literal["sound", "mouth"]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class VoiceFormat:
    sample_rate: int
    compact: bool
    pictures: "PictureFormat | None"


@dataclass(frozen=True)
class Utterance:
    """One segment of a recording, and how it is to be analysed."""

    source: AlignedRecording
    segment: Segment
    format: VoiceFormat
    noisy: bool = False
    """Whether its noise is to be reduced."""
    sound_delay: float = 0.0
    """Seconds by which its sound is behind its picture in the recording."""
    tracked_delay: float = 0.0
    """The delay that chooses which frames are tracked. It may be a little out."""

    def times(self, kind: Kind) -> tuple[float, float]:
        """The seconds of the recording that hold its sound, or its mouth."""
        start, end = self.segment.start, self.segment.end
        if kind == "mouth":
            before, after = map(float, self._pauses() - self.tracked_pauses())
            start, end = start + before - self.tracked_delay, end - after - self.tracked_delay
        return round(start, 6), round(end, 6)

    def tracked_pauses(self) -> np.ndarray:
        """The seconds before its speech, and after it, in which the mouth is tracked."""
        part = max(self.source.duration, WHOLE_SECONDS) / WHOLE_PARTS
        is_whole = self.segment.start % part < WHOLE_SECONDS / WHOLE_PARTS
        return self._pauses() if is_whole else np.minimum(self._pauses(), SHOWN_PAUSE)

    def _pauses(self) -> np.ndarray:
        return np.diff(self.segment.alignment.bounds)[[0, -1]]

    def key(self, kind: Kind) -> str:
        """Of that analysis in the cache."""
        source, format, times = self.source, self.format, self.times(kind)
        if kind == "mouth":
            return cache_key(kind, MOUTH_VERSION, source.pictures_digest, times, format.pictures)
        coding = format.sample_rate, format.compact, self.noisy
        return cache_key(kind, SOUND_VERSION, source.sound_digest, times, coding)


@dataclass(frozen=True)
class _Job:
    """One kind of analysis, of some segments of one file."""

    kind: Kind
    format: VoiceFormat
    path: Path
    times: list[tuple[float, float]]
    noisy: list[bool]
    keys: list[str]

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.times)


class Analyser:
    """Fills the cache with the analyses of utterances."""

    def __init__(self, cache: Cache, workers: Workers, progress: Progress) -> None:
        self._cache, self._workers, self._progress = cache, workers, progress
        self.reasons: dict[str, str] = {}
        """By each key that was asked for, why it is unusable, or nothing."""

    def analyse(self, kind: Kind, utterances: Sequence[Utterance]) -> dict[int, str]:
        """The reason why each unusable utterance is so, by its place."""
        cache, reasons, keys = self._cache, self.reasons, [u.key(kind) for u in utterances]
        new = {key: u for key, u in zip(keys, utterances, strict=True) if key not in reasons}
        self._run(kind, [utterance for key, utterance in new.items() if key not in cache])
        for key in new.keys() - reasons.keys():
            reasons[key] = str(cache.load(key, "unusable").get("unusable", ""))
        return {place: reasons[key] for place, key in enumerate(keys) if reasons[key]}

    def _run(self, kind: Kind, missing: Sequence[Utterance]) -> None:
        jobs = sorted(_jobs(kind, missing, self._workers.count), key=lambda job: -job.seconds)
        done, total = 0.0, sum(job.seconds for job in jobs)
        if jobs:
            self._progress(_STAGES[kind], done, total)
        for job, result in self._workers.run(partial(_analyse, self._cache), jobs):
            if isinstance(result, Crashed):
                self.reasons |= {key: result.reason for key in job.keys if key not in self._cache}
            done += job.seconds
            self._progress(_STAGES[kind], done, total)


def _jobs(kind: Kind, missing: Sequence[Utterance], workers: int) -> Iterator[_Job]:
    left = len(missing)
    for recording, group in groupby(missing, key=lambda utterance: utterance.source.recording):
        path = recording.pictures if kind == "mouth" else recording.sound
        assert path is not None
        while some := list(islice(group, _job_size(kind, len(missing), left, workers))):
            left -= len(some)
            times, keys = [u.times(kind) for u in some], [u.key(kind) for u in some]
            yield _Job(kind, some[0].format, path, times, [u.noisy for u in some], keys)


def _job_size(kind: Kind, total: int, left: int, workers: int) -> int:
    """A job on a take's sound decodes it from the top, so those are few.

    The others grow shorter towards the end, so that no worker waits long for the last.
    """
    share = total if kind == "sound" else min(total / 6, left / 2)
    return max(MIN_JOB_UTTERANCES, ceil(share / workers))


def _analyse(cache: Cache, job: _Job) -> None:
    """Save each result as it comes, so that memory stays flat and a killed job loses little."""
    cache.check_shared_with(job.path)
    results = (_track_mouths if job.kind == "mouth" else _mark_sound)(job)
    damage: UnusableRecording | None = None
    for key in job.keys:
        free_resamplers()
        try:
            result = damage or next(results)
        except UnusableRecording as error:
            result = damage = error
        cache.save(key, result if isinstance(result, dict) else {"unusable": np.array(str(result))})


def _mark_sound(job: _Job) -> Iterator[Arrays]:
    from avtts.analysis.pitch import pitch_marks

    sample_rate = job.format.sample_rate
    sounds = read_segments(job.path, sample_rate, job.times)
    for (start, end), noisy, raw in zip(job.times, job.noisy, sounds, strict=True):
        raw = reduce_noise(raw, sample_rate) if noisy and len(raw) else raw
        # Resampling can leave the end of a file a sample or two short of what was aligned.
        length = round((end - start) * sample_rate)
        samples = levelled(np.pad(raw[:length], (0, max(0, length - len(raw)))), sample_rate)
        places, voiced = pitch_marks(samples, sample_rate)
        inside = places < length
        yield {
            "length": np.array(length),
            "pitch_marks": places[inside],
            "voiced": voiced[inside],
            **join_packets(encode_sound(samples, sample_rate, job.format.compact)),
        }


def _track_mouths(job: _Job) -> Iterator[Arrays | UnusableRecording]:
    from avtts.building.mouths import track_mouths

    assert job.format.pictures is not None
    for track in track_mouths(job.path, job.times, job.format.pictures):
        yield track if isinstance(track, UnusableRecording) else vars(track)


def cached_sound(utterance: Utterance, cache: Cache) -> StoredSound:
    arrays = cache.load(utterance.key("sound"))
    length = int(arrays["length"])
    return StoredSound(split_packets(arrays), length, arrays["pitch_marks"], arrays["voiced"])


def cached_mouth(utterance: Utterance, cache: Cache) -> "MouthTrack":
    from avtts.building.mouths import MouthTrack

    return MouthTrack(**cache.load(utterance.key("mouth")))
