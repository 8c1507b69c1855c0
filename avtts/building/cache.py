"""Analyses kept by the digest of everything that they depend on, so that none is done twice."""

import hashlib
import os
import re
import time
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from avtts.errors import AvttsError
from avtts.files import whole_file

SHARED_CACHE_DAYS = 30
"""A cache that several voices share keeps what no build has used for this long."""
_TAG = "CACHEDIR.TAG"
_TAG_TEXT = "Signature: 8a477f597d28d172789f06886806bc55\n# Made by avtts. Safe to delete.\n"
_OURS = re.compile(r"\.?((?:words|sound|mouth)-[0-9a-f]{32})(?:\.npz|\.[0-9a-f]+\.part)")


def cache_key(kind: str, *inputs: object) -> str:
    """The name of an analysis of "words", "sound" or "mouth". Inputs count by their `repr`."""
    return f"{kind}-{hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]}"


def _out_of_reach(path: Path) -> AvttsError:
    return AvttsError(
        f"Cannot find {path}. Leave the corpus and the cache in place while a build runs; "
        "on a cluster, every machine must see them under the same paths."
    )


@dataclass(frozen=True)
class Cache:
    """A folder with one `.npz` file for each key. Any number of processes may use it at once."""

    folder: Path
    shared: bool

    @classmethod
    def of_voice(cls, voice: Path) -> Self:
        """`VOICE.cache` beside the voice, unless the variable `AVTTS_CACHE` names a folder."""
        if elsewhere := os.environ.get("AVTTS_CACHE"):
            cache = cls(Path(elsewhere).expanduser().resolve(), shared=True)
        else:
            cache = cls(voice.with_name(f"{voice.name}.cache"), shared=False)
        try:
            if not cache.folder.is_dir():
                cache.folder.mkdir(parents=True, exist_ok=True)
                (cache.folder / _TAG).write_text(_TAG_TEXT)  # Backup programs then pass it by.
        except OSError as error:
            raise AvttsError(
                f"Cannot make the build's cache {cache.folder}: {error.strerror}. "
                "Set AVTTS_CACHE to a folder that you may write to."
            ) from error
        return cache

    def check_shared_with(self, recording: Path) -> None:
        """In a worker: stop if it cannot see the files, rather than blame the recording."""
        for path in (recording, self.folder):
            if not path.exists():
                raise _out_of_reach(path)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def __contains__(self, key: str) -> bool:
        """Whether the entry is there and passes its checksums. Asking counts as using it."""
        try:
            with zipfile.ZipFile(self._path(key)) as archive:
                whole = archive.testzip() is None
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile):
            return False
        with suppress(PermissionError):  # It may be another user's.
            os.utime(self._path(key))
        return whole

    def save(self, key: str, arrays: dict[str, np.ndarray]) -> None:
        with whole_file(self._path(key)) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def load(self, key: str, *names: str) -> dict[str, np.ndarray]:
        """An entry's arrays: all of them, or those of `names` that it has."""
        try:
            with np.load(self._path(key), allow_pickle=False) as arrays:
                return {name: arrays[name] for name in arrays if not names or name in names}
        except FileNotFoundError:
            raise _out_of_reach(self._path(key)) from None

    def prune(self, used: Collection[str]) -> None:
        """Delete what the build that has just finished had no use for."""
        oldest = time.time() - SHARED_CACHE_DAYS * 86400
        for path in self.folder.iterdir():
            ours = _OURS.fullmatch(path.name)
            if ours and (ours[1] not in used or path.suffix == ".part"):
                with suppress(OSError):
                    if not self.shared or path.stat().st_mtime < oldest:
                        path.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A build that failed before it analysed anything leaves no folder behind."""
        with suppress(OSError):
            if not self.shared and [path.name for path in self.folder.iterdir()] == [_TAG]:
                (self.folder / _TAG).unlink()
                self.folder.rmdir()


def join_packets(packets: Collection[bytes]) -> dict[str, np.ndarray]:
    """Byte strings as the two arrays of a cache entry."""
    data = np.frombuffer(b"".join(packets), np.uint8)
    return {"packets": data, "sizes": np.array([len(packet) for packet in packets], np.int64)}


def split_packets(arrays: dict[str, np.ndarray]) -> list[bytes]:
    """Undo `join_packets`."""
    data, ends = arrays["packets"].tobytes(), np.cumsum(arrays["sizes"]).tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
