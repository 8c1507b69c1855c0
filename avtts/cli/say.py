"""``avtts say``."""

from pathlib import Path
from typing import Annotated

import typer

from avtts.cli._speaking import (
    ApproximateOption,
    ExcludeOption,
    MarksOption,
    MethodOption,
    PresetOption,
    RateOption,
    VoiceOption,
    WeightsOption,
)
from avtts.cli._text import FileOption, LexiconOption, TextArgument, text_from

app = typer.Typer()


@app.command("say")
def say(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help=".mp4, .webm, .wav or .flac")
    ],
    text: TextArgument = None,
    file: FileOption = None,
    voice: VoiceOption = None,
    preset: PresetOption = "balanced",
    rate: RateOption = 1.0,
    lexicon: LexiconOption = None,
    subtitles: Annotated[
        Path | None, typer.Option(metavar="F.srt|F.vtt", help="Write the text as subtitles.")
    ] = None,
    marks: MarksOption = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="F.html", help="Draw the units, their sources and costs.")
    ] = None,
    approximate: ApproximateOption = False,
    method: MethodOption = "learned",
    weights: WeightsOption = None,
    exclude: ExcludeOption = None,
) -> None:
    """Speak a text, as a talking face or as sound."""
    from avtts.progress import progress_bars
    from avtts.speak.voice import Voice

    words = text_from(text, file)
    with progress_bars() as progress:
        Voice.load(voice).write(
            words,
            output,
            subtitles=subtitles,
            marks=marks,
            explain=explain,
            progress=progress,
            preset=preset,
            method=method,
            weights=weights,
            rate=rate,
            lexicon=lexicon,
            exclude=exclude or (),
            approximate=approximate,
        )
