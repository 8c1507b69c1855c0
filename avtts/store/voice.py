"""Opening a voice folder."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from avtts.errors import AvttsError
from avtts.store.blocks import read_blocks
from avtts.store.manifest import read_manifest
from avtts.store.media import Media
from avtts.store.records import Block


@dataclass(frozen=True)
class StoredVoice:
    path: Path
    media: Media
    index_folder: Path
    blocked: tuple[Block, ...]

    @property
    def identity(self) -> str:
        """Equal for two voices only if they speak alike, wherever they are kept."""
        return f"{self.media.folder.name} {self.index_folder.name} {self.blocked}"


def open_voice(path: str | PathLike[str]) -> StoredVoice:
    """Open a voice, or say that it is missing, damaged or of a newer format."""
    path = Path(path)
    while True:
        manifest = read_manifest(path)
        try:
            manifest.media.check(path)
            manifest.index.check(path)
            media = Media(path / manifest.media.folder)
        except (AvttsError, OSError):
            if read_manifest(path) == manifest:  # If not, a build has just replaced the voice.
                raise
        else:
            return StoredVoice(path, media, path / manifest.index.folder, read_blocks(path))
