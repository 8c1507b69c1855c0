"""`avtts batch`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import (
    FORMAT_NAMES,
    VoiceOption,
    speaking_options,
)
from avtts.cli._workers import Jobs, Scheduler

app = typer.Typer()


@app.command("batch")
@speaking_options()
def batch(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="LIST|FOLDER",
            help="A folder of texts or documents, a text file with one item a line, "
            "or a CSV with the columns name and text.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")
    ],
    format: Annotated[
        str | None,
        typer.Option(metavar=FORMAT_NAMES, help="[default: mp4, or wav if the voice has no face]"),
    ] = None,
    voice: VoiceOption = None,
    subtitles: Annotated[
        str | None, typer.Option(metavar="srt|vtt", help="Write subtitles beside each item.")
    ] = None,
    marks: Annotated[
        bool, typer.Option("--marks", help="Write NAME.json: the times of words, phones and units.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Write NAME.html: the units, their sources and costs.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Speak many texts, skipping those that are already made."""
    from avtts.progress import progress_bars
    from avtts.speak.batch import speak_batch

    with progress_bars() as progress:
        result = speak_batch(
            source,
            output,
            voice=voice,
            format=format,
            subtitles=subtitles,
            marks=marks,
            explain=explain,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    for item in result.failed:
        print(f"Failed {item.name!r} ({item.source}): {item.problem}", file=sys.stderr)
    print(
        f"{output}: {len(result.made)} made, {len(result.skipped)} skipped as up to date, "
        f"{len(result.failed)} failed."
    )
    if result.failed:
        raise typer.Exit(1)
