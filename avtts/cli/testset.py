"""``avtts testset``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import VoiceOption, speaking_options

app = typer.Typer()


@app.command("testset")
@speaking_options("weights", "lexicon", method=None)
def testset(
    corpus: Annotated[
        Path,
        typer.Argument(
            metavar="CORPUS|TEXTS",
            help="Videos of the voice's speaker, with words; or with --system, texts as for batch.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The set's folder.")
    ],
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]WHAT",
            help="A voice, a preset, OPTION=VALUE, several of those with commas, or a folder of "
            "another tool's files. Give two or more.",
        ),
    ] = None,
    task: Annotated[
        list[str] | None,
        typer.Option(
            metavar="sound|naturalness|synchrony",
            help="What is rated. May be repeated.  [default: sound, and naturalness of faces]",
        ),
    ] = None,
    other_voice: Annotated[
        Path | None, typer.Option(metavar="VOICE", help="Another speaker, who is heard in SVO.")
    ] = None,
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
    """Make samples to rate: of systems that you name, or the paper's five groups.

    The paper's groups need --other-voice, and use --method paper by default.
    """
    from avtts.errors import AvttsError
    from avtts.lab.testset.comparison import make_comparison
    from avtts.lab.testset.make import make_test_set
    from avtts.progress import progress_bars

    if bool(system) == bool(other_voice) or (task and not system):
        raise AvttsError(
            "Give --system for each system to compare, with any --task; "
            "or else --other-voice, for the paper's five groups."
        )
    given = {option: value for option, value in options.items() if value is not None}
    given |= {"voice": voice, "sentences": sentences, "seed": seed, "names": name or ()}
    with progress_bars() as progress:
        if other_voice:
            made = make_test_set(
                corpus, output, other_voice=other_voice, progress=progress, **given
            )
        else:
            made = make_comparison(
                corpus, output, system or (), tasks=task or (), progress=progress, **given
            )
    for passed in made.passed_over:
        typer.echo(f"Passed over {passed.name}: {passed.reason}", err=True)
    groups = len(system) if system else 5
    typer.echo(f"{len(made.names)} sentences in {groups} groups: {made.manifest}")
