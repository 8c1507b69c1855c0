"""Name the word in a clip."""

from pathlib import Path

from avtts.building.level import levelled
from avtts.errors import AvttsError, UnusableRecording
from avtts.lab.recognition.model import Model
from avtts.lab.recognition.mouths import watch
from avtts.lab.recognition.noise import in_noise
from avtts.lab.recognition.records import RATE, Token
from avtts.media.decode_sound import read_sound

SHORTEST_CLIP, LONGEST_CLIP = 0.1, 60.0
"""Seconds."""


def name_word(model: Model, path: Path) -> str:
    """The word of the vocabulary that best fits some part of a clip."""
    try:
        clip = _read(path)
    except UnusableRecording as error:
        raise AvttsError(
            f"Cannot recognise {path}: {error}. "
            "Give a short video, with sound, of a face that says the word."
        ) from None
    word = in_noise(model.hmm.spot(clip), float("inf"))
    if not word.is_seen:
        raise AvttsError(
            f"Cannot recognise {path}: the face is not seen all through the word, at "
            f"{word.start:.1f} s. Give a clip in which it is."
        )
    (answer,) = model.answers([word])[model.recogniser.BEST]
    return model.vocabulary[answer]


def _read(path: Path) -> Token:
    sound = read_sound(path, RATE, end=LONGEST_CLIP + 1)
    seconds = len(sound) / RATE
    if not SHORTEST_CLIP <= seconds <= LONGEST_CLIP:
        raise UnusableRecording(f"it is not from {SHORTEST_CLIP} to {LONGEST_CLIP:.0f} s long")
    mouth = watch(path, 0.0, seconds, 0.0)
    if not sound.any():
        raise UnusableRecording("it is silent")
    return Token("", path.name, 0.0, seconds, mouth, levelled(sound, RATE))
