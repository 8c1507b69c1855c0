"""`avtts voices`."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("voices")
def voices(
    home: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The studio.  [default: ~/avtts-studio]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the built-in voices and those in your studio, by the names that --voice takes."""
    from avtts.speak.listing import list_voices

    listed = list_voices(home and home.expanduser() / "voices")
    if as_json:
        print(json.dumps([voice._asdict() for voice in listed]))
        return
    width = max(len(voice.name) for voice in listed)
    for voice in listed:
        print(f"{voice.name:{width}}  {voice.description}")
