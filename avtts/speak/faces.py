"""The face that is chosen to show a voice's speech: a photo's, or another voice's.

A choice is small, can be sent to a worker, and has a `repr` that changes only with its looks.
What it takes to draw one is made when it is first needed, and kept for the next speech.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from avtts.errors import AvttsError
from avtts.face.interface import Face
from avtts.indexing.upgrade import open_with_index
from avtts.selection.inventory import make_inventory
from avtts.store.names import named_voices, voice_named
from avtts.store.voice import StoredVoice, open_voice
from avtts_frontend import Phrase

if TYPE_CHECKING:  # Speech without --face starts sooner without these.
    from avtts.face.mouth_selection import MouthSelector
    from avtts.face.photo.animator import Animator
    from avtts.face.photo.portrait import Portrait

PHOTO_FPS = Fraction(25)
PORTRAIT = "portrait.jpg"
"""A photo of this name in the folder of a voice without pictures is that voice's face."""
KEPT = 4
"""Faces of each kind."""


@dataclass(frozen=True)
class ChosenPhoto:
    digest: str
    portrait: "Portrait" = field(repr=False, compare=False)
    fps: Fraction = PHOTO_FPS

    @classmethod
    def read(cls, photo: Path | bytes) -> Self:
        from avtts.face.photo.portrait import read_portrait

        portrait = read_portrait(photo)
        return cls(hashlib.sha256(portrait.picture.data).hexdigest()[:32], portrait)

    @property
    def size(self) -> tuple[int, int]:
        return self.portrait.size

    def check(self, text: str, phrases: Sequence[Phrase], approximate: bool) -> None:
        """A photo can show any phone."""

    def open(self) -> Face:
        from avtts.face.photo.face import PhotoFace

        return PhotoFace(_animator(self), self.fps)


@dataclass(frozen=True)
class ChosenVoice:
    identity: str
    path: Path = field(repr=False)
    fps: Fraction

    def check(self, text: str, phrases: Sequence[Phrase], approximate: bool) -> None:
        """Raise TextError if the voice has no mouth for a word."""
        _selector(self).shown(text, phrases, approximate)

    def open(self) -> Face:
        from avtts.face.borrowed import BorrowedFace

        return BorrowedFace(_selector(self))


ChosenFace = ChosenPhoto | ChosenVoice


def choose_face(path: Path) -> ChosenFace:
    """The face in a photo's file, or of the voice of that folder or name."""
    if path.is_file():
        return _photo_in(path)
    if not path.is_dir() and not voice_named(str(path), named_voices()):
        raise AvttsError(f"There is no photo or voice at {path}. Check the name given as the face.")
    voice = open_voice(path)
    if voice.media.pictures:
        current = voice if voice.index_is_current else open_with_index(voice.path)[0]
        return ChosenVoice(current.identity, voice.path.resolve(), voice.media.pictures.fps)
    if portrait := portrait_of(voice):
        return portrait
    raise AvttsError(
        f"The voice {voice.path.resolve().name} was built from sound alone, so it has no face to "
        "lend. Give a photo, or a voice built from video."
    )


def portrait_of(voice: StoredVoice) -> ChosenPhoto | None:
    """The photo that a voice keeps in its folder, if it does."""
    return _photo_in(path) if (path := voice.path / PORTRAIT).is_file() else None


def _photo_in(path: Path) -> ChosenPhoto:
    status = path.stat()
    return _read_once(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(KEPT)
def _read_once(path: Path, version: object) -> ChosenPhoto:
    return ChosenPhoto.read(path)


@lru_cache(KEPT)
def _animator(photo: ChosenPhoto) -> "Animator":
    from avtts.face.photo.animator import Animator

    return Animator(photo.portrait)


@lru_cache(KEPT)
def _selector(chosen: ChosenVoice) -> "MouthSelector":
    from avtts.face.mouth_selection import MouthSelector

    voice, index = open_with_index(chosen.path)
    if voice.identity != chosen.identity:
        raise AvttsError(f"The voice at {chosen.path} changed while it was in use. Try again.")
    return MouthSelector(voice.media, make_inventory(voice.media, index, voice.blocked))
