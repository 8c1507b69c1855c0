"""The second stage of a build: the sound and the mouth of each aligned utterance.

Each utterance has a cache entry for its sound and another for its mouth, so a corrected
transcript, or a change to one analysis, leaves the rest as it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from avtts.building.cache import Cache, cache_key, join_packets, split_packets
from avtts.building.level import levelled
from avtts.building.words import AlignedRecording
from avtts.corpus.records import Segment
from avtts.errors import UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.media.decode_sound import read_segments
from avtts.progress import Progress
from avtts.store.media import StoredSound
from avtts.store.sound import encode_sound

if TYPE_CHECKING:
    from avtts.building.framing import PictureFormat
    from avtts.building.mouths import MouthTrack

SOUND_VERSION = 2
"""Raise this with any change to decoding, levelling, pitch marks or the coding of sound."""
MOUTH_VERSION = 2
"""Raise this with any change to what `track_mouths` gives."""

MIN_JOB_UTTERANCES = 4
JOBS_PER_WORKER = {"sound": 2, "mouth": 8}
"""How finely a long take is shared out. Every job on its sound has to decode it from the top."""
_STAGES = {"sound": "Marking pitch", "mouth": "Tracking the mouth"}

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class VoiceFormat:
    sample_rate: int
    compact: bool
    pictures: "PictureFormat | None"


@dataclass(frozen=True)
class Utterance:
    """One segment of a recording, with the cache keys of its analyses."""

    source: AlignedRecording
    segment: Segment
    keys: dict[str, str]
    """For "sound", and for "mouth" if the voice has pictures."""


@dataclass(frozen=True)
class _Job:
    """One kind of analysis, of some segments of one file."""

    kind: str
    path: Path
    times: list[tuple[float, float]]
    keys: list[str]

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.times)


def utterance_of(source: AlignedRecording, segment: Segment, format: VoiceFormat) -> Utterance:
    times = (segment.start, segment.end)
    coding = (format.sample_rate, format.compact)
    keys = {"sound": cache_key("sound", SOUND_VERSION, source.sound_digest, times, coding)}
    if format.pictures:
        digest = source.pictures_digest
        keys["mouth"] = cache_key("mouth", MOUTH_VERSION, digest, times, format.pictures)
    return Utterance(source, segment, keys)


def analyse_utterances(
    utterances: Sequence[Utterance],
    format: VoiceFormat,
    cache: Cache,
    workers: Workers,
    progress: Progress,
) -> dict[int, str]:
    """Fill the cache, and return the reason why each unusable utterance is so, by its place."""
    crashed: dict[str, str] = {}
    for kind in ["sound", "mouth"] if format.pictures else ["sound"]:
        jobs = sorted(_jobs(kind, utterances, cache, workers.count), key=lambda job: -job.seconds)
        done, total = 0.0, sum(job.seconds for job in jobs)
        if jobs:
            progress(_STAGES[kind], done, total)
        for job, result in workers.run(partial(_analyse, format, cache), jobs):
            if isinstance(result, Crashed):
                crashed |= {key: result.reason for key in job.keys if key not in cache}
            done += job.seconds
            progress(_STAGES[kind], done, total)
    return {
        place: reason
        for place, utterance in enumerate(utterances)
        for key in utterance.keys.values()
        if (reason := crashed.get(key) or str(cache.load(key, "unusable").get("unusable", "")))
    }


def _jobs(kind: str, utterances: Sequence[Utterance], cache: Cache, workers: int) -> Iterator[_Job]:
    missing = [utterance for utterance in utterances if utterance.keys[kind] not in cache]
    size = max(MIN_JOB_UTTERANCES, -(-len(missing) // (JOBS_PER_WORKER[kind] * workers)))
    for recording, group in groupby(missing, key=lambda utterance: utterance.source.recording):
        path = recording.pictures if kind == "mouth" else recording.sound
        assert path is not None
        of_source = list(group)
        for first in range(0, len(of_source), size):
            some = of_source[first : first + size]
            times = [(utterance.segment.start, utterance.segment.end) for utterance in some]
            yield _Job(kind, path, times, [utterance.keys[kind] for utterance in some])


def _analyse(format: VoiceFormat, cache: Cache, job: _Job) -> None:
    """Save each result as it comes, so that memory stays flat and a killed job loses little."""
    cache.check_shared_with(job.path)
    results = (_track_mouths if job.kind == "mouth" else _mark_sound)(job, format)
    damage: UnusableRecording | None = None
    for key in job.keys:
        try:
            result = damage or next(results)
        except UnusableRecording as error:
            result = damage = error
        cache.save(key, result if isinstance(result, dict) else {"unusable": np.array(str(result))})


def _mark_sound(job: _Job, format: VoiceFormat) -> Iterator[Arrays]:
    from avtts.analysis.pitch import pitch_marks

    sample_rate = format.sample_rate
    sounds = read_segments(job.path, sample_rate, job.times)
    for (start, end), raw in zip(job.times, sounds, strict=True):
        # Resampling can leave the end of a file a sample or two short of what was aligned.
        length = round((end - start) * sample_rate)
        samples = levelled(np.pad(raw[:length], (0, max(0, length - len(raw)))), sample_rate)
        places, voiced = pitch_marks(samples, sample_rate)
        inside = places < length
        yield {
            "length": np.array(length),
            "pitch_marks": places[inside],
            "voiced": voiced[inside],
            **join_packets(encode_sound(samples, sample_rate, format.compact)),
        }


def _track_mouths(job: _Job, format: VoiceFormat) -> Iterator[Arrays | UnusableRecording]:
    from avtts.building.mouths import track_mouths

    assert format.pictures is not None
    for track in track_mouths(job.path, job.times, format.pictures):
        yield track if isinstance(track, UnusableRecording) else vars(track)


def cached_sound(utterance: Utterance, cache: Cache) -> StoredSound:
    arrays = cache.load(utterance.keys["sound"])
    length = int(arrays["length"])
    return StoredSound(split_packets(arrays), length, arrays["pitch_marks"], arrays["voiced"])


def cached_mouth(utterance: Utterance, cache: Cache) -> "MouthTrack":
    from avtts.building.mouths import MouthTrack

    return MouthTrack(**cache.load(utterance.keys["mouth"]))
