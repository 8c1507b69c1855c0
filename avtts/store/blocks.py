"""`blocked.json`: what the user has ruled out. No build touches it, so blocks outlive rebuilds."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files import whole_file
from avtts.store.records import Block

BLOCKED = "blocked.json"


def read_blocks(voice: Path) -> tuple[Block, ...]:
    path = voice / BLOCKED
    try:
        return tuple(
            Block(
                str(block["recording"]),
                float(block["start"]),
                math.inf if block["end"] is None else float(block["end"]),
            )
            for block in json.loads(path.read_bytes())
        )
    except FileNotFoundError:
        return ()
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise AvttsError(
            f"{path} is damaged. Restore it, or delete it to unblock everything."
        ) from error


def block_fields(block: Block) -> dict[str, object]:
    """A block as JSON can hold it: an end of null is the end of the recording."""
    end = block.end if math.isfinite(block.end) else None
    return {"recording": block.recording, "start": block.start, "end": end}


def write_blocks(voice: Path, blocks: Iterable[Block]) -> None:
    with whole_file(voice / BLOCKED) as draft:
        draft.write_text(json.dumps([block_fields(block) for block in blocks], indent=1) + "\n")
