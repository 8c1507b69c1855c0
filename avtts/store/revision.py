"""Changing a voice so that it is whole at every moment.

New parts are written in a draft folder, and then moved beside the old ones under names that come
from their content. Replacing the manifest switches the voice over, and only then do old parts go.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from avtts.errors import AvttsError
from avtts.store.blocks import BLOCKED
from avtts.store.integrity import describe_part, trust_part, verify_part
from avtts.store.manifest import DRAFT, MANIFEST, PART_NAME, Manifest, Part, is_voice

LOCK = ".lock"
_HARMLESS = {LOCK, DRAFT, BLOCKED, ".DS_Store", "Thumbs.db", "desktop.ini"}

log = logging.getLogger(__name__)


def check_replaceable(voice: Path) -> None:
    """Stop unless `voice` is a voice, an empty folder, or nothing."""
    if not voice.exists() or is_voice(voice):
        return
    if not voice.is_dir() or any(entry.name not in _HARMLESS for entry in voice.iterdir()):
        raise AvttsError(
            f"{voice} exists and is not a voice, so it will not be overwritten. "
            "Choose a new or empty folder."
        )


@contextmanager
def locked(folder: Path, name: str = LOCK, wait: bool = True) -> Iterator[None]:
    """Be the one process that is changing `folder`, after waiting for any other, or an OSError."""
    lock = FileLock(folder / name)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        if not wait:
            raise
        log.warning("Waiting for another avtts to finish changing %s.", folder)
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # Windows lets no open file go; there, releasing removes it.
            (folder / name).unlink()
        lock.release()


class Revision:
    """The next version of a voice."""

    def __init__(self, voice: Path) -> None:
        self._voice, self._draft = voice, voice / DRAFT

    def new_folder(self, kind: str) -> Path:
        """An empty folder in which to write the "media" or the "index"."""
        (self._draft / kind).mkdir()
        return self._draft / kind

    def commit(self, kept: Manifest | None = None) -> None:
        """Switch the voice to the new index, and to the new media unless those of `kept` stay."""
        if kept:
            manifest = replace(kept, index=self._move_in("index"))
        else:
            manifest = Manifest(self._move_in("media"), self._move_in("index"))
        (self._draft / MANIFEST).write_text(manifest.to_json())
        _flush(self._draft / MANIFEST)
        (self._draft / MANIFEST).replace(self._voice / MANIFEST)
        current = (manifest.media.folder, manifest.index.folder)
        for entry in self._voice.iterdir():
            if PART_NAME.fullmatch(entry.name) and entry.name not in current:
                shutil.rmtree(entry, ignore_errors=True)
                if entry.exists():  # Windows deletes no file that is mapped.
                    log.warning("%s is in use. The next build deletes it, or you can.", entry)

    def _move_in(self, kind: str) -> Part:
        part = describe_part(self._draft / kind, kind)
        try:
            verify_part(self._voice, part)
        except AvttsError:
            for name in part.files:
                _flush(self._draft / kind / name)
            shutil.rmtree(self._voice / part.folder, ignore_errors=True)
            (self._draft / kind).rename(self._voice / part.folder)
            trust_part(self._voice, part)
        return part


def _flush(path: Path) -> None:
    """Put a file on the disk itself, so that a power cut cannot leave a manifest without it."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def revise(voice: Path, wait: bool = True) -> Iterator[Revision]:
    """Yield a `Revision` of `voice`, which stays as it was unless that is committed."""
    existed = voice.exists()
    try:
        check_replaceable(voice)
        with locked(voice, wait=wait):
            shutil.rmtree(voice / DRAFT, ignore_errors=True)  # What a killed build left.
            (voice / DRAFT).mkdir()
            try:
                yield Revision(voice)
            finally:
                shutil.rmtree(voice / DRAFT, ignore_errors=True)
    except OSError as error:
        raise AvttsError(
            f"Cannot write {voice}: {error.strerror or error}. Any voice that was there is "
            "unchanged. Make room, or choose a folder that you may write to, and try again."
        ) from error
    finally:
        if not existed:
            with suppress(OSError):
                voice.rmdir()
