"""`avtts block`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("block")
def block(
    voice: Annotated[Path, typer.Argument(help="The voice's name or folder.")],
    recording: Annotated[
        str | None, typer.Argument(help="Its name. Without one, the blocks are listed.")
    ] = None,
    start: Annotated[
        float | None, typer.Argument(help="Seconds of the recording. Without times, all of it.")
    ] = None,
    end: Annotated[float | None, typer.Argument(help="Seconds of the recording.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Unblock it.")] = False,
) -> None:
    """Stop a voice from using a recording, or a stretch of one."""
    from avtts.errors import AvttsError
    from avtts.store import blocking
    from avtts.store.voice import open_voice

    if recording is not None:
        blocks = (blocking.unblock if undo else blocking.block)(voice, recording, start, end)
    elif undo:
        raise AvttsError("Name the recording to unblock.")
    else:
        blocks = open_voice(voice).blocked
    lines = [f"Blocked: {blocking.describe_block(stretch)}" for stretch in blocks]
    print("\n".join(lines) or "Nothing is blocked.")
