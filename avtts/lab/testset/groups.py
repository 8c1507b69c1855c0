"""One sentence in each of the five groups."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from avtts.building.level import levelled
from avtts.lab.testset.held_out import HeldOutVoice
from avtts.lab.testset.sentences import Original
from avtts.lab.testset.speech import TimedSound, Warp, equally_loud, fitted
from avtts.media.decode_sound import read_sound, resample
from avtts.phonetics import PAUSE
from avtts.render.passage import Passage
from avtts.speak.settings import Settings
from avtts.timeline import frame_start


class Presets(NamedTuple):
    video: Settings
    audio: Settings


class Sample(NamedTuple):
    spoken: TimedSound
    own_sound: float
    """The share of the frames of speech that are shown with the sound they were filmed with."""


@dataclass(frozen=True)
class Groups:
    samples: dict[str, Sample]
    passage: Passage
    """The pictures of every group but ORI."""
    original_frames: int


def make_groups(
    original: Original,
    speaker: HeldOutVoice,
    other: HeldOutVoice,
    presets: Presets,
    first_frame: int,
) -> Groups:
    """The five sounds. The synthetic pictures start at `first_frame` of the clock."""
    media, segment = speaker.voice.media, original.segment
    assert media.pictures
    # The narrower of the two bands, or its hiss would tell one voice from the other.
    sample_rate = min(media.sample_rate, other.voice.media.sample_rate)
    video = speaker.say(original, presets.video, first_frame)
    audio, foreign = speaker.say(original, presets.audio), other.say(original, presets.audio)

    samples = read_sound(original.recording.sound, sample_rate, segment.start, segment.end)
    samples = levelled(samples, sample_rate)
    count = int(len(samples) * media.pictures.fps / sample_rate)
    samples = samples[: frame_start(count, media.pictures.fps, sample_rate)]
    recorded = TimedSound.of_recording(samples, sample_rate, segment.alignment)

    room, other_room = (
        resample(s.voice.index.room, s.voice.media.sample_rate, sample_rate)
        for s in (speaker, other)
    )
    joint = TimedSound.of_passage(video, sample_rate)
    separate, warp = fitted(TimedSound.of_passage(audio, sample_rate), joint, room)
    foreign_sound, _ = fitted(TimedSound.of_passage(foreign, sample_rate), joint, other_room)
    groups = {
        "ORI": Sample(recorded, 1.0),
        "MUL": Sample(joint, 1.0),
        "SAV": Sample(separate, own_sound(video, audio, warp)),
        "SVO": Sample(foreign_sound, 0.0),
        "RES": Sample(fitted(recorded, joint, room)[0], 0.0),
    }
    sounds = equally_loud([sample.spoken.samples for sample in groups.values()], sample_rate)
    for (name, sample), sound in zip(groups.items(), sounds, strict=True):
        groups[name] = sample._replace(spoken=replace(sample.spoken, samples=sound))
    return Groups(groups, video, count)


def own_sound(video: Passage, audio: Passage, warp: Warp) -> float:
    """The share of `video`'s frames of speech whose sound was recorded within a frame of them."""
    seen, heard, sample_rate = video.timeline, audio.timeline.map, video.timeline.media.sample_rate
    gap = float(sample_rate / seen.clock.fps)
    times = np.arange(seen.frame_count) * gap
    phones = seen.phone_numbers[seen.phone_bounds[1:-1].searchsorted(times, "right")]
    times = times[phones != PAUSE]
    filmed = np.interp(times, seen.map.output, seen.map.source)
    warped = np.interp(times / sample_rate, *warp) * sample_rate
    sounding = np.interp(warped, heard.output, heard.source)
    return float(np.sum(np.abs(filmed - sounding) <= gap) / max(len(times), 1))
