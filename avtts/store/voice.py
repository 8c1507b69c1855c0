"""Opening a voice folder."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from avtts.errors import AvttsError
from avtts.store import index as index_format
from avtts.store.arrays import damaged
from avtts.store.blocks import read_blocks
from avtts.store.integrity import verify_if_touched
from avtts.store.left_out import load_left_out
from avtts.store.manifest import read_json, read_manifest
from avtts.store.media import Media
from avtts.store.names import find_voice
from avtts.store.records import Block, LeftOut


@dataclass(frozen=True)
class StoredVoice:
    path: Path
    media: Media
    index_folder: Path
    blocked: tuple[Block, ...]
    index_version: int = index_format.VERSION

    @property
    def index_is_current(self) -> bool:
        return self.index_version == index_format.VERSION

    def left_out(self) -> tuple[LeftOut, ...] | None:
        """What the build could not use, and why. None unless the voice was built by this user."""
        own = self.media.own_left_out()
        return load_left_out(self.path, self.media.folder.name) if own is None else own

    @property
    def identity(self) -> str:
        """Equal for two voices only if they speak alike, wherever they are kept."""
        return f"{self.media.folder.name} {self.index_folder.name} {self.blocked}"


def open_voice(voice: str | PathLike[str] | None) -> StoredVoice:
    """Open a voice, or say that it is missing, damaged or of a newer format."""
    path = find_voice(voice)
    while True:
        manifest = read_manifest(path)
        index_folder = path / manifest.index.folder
        try:
            verify_if_touched(path, manifest.media)
            version = _index_version(index_folder)
            if version == index_format.VERSION:  # Any other index is never read.
                verify_if_touched(path, manifest.index)
            media = Media(path / manifest.media.folder)
        except (AvttsError, OSError):
            if read_manifest(path) == manifest:  # If not, a build has just replaced the voice.
                raise
        else:
            return StoredVoice(path, media, index_folder, read_blocks(path), version)


def _index_version(folder: Path) -> int:
    version = read_json(folder / "index.json").get("version")
    if not isinstance(version, int):
        raise damaged(folder / "index.json", "gives no version")
    return version
