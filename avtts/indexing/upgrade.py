"""Remaking a voice's index: on request, or on first use if another release made it.

Every start imports this module, so what makes an index is imported only when one is made.
"""

import logging
import os
from contextlib import suppress
from os import PathLike
from pathlib import Path

from avtts.errors import AvttsError
from avtts.folders import user_cache
from avtts.store import index as index_format
from avtts.store.index import Index, load_index
from avtts.store.integrity import verify_if_touched, verify_part
from avtts.store.manifest import MANIFEST, read_manifest
from avtts.store.media import Media
from avtts.store.names import find_voice
from avtts.store.voice import StoredVoice, open_voice

KEEP_UNCHANGED = ".keep-voices-unchanged"
"""A file beside voices that using them must not change, such as those that come with avtts."""

log = logging.getLogger(__name__)


def open_with_index(path: str | PathLike[str] | None) -> tuple[StoredVoice, Index]:
    """Open a voice with an index of this release's version, which is made if there is none."""
    stored = open_voice(path)
    if stored.index_is_current:
        return stored, load_index(stored.index_folder)
    with suppress(AvttsError, OSError):
        return stored, _cached_index(stored.media)
    if _may_change(stored):
        with suppress(AvttsError, OSError):  # A build holds the voice, or its disk is full.
            stored = _upgrade_in_place(stored.path)
            return stored, load_index(stored.index_folder)
    with suppress(AvttsError, OSError):
        return stored, _upgrade_into_cache(stored)
    return stored, _upgrade_for_now(stored)


def reindex_voice(voice: str | PathLike[str], wait: bool = True) -> None:
    """Make a voice's index again from its media, which stay as they are."""
    from avtts.indexing.index import write_index
    from avtts.store.revision import revise

    path = find_voice(voice)
    read_manifest(path)
    with revise(path, wait) as revision:
        manifest = read_manifest(path)  # A build may have finished while this one waited.
        verify_part(path, manifest.media)
        write_index(Media(path / manifest.media.folder), revision.new_folder("index"))
        revision.commit(manifest)


def _may_change(stored: StoredVoice) -> bool:
    """A later release's index stays, or two releases would keep undoing each other's work."""
    voice = stored.path.resolve()
    paths = (voice, voice / MANIFEST)
    return (
        stored.index_version < index_format.VERSION
        and all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in paths)
        and not voice.with_name(KEEP_UNCHANGED).exists()
    )


def _upgrade_in_place(voice: Path) -> StoredVoice:
    from avtts.store.revision import locked

    with locked(voice, "upgrade.lock"):  # Not the build's lock, which can be held for an hour.
        if not open_voice(voice).index_is_current:
            log.warning("Upgrading the index of %s. This happens once...", voice)
            reindex_voice(voice, wait=False)
        return open_voice(voice)


def _cache_entry(media: Media) -> Path:
    """A folder that is laid out as a voice, but without the media."""
    return user_cache() / "indexes" / f"{media.folder.name}-version-{index_format.VERSION}"


def _cached_index(media: Media) -> Index:
    entry = _cache_entry(media)
    part = read_manifest(entry).index
    verify_if_touched(entry, part)
    return load_index(entry / part.folder)


def _upgrade_into_cache(stored: StoredVoice) -> Index:
    from avtts.indexing.index import write_index
    from avtts.store.revision import revise

    entry = _cache_entry(stored.media)
    entry.mkdir(parents=True, exist_ok=True)
    with revise(entry) as revision:
        with suppress(AvttsError):  # Another process may have made it while this one waited.
            return _cached_index(stored.media)
        log.warning("Upgrading the index of %s into your cache. This happens once...", stored.path)
        write_index(stored.media, revision.new_folder("index"))
        revision.commit(read_manifest(stored.path))
    return _cached_index(stored.media)


def _upgrade_for_now(stored: StoredVoice) -> Index:
    from avtts.indexing.index import make_index
    from avtts.indexing.measurements import measure_voice

    log.warning(
        "Upgrading the index of %s for this run only, as neither it nor %s can be written to...",
        *(stored.path, user_cache()),
    )
    return make_index(stored.media, measure_voice(stored.media))
