"""``avtts dub``."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import (
    FormatOption,
    MarksOption,
    SubtitlesOption,
    VoiceOption,
    speaking_options,
)
from avtts.cli._text import FileOption, TextArgument, text_from
from avtts.scene.settings import SceneSettings

app = typer.Typer()


@app.command("dub")
@speaking_options("face", "head", "lexicon", "approximate", *SceneSettings._fields)
def dub(
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="Speech, in any format.")],
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="OUT", help=".mp4, .webm or .mov; or - for standard output."
        ),
    ],
    text: TextArgument = None,
    file: FileOption = None,
    voice: VoiceOption = None,
    format: FormatOption = None,
    marks: MarksOption = None,
    subtitles: SubtitlesOption = None,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Recognise the words, in place of a text.")
    ] = False,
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

    has_text = text is not None or file is not None
    words = text_from(text, file, output, subtitles, marks) if has_text else None
    with progress_bars() as progress:
        dubbed = dub_speech(
            audio,
            words,
            output,
            voice=voice,
            format=format,
            marks=marks,
            subtitles=subtitles,
            transcribe=transcribe,
            force=force,
            lossless=lossless,
            progress=progress,
            **options,
        )
    for start, end, *_ in dubbed.left_out:
        print(
            f"The mouth rests from {start:.1f} s to {end:.1f} s, where the words are in doubt.",
            file=sys.stderr,
        )
    if dubbed.transcript:
        print(
            f"The words that were heard are in {dubbed.transcript}. "
            "To correct them, edit it and dub again with -f.",
            file=sys.stderr,
        )
