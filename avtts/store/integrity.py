"""Noticing damage to a voice, by the digest that ends the name of each of its parts.

Reading every byte is too slow for every start. So a part that has passed is noted in the user's
cache with the sizes and times of its files, and is read again only once one of those differs.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from avtts.folders import user_cache
from avtts.store.arrays import damaged
from avtts.store.manifest import Part


def describe_part(folder: Path, kind: str) -> Part:
    """Read all of `folder`, to find the name that it has as a voice's "media" or "index"."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return _describe(folder, kind, [path.relative_to(folder).as_posix() for path in paths])


def verify_part(voice: Path, part: Part) -> None:
    """Stop unless every byte of a part is as it was written."""
    folder, stamp = voice / part.folder, _stamp(voice, part)
    if _describe(folder, part.folder.partition("-")[0], list(part.files)) == part:
        _note(folder, stamp)
        return
    _note(folder, b"")
    for name, size in part.files.items():
        if size and not (folder / name).read_bytes().strip(b"\0"):
            raise damaged(folder / name, "holds only zeros")
    raise damaged(folder, "has changed since it was written")


def verify_if_touched(voice: Path, part: Part) -> None:
    """`verify_part`, unless no file of the part has been written to since it last passed."""
    stamp = _stamp(voice, part)
    with suppress(OSError):
        if _note_path(voice / part.folder).read_bytes() == stamp:
            return
    verify_part(voice, part)


def trust_part(voice: Path, part: Part) -> None:
    """Note a part that has just been written as having passed."""
    _note(voice / part.folder, _stamp(voice, part))


def _describe(folder: Path, kind: str, names: list[str]) -> Part:
    digest, files = hashlib.sha256(), {}
    for name in sorted(names):
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
            files[name] = file.tell()
    return Part(f"{kind}-{digest.hexdigest()[:16]}", files)


def _stamp(voice: Path, part: Part) -> bytes:
    """A digest of the files' sizes and times. Stops if a file is missing or of the wrong size."""
    facts = []
    for name, size in part.files.items():
        path = voice / part.folder / name
        try:
            found = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise damaged(path, "is missing") from None
        if found.st_size != size:
            raise damaged(path, "is cut short" if found.st_size < size else "is too long")
        facts.append((name, size, found.st_mtime_ns, found.st_ctime_ns))
    return hashlib.sha256(ascii(facts).encode()).digest()


def path_digest(path: Path) -> str:
    """A file name that stands for a path on this machine."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _note_path(folder: Path) -> Path:
    return user_cache() / "verified" / path_digest(folder)


def _note(folder: Path, stamp: bytes) -> None:
    with suppress(OSError):  # Without a cache, the part is read at every start.
        path = _note_path(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(stamp)
