"""``avtts dub``."""

from pathlib import Path
from typing import Annotated

import typer

from avtts.cli._speaking import MarksOption, VoiceOption
from avtts.cli._text import FileOption, LexiconOption, TextArgument, text_from

app = typer.Typer()


@app.command("dub")
def dub(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="Speech, in any format.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help=".mp4 or .webm")],
    text: TextArgument = None,
    file: FileOption = None,
    voice: VoiceOption = None,
    marks: MarksOption = None,
    subtitles: Annotated[
        Path | None, typer.Option(metavar="F.srt|F.vtt", help="Write the text as subtitles.")
    ] = None,
    lexicon: LexiconOption = None,
    approximate: Annotated[
        bool,
        typer.Option("--approximate", help="Show a viseme that the voice lacks as the nearest."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Trust the text, even where it seems not to match.")
    ] = False,
    lossless: Annotated[
        bool, typer.Option("--lossless", help="Keep every sample, as FLAC. Fewer players take it.")
    ] = False,
) -> None:
    """Give a face to speech that you already have. The sound stays as it is."""
    from avtts.dub.dubbing import dub_speech
    from avtts.progress import progress_bars

    words = text_from(text, file)
    with progress_bars() as progress:
        dub_speech(
            audio,
            words,
            output,
            voice=voice,
            marks=marks,
            subtitles=subtitles,
            lexicon=lexicon,
            approximate=approximate,
            force=force,
            lossless=lossless,
            progress=progress,
        )
