"""Voices by name, so that those who ask for one never give a path."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from avtts.errors import AvttsError
from avtts.speak.voice import Voice
from avtts.store.names import find_voice, named_voices, voice_named
from avtts.store.voice import StoredVoice, open_voice
from avtts_voices import DEFAULT

DEFAULT_NAME = "default"
KEPT_OPEN = 4
"""An open voice holds its background, ready to move."""


class UnknownVoice(AvttsError):
    """No voice has the name that was asked for."""


class VoiceRegistry:
    """The `given` voices, of which the first is "default", the built-in ones, and `folder`'s."""

    def __init__(self, given: Sequence[Path], folder: Path) -> None:
        first, *others = map(find_voice, given or [DEFAULT])
        self._given, self._folder = {DEFAULT_NAME: first}, folder
        for path in others:
            if path == DEFAULT:  # It is always offered, as "woman" if another is the default.
                continue
            if (name := path.resolve().name) in self._given:
                raise AvttsError(f'Two voices would be named "{name}". Rename the folder {path}.')
            self._given[name] = path
        self._identities: dict[Path, str] = {}
        self._load = lru_cache(KEPT_OPEN)(lambda path, identity: Voice.load(path))
        for name in self._given:
            self.voice(name)

    def paths(self) -> dict[str, Path]:
        """Each name with its folder, as things are now."""
        paths = self._named()
        # The default voice is not offered twice.
        return {
            n: p
            for n, p in paths.items()
            if n == DEFAULT_NAME or p != paths[DEFAULT_NAME] or p != DEFAULT
        }

    def find(self, name: str) -> Path | None:
        """The folder of the voice that has this name, in any letter case."""
        return voice_named(name, self._named())

    def _named(self) -> dict[str, Path]:
        return self._given | named_voices(self._folder) | self._given

    def stored(self) -> dict[str, StoredVoice]:
        """The voices that can be opened. Asking for any other by name says what is wrong."""
        voices = {}
        for name, path in self.paths().items():
            with suppress(AvttsError, OSError):
                voices[name] = open_voice(path)
        return voices

    def voice(self, name: str) -> Voice:
        """A voice as it is on disk now, even if it has just been rebuilt."""
        if not (path := self.find(name)):
            raise UnknownVoice(f"No voice has that name. Choose from: {', '.join(self.paths())}.")
        identity = open_voice(path).identity
        if self._identities.get(path, identity) != identity:
            self._load.cache_clear()  # Let go of the old files, so that they can be deleted.
        self._identities[path] = identity
        return self._load(path, identity)
