"""The files of one speaker's clips, each in one of three places.

The kept takes are an ordinary corpus. All else is in its hidden `.studio` folder, which builds pass
over. Every reading of one sentence has the same name, so a place holds at most one of them.
"""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from avtts.corpus.texts import read_words
from avtts.errors import AvttsError, UnusableRecording
from avtts.files import whole_file

Place = Literal["kept", "held", "removed"]
"""Builds use what is kept. A held clip awaits its speaker's choice. A removed one can come back."""
PLACES: tuple[Place, ...] = ("kept", "held", "removed")
BACKGROUND = "background"
_SUFFIXES = (".webm", ".mp4")


@dataclass(frozen=True)
class Clip:
    """A take, or the background."""

    path: Path
    text: str = ""
    """Empty for the background."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def stamp(self) -> str:
        """Tells one recording from another of its name, wherever it is moved or copied."""
        return f"{self.path.stat().st_size} {self.text}"


class ClipStore:
    def __init__(self, folder: Path) -> None:
        self.folder, self.own = folder, folder / ".studio"

    def at(self, place: Place) -> dict[str, Clip]:
        """The clips in a place, by name: the background, and then the takes in their order."""
        texts = sorted(self._stem(place, "take").parent.glob("take-*.txt"))
        found = (self.find(place, name) for name in (BACKGROUND, *(path.stem for path in texts)))
        return {clip.name: clip for clip in found if clip}

    def find(self, place: Place, name: str) -> Clip | None:
        stem = self._stem(place, name)
        path = next(filter(Path.is_file, (Path(f"{stem}{end}") for end in _SUFFIXES)), None)
        if path is None or name == BACKGROUND:
            return Clip(path) if path else None
        words = path.with_suffix(".txt")
        return Clip(path, text) if words.is_file() and (text := read_words(words)) else None

    def get(self, name: str, *places: Place) -> Clip:
        """The clip of a name that a client gave, from the first of `places` that has one."""
        for place in places:
            if clip := self.at(place).get(name):
                return clip
        raise AvttsError("That take has been moved or deleted. Reload the page.")

    def name_for(self, text: str) -> str:
        """That of an earlier take of this text, or else one that no file has."""
        clips = [clip for place in PLACES for clip in self.at(place).values()]
        used = {clip.name for clip in clips} | {path.stem for path in self.folder.glob("*")}
        fresh = (name for number in count(1) if (name := f"take-{number:04}") not in used)
        return next((clip.name for clip in clips if clip.text == text), None) or next(fresh)

    def receive(self, content: bytes, text: str) -> Clip:
        """Save an upload, which has no place yet."""
        # No other kind is opened: a playlist, for one, would make the decoder read further files.
        if not (content.startswith(b"\x1a\x45\xdf\xa3") or content[4:8] == b"ftyp"):
            raise UnusableRecording("it is not a WebM or MP4 file")
        path = self.own / ("latest.mp4" if content[4:8] == b"ftyp" else "latest.webm")
        self.write(path, content)
        return Clip(path, text)

    def put(self, clip: Clip, place: Place, name: str) -> None:
        """Move a clip. The one that was in its way is removed, and so can come back."""
        if place != "removed" and (earlier := self.find(place, name)):
            clip = self._move(clip, self.own / "moving")  # It may itself be the removed one.
            self._move(earlier, self._stem("removed", name))
        self._move(clip, self._stem(place, name))

    def erase_removed(self) -> None:
        if (folder := self.own / "removed").exists():
            shutil.rmtree(folder)
        for suffix in _SUFFIXES:
            (self.own / f"latest{suffix}").unlink(missing_ok=True)

    def write(self, path: Path, content: bytes) -> None:
        self._make(path.parent)
        with whole_file(path) as draft:
            draft.write_bytes(content)

    def _stem(self, place: Place, name: str) -> Path:
        if place == "kept":
            return (self.own if name == BACKGROUND else self.folder) / name
        return self.own / place / name

    def _move(self, clip: Clip, stem: Path) -> Clip:
        """Put a clip and its text in place of those named `stem`, which may be of another kind."""
        self._make(stem.parent)
        moved = Clip(Path(f"{stem}{clip.path.suffix}"), clip.text)
        if clip.text:
            self.write(moved.path.with_suffix(".txt"), f"{clip.text}\n".encode())
        clip.path.replace(moved.path)
        clip.path.with_suffix(".txt").unlink(missing_ok=True)
        for suffix in {*_SUFFIXES} - {clip.path.suffix}:
            moved.path.with_suffix(suffix).unlink(missing_ok=True)
        return moved

    def _make(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AvttsError(
                f"Cannot make {self.folder}: {error.strerror}. Choose another place with --home."
            ) from error
