"""``avtts dub``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import MarksOption, SubtitlesOption, VoiceOption, speaking_options
from avtts.cli._text import FileOption, TextArgument, text_from

app = typer.Typer()


@app.command("dub")
@speaking_options("face", "head", "lexicon", "approximate")
def dub(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="Speech, in any format.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help=".mp4 or .webm")],
    text: TextArgument = None,
    file: FileOption = None,
    voice: VoiceOption = None,
    marks: MarksOption = None,
    subtitles: SubtitlesOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Trust the text, even where it seems not to match.")
    ] = False,
    lossless: Annotated[
        bool, typer.Option("--lossless", help="Keep every sample, as FLAC. Fewer players take it.")
    ] = False,
    **options: Any,
) -> None:
    """Give a face to speech that you already have. The sound stays as it is."""
    from avtts.dub.dubbing import dub_speech
    from avtts.progress import progress_bars

    words = text_from(text, file, output, subtitles, marks)
    with progress_bars() as progress:
        dub_speech(
            audio,
            words,
            output,
            voice=voice,
            marks=marks,
            subtitles=subtitles,
            force=force,
            lossless=lossless,
            progress=progress,
            **options,
        )
