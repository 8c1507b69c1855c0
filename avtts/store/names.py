"""Voices by name: those that are built in, and those in the user's studio."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files.names import folded
from avtts.folders import user_studio
from avtts.store.manifest import MANIFEST, is_voice
from avtts_voices import BUILT_IN, DEFAULT


def named_voices(folder: Path | None = None) -> dict[str, Path]:
    """The built-in voices, and those in `folder`, which is otherwise the studio's."""
    manifests = (folder or user_studio() / "voices").glob(f"*/{MANIFEST}")
    found = {manifest.parent.name: manifest.parent for manifest in sorted(manifests)}
    # A user who has named a voice "Man" means their own.
    taken = set(map(folded, found)) - {"default"}
    built_in = {name: path for name, path in BUILT_IN.items() if name not in taken}
    return built_in | found | {"default": DEFAULT}


def voice_named(name: str, named: Mapping[str, Path]) -> Path | None:
    """The folder that has this name, or else one that has it in another letter case."""
    alike = (folder for other, folder in named.items() if folded(other) == folded(name))
    return named.get(name) or next(alike, None)


def find_voice(voice: str | PathLike[str] | None) -> Path:
    """The folder of a voice that is given by its path, by its name in any case, or not at all."""
    path = Path(DEFAULT if voice is None else voice)
    if len(path.parts) != 1 or is_voice(path):
        return path
    named = named_voices()
    if folder := voice_named(path.name, named):
        return folder
    if path.exists():
        return path
    raise AvttsError(
        f"There is no voice at {path}, and none has that name. Give a folder that 'avtts build' "
        f"made, or one of: {', '.join(named)}."
    )
