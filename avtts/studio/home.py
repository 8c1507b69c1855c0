"""The folder that holds each speaker's recordings and voice, under the speaker's name."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files.names import folded, name_problem
from avtts.studio.builder import Builder
from avtts.studio.session import RecordingSession

LONGEST_NAME = 40
"""Characters."""
_JOINERS = "\u200c\u200d"  # Invisible, but Persian and Indic spelling needs them.


class Studio:
    """Keeps `recordings/NAME` and `voices/NAME` under `home`."""

    def __init__(self, home: Path) -> None:
        self.recordings, self.voices = home.absolute() / "recordings", home.absolute() / "voices"
        self.builder = Builder()

    def names(self) -> list[str]:
        """The speakers, the one who recorded last first."""
        folders = [path for path in self.recordings.glob("[!.]*") if path.is_dir()]
        return [path.name for path in sorted(folders, key=lambda path: -path.stat().st_mtime)]

    def session(self, name: str, voices: Iterable[str]) -> RecordingSession:
        """A speaker's recordings. A new speaker may not take the name of one of the `voices`."""
        names = self.names()
        if name not in names:
            alike = (known for known in names if _key(known) == _key(name))
            name = next(alike, None) or _new_name(name, voices)
        return RecordingSession(self.recordings / name, self.voices / name)

    def close(self) -> None:
        self.builder.close()


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _key(name: str) -> str:
    """Equal for the ways to type one name. Phones curl an apostrophe, and keyboards do not."""
    return folded(_tidy(name)).replace("\u2019", "'")


def _new_name(typed: str, voices: Iterable[str]) -> str:
    name = _tidy(typed)
    if not any(map(str.isalnum, name)) or len(name) > LONGEST_NAME:
        raise AvttsError(f"Give a name of up to {LONGEST_NAME} characters, with a letter or digit.")
    if odd := [c for c in name if c in "/\\" or not (c.isprintable() or c in _JOINERS)]:
        raise AvttsError(f"The name of a voice cannot hold {odd[0]!r}. Take that out.")
    if problem := name_problem(f"{name}/take"):
        raise AvttsError(f"A voice is kept in a folder of its name. {problem}")
    if folded(name).endswith(".cache"):
        raise AvttsError("Builds keep the ending .cache for themselves. Take that out.")
    if _key(name) in map(_key, voices):
        raise AvttsError("Another voice has that name. Choose a different one.")
    return name
