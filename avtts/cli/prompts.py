"""`avtts prompts`: the script to read for a new voice."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("prompts")
def prompts(
    minutes: Annotated[float, typer.Option(metavar="M", help="How long the script is.")] = 30,
    voice: Annotated[
        Path | None,
        typer.Option("--for", metavar="VOICE", help="Choose what best fills this voice's gaps."),
    ] = None,
) -> None:
    """Print sentences to record, one a line, the most useful first."""
    from avtts.corpus.prompts import choose_prompts

    chosen = choose_prompts(minutes, voice)
    for prompt in chosen:
        print(prompt.text)
    length = sum(prompt.seconds for prompt in chosen) / 60
    ending = " There are no more to choose from." if length < minutes else ""
    typer.echo(f"{len(chosen)} to read, in about {length:.1f} minutes.{ending}", err=True)
