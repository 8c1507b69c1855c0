"""What a build left out, and why.

That names recordings and quotes their transcripts, and voices are shared. So it is kept in the
builder's own folder, under the name of the voice's media and a digest of its path.
"""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from avtts.folders import user_state
from avtts.store.integrity import path_digest
from avtts.store.manifest import read_manifest
from avtts.store.records import LeftOut

log = logging.getLogger(__name__)


def save_left_out(voice: Path, left_out: Iterable[LeftOut]) -> None:
    """Keep the list of the build that has just finished, in place of that voice's earlier one."""
    folder, place = user_state() / "left-out", path_digest(voice)
    path = folder / f"{read_manifest(voice).media.folder}-{place}.json"
    rows = [[part.name, part.reason] for part in left_out]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for earlier in folder.glob(f"*-{place}.json"):
            earlier.unlink()
        path.write_text(json.dumps(rows), encoding="ascii")
    except OSError as error:
        if rows:
            log.warning("'inspect' will not list what was left out: %s.", error)


def load_left_out(voice: Path, media: str) -> tuple[LeftOut, ...] | None:
    """The list for `voice`, or None if it was not built here. A moved voice goes by its media."""
    folder = user_state() / "left-out"
    with suppress(OSError):
        for path in [folder / f"{media}-{path_digest(voice)}.json", *folder.glob(f"{media}-*")]:
            with suppress(FileNotFoundError, ValueError, TypeError):
                return tuple(LeftOut(*row) for row in json.loads(path.read_bytes()))
    return None
