"""The options that the commands which speak have in common."""

from pathlib import Path
from typing import Annotated, Literal

import typer

VoiceOption = Annotated[
    Path | None,
    typer.Option(
        "--voice", metavar="VOICE", help="A voice's folder. [default: the built-in voice]"
    ),
]
PresetOption = Annotated[
    Literal["balanced", "best-video", "best-audio"],
    typer.Option("--preset", help="Whether the picture's or the sound's joins matter more."),
]
MethodOption = Annotated[
    Literal["learned", "paper"],
    typer.Option("--method", help="paper selects with the paper's costs alone."),
]
RateOption = Annotated[
    float, typer.Option("--rate", metavar="R", help="Speed, from 0.5 to 2 times the speaker's own.")
]
WeightsOption = Annotated[
    Path | None,
    typer.Option("--weights", metavar="FILE", help="JSON that changes some of the costs' weights."),
]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="RECORDING", help="Take nothing from it. May be repeated."),
]
ApproximateOption = Annotated[
    bool, typer.Option("--approximate", help="Say a phone that the voice lacks as the nearest one.")
]
MarksOption = Annotated[
    Path | None,
    typer.Option("--marks", metavar="F.json", help="Write the times of words, phones and units."),
]
