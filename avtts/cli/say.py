"""``avtts say``."""

from typing import Any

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
from avtts.cli._text import FileOption, TextArgument, text_from

app = typer.Typer()


@app.command("say")
@speaking_options()
def say(
    output: OutputOption,
    text: TextArgument = None,
    file: FileOption = None,
    voice: VoiceOption = None,
    format: FormatOption = None,
    subtitles: SubtitlesOption = None,
    marks: MarksOption = None,
    explain: ExplainOption = None,
    **options: Any,
) -> None:
    """Speak a text, as a talking face or as sound."""
    from avtts.progress import progress_bars
    from avtts.speak.voice import Voice

    words = text_from(text, file, output, subtitles, marks, explain)
    with progress_bars() as progress:
        Voice.load(voice).write(
            words,
            output,
            format=format,
            subtitles=subtitles,
            marks=marks,
            explain=explain,
            progress=progress,
            **options,
        )
