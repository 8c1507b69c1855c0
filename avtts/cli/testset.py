"""``avtts testset``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import (
    VoiceOption,
    speaking_options,
)

app = typer.Typer()


@app.command("testset")
@speaking_options("weights", "lexicon", method="paper")
def testset(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="Videos of the voice's speaker, with words.")
    ],
    other_voice: Annotated[
        Path, typer.Option(metavar="VOICE", help="Another speaker, who is heard in SVO.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The set's folder.")
    ],
    voice: VoiceOption = None,
    sentences: Annotated[
        int | None, typer.Option(metavar="N", help="How many to draw.  [default: 15]")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same set.")] = 0,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="RECORDING", help="Take this one, and draw none. May be repeated."),
    ] = None,
    **options: Any,
) -> None:
    """Make the paper's five groups of samples: ORI, MUL, SAV, SVO and RES."""
    from avtts.lab.testset.make import make_test_set
    from avtts.progress import progress_bars

    with progress_bars() as progress:
        made = make_test_set(
            corpus,
            output,
            voice=voice,
            other_voice=other_voice,
            sentences=sentences,
            seed=seed,
            names=name or (),
            progress=progress,
            **options,
        )
    for passed in made.passed_over:
        typer.echo(f"Passed over {passed.name}: {passed.reason}", err=True)
    typer.echo(f"{len(made.names)} sentences in 5 groups: {made.manifest}")
