"""The options that the commands which speak have in common."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.speak.options import OPTIONS

FORMAT_NAMES = "mp4|webm|mov|wav|flac|mp3|m4a|ogg"

OutputOption = Annotated[
    Path,
    typer.Option(
        "-o",
        "--output",
        metavar="OUT",
        help=".mp4, .webm, .mov, .wav, .flac, .mp3, .m4a or .ogg; or - for standard output.",
    ),
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="ENDING", help="What -o - writes. [default: mp4, where that will do]"
    ),
]
VoiceOption = Annotated[
    Path | None,
    typer.Option(
        "--voice", metavar="VOICE", help="A name from 'avtts voices', or a voice's folder."
    ),
]
MarksOption = Annotated[
    Path | None,
    typer.Option("--marks", metavar="F.json", help="Write the times of words, phones and units."),
]
ExplainOption = Annotated[
    Path | None, typer.Option(metavar="F.html", help="Draw the units, their sources and costs.")
]
SubtitlesOption = Annotated[
    Path | None, typer.Option(metavar="F.srt|F.vtt", help="Write the text as subtitles.")
]


def speaking_options(*names: str, **defaults: object) -> Callable[[Callable], Callable]:
    """Give a command the speaking options that are named, or else all, as its `**options`."""

    def parameter(name: str) -> Parameter:
        option = OPTIONS[name]
        limits = " From {} to {}.".format(*option.limits) if option.limits else ""
        flag = typer.Option(f"--{name}", metavar=option.metavar, help=option.help + limits)
        annotation, default = Annotated[option.typed, flag], defaults.get(name, option.default)
        return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    def extend(command: Any) -> Callable:
        *own, _ = signature(command).parameters.values()
        added = [parameter(name) for name in [*names, *defaults] or OPTIONS]
        command.__signature__ = signature(command).replace(parameters=[*own, *added])
        return command

    return extend
