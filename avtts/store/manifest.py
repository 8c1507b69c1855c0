"""`manifest.json`, which makes a folder a voice by naming its parts."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from avtts.errors import AvttsError
from avtts.store.arrays import damaged

FORMAT = 2
LANGUAGE = "en"
"""The one that this release speaks, as a BCP 47 tag. Every voice of format 1 is in it."""
KIND = "avtts voice"
MANIFEST = "manifest.json"
DRAFT = ".avtts-draft"
"""The folder inside a voice where its next version is written."""
PART_NAME = re.compile(r"(media|index)-[0-9a-f]{16}")
_FILE_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


@dataclass(frozen=True)
class Part:
    """A subfolder of a voice. Its name ends in the digest of its content."""

    folder: str
    files: dict[str, int]
    """The length of each file in it, in bytes."""


@dataclass(frozen=True)
class Manifest:
    media: Part
    index: Part
    format: int = FORMAT
    """That of the media, so a new index leaves it as it is."""
    language: str = LANGUAGE

    def to_json(self) -> str:
        first = {"kind": KIND, "format": self.format, "language": self.language}
        return json.dumps(first | asdict(self), indent=1) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    """The JSON object in one of a voice's files."""
    try:
        fields = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise damaged(path, "is missing") from None
    except (ValueError, RecursionError) as error:
        raise damaged(path, "is cut short or is not JSON") from error
    if not isinstance(fields, dict):
        raise damaged(path, "is not a JSON object")
    return fields


def is_voice(path: Path) -> bool:
    """Whether `path` is or was a voice, however damaged and of whatever format."""
    if not path.is_dir():
        return False
    if any(PART_NAME.fullmatch(entry.name) for entry in path.iterdir()):
        return True
    try:
        return read_json(path / MANIFEST).get("kind") == KIND
    except AvttsError:
        return False


def read_manifest(voice: Path) -> Manifest:
    """Read a voice's manifest, or say why `voice` is not one that this version can open."""
    if not is_voice(voice):
        if (voice / DRAFT).is_dir():
            raise AvttsError(
                f"The first build of {voice} has not finished. "
                "If it was stopped, run the same 'avtts build' again: it will resume."
            )
        problem = f"{voice} is not a voice" if voice.exists() else f"There is no voice at {voice}"
        raise AvttsError(f"{problem}. Give a folder that 'avtts build' made.")
    fields = read_json(voice / MANIFEST)
    version = fields.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise AvttsError(
            f"The voice {voice} has format {version}, which is newer than the format "
            f"{FORMAT} that this avtts reads. Upgrade avtts."
        )
    if not isinstance(version, int) or version < 1:
        raise damaged(voice / MANIFEST, "gives no format")
    language = LANGUAGE if version == 1 else fields.get("language")
    if not isinstance(language, str):
        raise damaged(voice / MANIFEST, "gives no language")
    if language.partition("-")[0].lower() != LANGUAGE:
        raise AvttsError(
            f"The voice {voice} speaks the language {language!r}, and this avtts speaks only "
            "English. Upgrade avtts, or use another voice."
        )
    media, index = (_part(voice, fields.get(name)) for name in ("media", "index"))
    return Manifest(media, index, version, language)


def _part(voice: Path, fields: object) -> Part:
    match fields:
        case {"folder": str(folder), "files": dict(files)} if PART_NAME.fullmatch(folder) and all(
            _FILE_NAME.fullmatch(name) and isinstance(size, int) for name, size in files.items()
        ):
            return Part(folder, files)
    raise damaged(voice / MANIFEST, "does not name the parts of a voice")
