"""What stimuli are made of: one short utterance, filmed by the user or spoken by a voice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from avtts import aligner
from avtts.analysis.levels import FRAMES_PER_SECOND, is_silent, levels, pause_depth
from avtts.analysis.tracking import find_face
from avtts.errors import AvttsError
from avtts.lab.wsola import wsola
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound, resample
from avtts.media.formats import Samples
from avtts.media.frames import Frame
from avtts.media.probe import probe
from avtts.render.passage import Passage
from avtts.speak.settings import make_settings
from avtts.speak.voice import Voice
from avtts.timing import TimedPhone
from avtts_frontend import TextError

RATE = 48_000
"""Samples a second, in every stimulus."""
LONGEST_CLIP = 20.0
"""Seconds."""
VOICE_RANGE = 25.0
"""Decibels below its loudest moment at which an utterance starts and ends."""
LONGEST_CLOSURE = 0.15
"""Seconds of quiet after which a word may still have a weak ending."""
EDGE = 0.01
"""Seconds over which a sound fades where it is cut."""
FACE_SAMPLES = 7
"""Frames in which the face is looked for."""

_USUAL_FPS = [Fraction(rate * 1000, base) for rate in (24, 30, 60) for base in (1000, 1001)]
_FASTEST_FPS = 60
_AT_REST = '<break time="1200ms"/>'


@dataclass(frozen=True)
class Footage:
    """The pictures of a file."""

    path: Path

    def frames(self, times: np.ndarray) -> Iterator[Frame]:
        """The nearest frame to each of the ascending times. The first and the last are held."""
        frames = read_frames(self.path)
        shown, following = next(frames), next(frames, None)
        for time in times:
            while following and following.time - time < time - shown.time:
                shown, following = following, next(frames, None)
            yield shown


@dataclass(frozen=True)
class Script:
    """The pictures of a voice, which any process can draw from this."""

    voice: Path | None
    ssml: str
    still: bool = False
    """Whether the face stays at rest, and does not move at all."""

    def passage(self) -> Passage:
        voice = Voice.load(self.voice)
        if not voice.media.pictures:
            raise AvttsError(f"{voice.stored.path} has no face. Give a voice built from video.")
        text = f"<speak>{_AT_REST}{self.ssml}{_AT_REST}</speak>"
        passage, *others = voice.passages(text, make_settings(loudness="keep"))
        if others:
            raise TextError("it is more than one sentence")
        return passage

    def frames(self, times: np.ndarray) -> Iterator[Frame]:
        """As for `Footage`. The head moves alike from any first time, so it gives nothing away."""
        timeline = self.passage().timeline
        scene = Voice.load(self.voice).scene(make_settings(head="still"))
        numbers = np.rint(times * float(timeline.clock.fps)).astype(int)
        drawn = scene.frames(replace(timeline, clock=timeline.clock.after(-int(numbers[0]))))
        pictures = [next(drawn)] if self.still else list(drawn)
        for number in numbers.clip(0, len(pictures) - 1):
            yield Frame.from_yuv(pictures[number])


@dataclass(frozen=True, eq=False)
class Clip:
    """Times are seconds from the first sample of `sound`."""

    name: str
    sound: Samples
    film: Footage | Script
    fps: Fraction
    frame_time: float
    """The time of any one frame, which fixes that of the others."""
    start: float
    """Where the utterance begins."""
    onset: float
    """The moment by which clips are aligned."""
    end: float
    added: float = 0.0
    """Seconds by which the utterance has been made longer than it is in `film`."""

    def frames(self, start: float, count: int, fps: Fraction) -> Iterator[Frame]:
        times = start + np.arange(count) / float(fps)
        return self.film.frames(times - np.interp(times, [self.start, self.end], [0, self.added]))

    def lasting(self, seconds: float) -> "Clip":
        """The clip with its utterance stretched to this length, at the same pitch."""
        added = self.start + seconds - self.end
        source = np.array([0, self.start * RATE, self.end * RATE, len(self.sound)])
        sound = wsola(self.sound, RATE, source + np.array([0, 0, added, added]) * RATE, source)
        return replace(self, sound=sound, end=self.end + added, added=self.added + added)

    def opening(self, lead: float, fps: Fraction) -> float:
        """The time of the frame that is nearest to `lead` seconds before the onset."""
        return self.frame_time + round((self.onset - lead - self.frame_time) * fps) / float(fps)

    def excerpt(self, start: float, length: int) -> Samples:
        """`length` samples from `start`, which is silence where the clip has none."""
        first = round(start * RATE)
        part = faded(self.sound[max(first, 0) : first + length], EDGE)
        return np.pad(part, (max(-first, 0), length))[:length]

    def at_level(self, decibels: float) -> "Clip":
        """The clip with this RMS, relative to full scale, from its onset to its end."""
        sound = self.sound - self.sound.mean()
        gain = 10 ** (decibels / 20) / rms(sound[span(self.onset, self.end)])
        return replace(self, sound=sound * np.float32(gain))


def span(start: float, end: float) -> slice:
    """The samples between two times."""
    return slice(round(start * RATE), round(end * RATE))


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values), dtype=float)))


def faded(samples: Samples, seconds: float) -> Samples:
    """`samples`, with a raised-cosine ramp at each end."""
    steps = np.arange(len(samples), dtype=np.float32)
    ramp = (np.minimum(steps, steps[::-1]) / (seconds * RATE)).clip(max=1)
    return samples * np.sin(np.pi / 2 * ramp) ** 2


def filmed(name: str, path: Path) -> Clip:
    """The user's video. Its utterance is found by loudness, so it may be in any language."""
    if not path.is_file():
        raise AvttsError(f"There is no file {path}. Check the name.")
    found = probe(path)
    if not (found.size and found.sample_rate):
        lacking = "sound" if found.size else "pictures"
        raise AvttsError(f"{path} has no {lacking}. Give a video with its own sound.")
    if found.duration > LONGEST_CLIP:
        raise AvttsError(
            f"{path} lasts {found.duration:.0f} s, and the limit is {LONGEST_CLIP:.0f}. "
            "Cut it down to one utterance."
        )
    sound = read_sound(path, RATE)
    heard = resample(sound, RATE, aligner.SAMPLE_RATE)
    if is_silent(heard):
        raise AvttsError(f"No voice can be heard in {path}. Give a video with its own sound.")
    start, end = _loud_part(heard)
    times = [frame.time for frame in read_frames(path, start - 0.5, end + 0.5)]
    if len(times) < 2 or times[0] > start + 0.1 or times[-1] < end - 0.3:
        raise AvttsError(f"The pictures of {path} do not last as long as its voice. Film it again.")
    return Clip(name, sound, Footage(path), _frame_rate(times), times[0], start, start, end)


def spoken(name: str, script: Script) -> tuple[Clip, list[TimedPhone]]:
    """What a voice says, and its phones without the pauses."""
    try:
        passage = script.passage()
    except TextError as error:
        reason = str(error).partition(". Use --approximate")[0].rstrip(".")
        raise AvttsError(
            f"The voice cannot say {name!r}: {reason}. Ask for something else, or use clips."
        ) from None
    timeline = passage.timeline
    sound = resample(passage.sound[:], timeline.media.sample_rate, RATE)
    start, end = _loud_part(resample(sound, RATE, aligner.SAMPLE_RATE))
    clip = Clip(name, sound, script, timeline.clock.fps, 0.0, start, start, end)
    return clip, [phone for phone in timeline.phones() if phone.phone != "SIL"]


def faces(frames: Sequence[Frame]) -> np.ndarray:
    """The landmarks, (found, 468, 2), in those of a few evenly spread frames that show a face."""
    numbers = np.unique(np.linspace(0, len(frames) - 1, FACE_SAMPLES).round().astype(int))
    found = (find_face(frames[number]) for number in numbers)
    return np.array([points for points in found if points is not None])


def _loud_part(heard: Samples) -> tuple[float, float]:
    """The first and last second of the utterance in 16 kHz sound. Clicks apart from it are not."""
    level = levels(heard)
    threshold = max(level.max() - VOICE_RANGE, (np.percentile(level, 5) + level.max()) / 2 - 10)
    lasting = pause_depth(level, 0.06)
    core = np.flatnonzero(lasting >= min(threshold + 5, lasting.max()))
    quiet = np.flatnonzero(level < threshold)
    first = quiet[quiet < core[0]].max(initial=-1) + 1
    stop = quiet[quiet > core[-1]].min(initial=len(level))
    for later in np.flatnonzero(level >= threshold):
        if stop <= later <= stop + LONGEST_CLOSURE * FRAMES_PER_SECOND:
            stop = later + 1
    return float(first / FRAMES_PER_SECOND), float(stop / FRAMES_PER_SECOND)


def _frame_rate(times: Sequence[float]) -> Fraction:
    """The rate of frames whose times may be rounded, and of which some may be missing."""
    steps = np.diff(times)
    rate = min(1 / steps[steps < 1.5 * np.median(steps)].mean(), _FASTEST_FPS)
    return min([Fraction(max(round(rate), 1)), *_USUAL_FPS], key=lambda fps: abs(fps - rate))
