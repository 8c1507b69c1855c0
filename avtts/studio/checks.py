"""Judge a take while its speaker is still there to record it again.

A take fails for what would make a build leave it out. Anything less is advice.
"""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from avtts.aligner import SAMPLE_RATE, suspect_word
from avtts.analysis.levels import is_clipped, is_silent, levels
from avtts.analysis.tracking import CHIN, Tracker, eye_distance, opening
from avtts.building.mouths import SLOWEST_RATE, SMALLEST_FACE
from avtts.corpus.records import Recording, Segment
from avtts.corpus.takes import align_recording
from avtts.errors import UnusableRecording
from avtts.geometry import SHUT
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound
from avtts.media.formats import Samples
from avtts.media.probe import probe

LONGEST_TAKE = 30.0  # seconds
LONGEST_SIDE = 4096  # pixels
MOST_FRAMES = 3600
SHORTEST_BACKGROUND = 2.0  # seconds
LOOK_EVERY = 0.2  # seconds
LEAST_SEEN = 0.9  # the share of the looks that must find the whole face
LONGEST_FREEZE = 1.0  # seconds by which the pictures may end before the speech does
GOOD_FACE = 60  # pixels between the outer corners of the eyes
GOOD_RATE = 20  # frames a second
GOOD_LEVEL = -42.0  # dBFS of the loud vowels
GOOD_CONTRAST = 25.0  # decibels from the room to the loud vowels
MOST_SWAY = 0.08  # eye distances, as the standard deviation of the head's place


@dataclass(frozen=True)
class Check:
    subject: Literal["face", "person", "level", "words", "stillness"]
    result: Literal["good", "advice", "failed"]
    message: str


_FROZEN = Check("face", "failed", "The picture stopped. Check the camera, or choose another.")


@dataclass(frozen=True)
class Verdict:
    checks: tuple[Check, ...]
    seconds: float = 0.0
    """How much of the take a voice would use."""

    @property
    def usable(self) -> bool:
        return all(check.result != "failed" for check in self.checks)

    @property
    def shows_face(self) -> bool:
        return any(check.subject == "face" and check.result != "failed" for check in self.checks)

    @property
    def doubt(self) -> str:
        """Why the speaker should listen to the take before it is kept, if they should."""
        doubts = (c.message for c in self.checks if (c.subject, c.result) == ("words", "advice"))
        return next(doubts, "")


class _Looks(NamedTuple):
    """What was seen of a face in some frames."""

    points: np.ndarray  # (looks that found the whole face, 468, 2)
    tries: int
    frames: int
    seconds: float


def check_take(path: Path, text: str) -> Verdict:
    """Whether a clip shows a face that says `text`, at a good level."""
    _check_size(path)
    samples = read_sound(path, SAMPLE_RATE, end=LONGEST_TAKE + 1)
    if len(samples) > LONGEST_TAKE * SAMPLE_RATE:
        raise UnusableRecording(f"it is over {LONGEST_TAKE:.0f} seconds long")
    level = _level(samples)
    if level.result == "failed":
        return Verdict((_face(_look(path, 0, LONGEST_TAKE)), level))
    parts = list(align_recording(Recording(path.stem, path, path, text), None))
    said = [part for part in parts if isinstance(part, Segment)]
    if not said:
        reason = next(part.reason for part in parts if not isinstance(part, Segment))
        advice = "Read just the sentence shown, with a moment's silence before and after."
        words = Check("words", "failed", f"The take does not match: {reason}. {advice}")
        return Verdict((_face(_look(path, 0, LONGEST_TAKE)), level, words))
    start, end = said[0].start, said[-1].end
    looks = _look(path, start, end)
    face = _FROZEN if looks.seconds < end - start - LONGEST_FREEZE else _face(looks)
    seconds = sum(segment.end - segment.start for segment in said)
    return Verdict((face, level, _words(said)), seconds)


def check_background(path: Path) -> Verdict:
    """Whether a clip shows a face at rest."""
    _check_size(path)
    looks = _look(path, 0, LONGEST_TAKE)
    face = _face(looks)
    return Verdict((face,) if face.result == "failed" else (face, _stillness(looks)))


def _check_size(path: Path) -> None:
    if max(probe(path).size or (0,)) > LONGEST_SIDE:
        raise UnusableRecording(f"its pictures are over {LONGEST_SIDE} pixels on a side")


def _words(said: list[Segment]) -> Check:
    """No check can show that every word is right, so the message does not say that."""
    if word := next(filter(None, (suspect_word(segment.alignment) for segment in said)), ""):
        return Check("words", "advice", f'Something else may have been said near "{word}".')
    return Check("words", "good", "No wrong word was noticed. Retake if you slipped.")


def _level(samples: Samples) -> Check:
    if is_silent(samples):
        return Check("level", "failed", "Nothing was heard. Unmute the microphone, or change it.")
    if is_clipped(samples):
        return Check("level", "failed", "The sound is clipped. Turn the microphone down.")
    room, vowels = np.percentile(levels(samples), [5, 95])
    if vowels < GOOD_LEVEL:
        return Check("level", "advice", "The sound is faint. Come closer, or turn it up.")
    if vowels - room < GOOD_CONTRAST:
        return Check("level", "advice", "The room is noisy. A quieter one makes a clearer voice.")
    return Check("level", "good", "The level is good.")


def _look(path: Path, start: float, end: float) -> _Looks:
    tracker, times, seen, count, due = Tracker(), [], [], 0, start
    for frame in islice(read_frames(path, start, end), MOST_FRAMES):
        times.append(frame.time)
        if frame.time >= due:
            points, count, due = tracker.track(frame), count + 1, frame.time + LOOK_EVERY
            if points is not None and points[CHIN, 1] < frame.size[1]:
                seen.append(points)
    return _Looks(np.array(seen), count, len(times), times[-1] - start if times else 0.0)


def _face(looks: _Looks) -> Check:
    if not len(looks.points):
        return Check("face", "failed", "No whole face was found. Put yours in the oval, well lit.")
    if len(looks.points) < LEAST_SEEN * looks.tries:
        return Check("face", "failed", "Your face left the picture. Keep it in the oval.")
    size = np.median(eye_distance(looks.points))
    slow = "The camera is slow. Add light, and close other programs."
    if size < SMALLEST_FACE:
        return Check("face", "failed", "Your face is too small. Come closer.")
    if looks.frames < SLOWEST_RATE * looks.seconds:
        return Check("face", "failed", slow)
    if size < GOOD_FACE:
        return Check("face", "advice", "Your face is small. Closer makes a sharper voice.")
    if looks.frames < GOOD_RATE * looks.seconds:
        return Check("face", "advice", slow)
    return Check("face", "good", "Your face was found.")


def _stillness(looks: _Looks) -> Check:
    if looks.seconds < SHORTEST_BACKGROUND:
        return Check("stillness", "failed", "That was too short. Wait until it stops by itself.")
    sway = np.linalg.norm(looks.points.mean(axis=1).std(axis=0))
    if sway > MOST_SWAY * np.median(eye_distance(looks.points)):
        return Check("stillness", "advice", "Your head moved, and so it will in every video.")
    if opening(looks.points).min() > SHUT:
        return Check("stillness", "advice", "Your lips were apart. Shut lips look better.")
    return Check("stillness", "good", "You kept still.")
