"""The files of a corpus folder, and the loose way in which people name them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from avtts.errors import AvttsError

_VIDEO = ".mp4 .mov .m4v .mkv .webm .avi .mpg .mpeg .mts .m2ts .ts .3gp .wmv .flv .ogv"
_SOUND = ".wav .flac .aiff .aif .caf .m4a .opus .ogg .oga .mp3 .aac .wma"
VIDEO, SOUND = _VIDEO.split(), _SOUND.split()
MEDIA = VIDEO + SOUND
"""In order of preference, for files that share a name."""
MAX_FILES = 500_000
_STRAY_FOLDERS = ("__MACOSX", "@eaDir", "lost+found", "System Volume Information", "prompt-wav")

Key = tuple[str, ...]
"""The parts of a path, in a form that ignores case, accents' encoding and leading zeros."""


def list_files(folder: Path) -> list[Path]:
    """All files below `folder` in order, without hidden ones and those that systems leave."""
    if not folder.is_dir():
        raise AvttsError(f"{folder} does not exist. Name a recording, or a folder of them.")

    def refuse(error: OSError) -> None:
        raise AvttsError(f"Cannot read {error.filename}: {error.strerror}. Allow it, or move it.")

    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _is_stray(name))
        if "wav" in folders and Path(parent, "etc", "txt.done.data").exists():
            folders[:] = ["etc", "wav"]  # Festvox keeps synthetic prompts under the same names.
        files += (Path(parent, name) for name in sorted(names) if not _is_stray(name))
        if len(files) + len(seen) > MAX_FILES:
            raise AvttsError(
                f"{folder} holds over {MAX_FILES:,} files. Name the recordings' own folder."
            )
    return files


def files_beside(recording: Path) -> list[Path]:
    """A recording, with the files beside it that may hold its words or its sound."""
    if kind_of(recording) not in MEDIA:
        raise AvttsError(f"{recording} is not a recording. Name one, or a folder of them.")

    def belongs(path: Path) -> bool:
        if kind_of(path) not in MEDIA:
            return not _is_stray(path.name) and path.is_file()
        is_its_sound = kind_of(recording) in VIDEO and kind_of(path) in SOUND
        return is_its_sound and key_of(path.name) == key_of(recording.name)

    return [recording, *filter(belongs, sorted(recording.parent.iterdir()))]


def kind_of(path: Path) -> str:
    return path.suffix.lower()


def name_of(path: Path) -> str:
    """A path within the corpus, as messages and voices give it."""
    return unicodedata.normalize("NFC", path.as_posix()).encode(errors="replace").decode()


def _is_stray(name: str) -> bool:
    return name.startswith((".", "~$", "$")) or name in _STRAY_FOLDERS


def key_of(name: str | Path) -> Key:
    """The key of a path as it is written, less the extension of a recording."""
    text = " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())
    stem, extension = os.path.splitext(text)  # noqa: PTH122
    parts = re.split(r"[/\\]", stem if extension in MEDIA else text)
    return tuple(
        part.lstrip("0") if part.isdigit() else part
        for part in map(str.strip, parts)
        if part not in ("", ".")
    )


class Directory:
    """Finds the recording that a list or a file beside it means."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self._keys = set(keys)
        self._by_name: dict[str, list[Key]] = defaultdict(list)
        for key in sorted(self._keys):
            self._by_name[key[-1]].append(key)

    def meant(self, name: Key, written_in: Key) -> list[Key]:
        """The recordings that fit `name` best, as seen from the folder `written_in`."""
        if not name or (*written_in, *name) in self._keys:
            return [(*written_in, *name)] if name else []

        def fit(key: Key) -> tuple[int, int]:
            return _shared(key[::-1], name[::-1]), _shared(key, written_in)

        candidates = self._by_name.get(name[-1], [])
        best = max(map(fit, candidates), default=None)
        return [key for key in candidates if fit(key) == best]


def _shared(one: Key, other: Key) -> int:
    """How many of their first parts are the same."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))
