"""`avtts reindex`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("reindex")
def reindex(voice: Annotated[Path, typer.Argument(help="The voice's name or folder.")]) -> None:
    """Remake a voice's index, without its corpus."""
    from avtts.indexing.upgrade import reindex_voice

    reindex_voice(voice)
    print(f"Reindexed {voice}.")
