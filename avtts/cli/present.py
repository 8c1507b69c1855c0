"""``avtts present``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import (
    ExplainOption,
    FormatOption,
    MarksOption,
    OutputOption,
    SubtitlesOption,
    VoiceOption,
    speaking_options,
)
from avtts.cli._text import text_from
from avtts.scene.settings import DeckLayout

app = typer.Typer()


@app.command("present")
@speaking_options()
def present(
    deck: Annotated[
        Path,
        typer.Argument(
            metavar="DECK", help="A .pptx, Marp Markdown, a PDF or a folder of pictures."
        ),
    ],
    output: OutputOption,
    file: Annotated[
        Path | None,
        typer.Option(
            "-f", "--file", metavar="SCRIPT", help="The words, with a line of --- between slides."
        ),
    ] = None,
    layout: Annotated[
        DeckLayout, typer.Option(help="The presenter is in a corner, beside the slide, or absent.")
    ] = "corner",
    voice: VoiceOption = None,
    format: FormatOption = None,
    subtitles: SubtitlesOption = None,
    marks: MarksOption = None,
    explain: ExplainOption = None,
    **options: Any,
) -> None:
    """Make a narrated video of a slide deck and its notes."""
    from avtts.progress import progress_bars
    from avtts.speak.presenting import present_deck

    script = None if file is None else text_from(None, file, output, subtitles, marks, explain)
    with progress_bars() as progress:
        present_deck(
            deck,
            output,
            script=script,
            layout=layout,
            voice=voice,
            format=format,
            subtitles=subtitles,
            marks=marks,
            explain=explain,
            progress=progress,
            **options,
        )
