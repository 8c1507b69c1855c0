"""`avtts inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("inspect")
def inspect(
    voice: Annotated[
        Path | None,
        typer.Argument(help="A name from 'avtts voices', or a voice's folder. [default: default]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="REPORT.html", help="Write the full report."),
    ] = None,
) -> None:
    """Show what a voice holds, what it lacks, and what was left out."""
    from avtts.inspection.summary import summarise

    summary = summarise(voice)
    if output:
        from avtts.inspection.report import write_report

        write_report(summary, output)
    print(json.dumps(summary.as_json()) if as_json else summary.as_text())
