"""`avtts recognise`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from avtts.cli._text import LexiconOption
from avtts.cli._workers import Jobs

if TYPE_CHECKING:
    from avtts.store.records import LeftOut

app = typer.Typer(
    name="recognise",
    help="Measure with a word recogniser whether a mouth helps in noise.",
    no_args_is_help=True,
)

ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL", help="A trained recogniser.")]


@app.command("train")
def train(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="Videos with their words.")],
    words: Annotated[str, typer.Option(metavar="W,W,...", help="The words to tell apart.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="MODEL", help="The recogniser's file.")
    ],
    method: Annotated[Literal["hmm", "vae"], typer.Option(help="The kind of recogniser.")] = "hmm",
    features: Annotated[Literal["mfcc", "gfcc"], typer.Option(help="What the VAE hears.")] = "mfcc",
    seed: Annotated[
        int, typer.Option(metavar="S", min=0, max=2**32, help="Picks the clips to hold back.")
    ] = 0,
    lexicon: LexiconOption = None,
    jobs: Jobs = None,
) -> None:
    """Train a recogniser, and hold a fifth of the clips back for testing."""
    from avtts.lab.recognition.train import train_recogniser
    from avtts.progress import progress_bars

    with progress_bars() as progress:
        trained = train_recogniser(
            corpus,
            words.split(","),
            output,
            method=method,
            cepstrum=features,
            seed=seed,
            lexicon=lexicon,
            jobs=jobs,
            progress=progress,
        )
    _tell(trained.left_out)
    print(f"{trained.cache} makes testing quick, and is safe to delete.", file=sys.stderr)
    training, tuning, testing = trained.clips
    print(
        f"{output} knows {len(trained.model.vocabulary)} words: trained on {training} clips and "
        f"tuned on {tuning}, with {testing} held back for testing."
    )


@app.command("test")
def test(
    model: ModelArgument,
    folder: Annotated[
        Path, typer.Argument(metavar="CORPUS|TESTSET", help="The clips to test it on.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the results.")
    ],
    lexicon: LexiconOption = None,
    jobs: Jobs = None,
) -> None:
    """Test in white noise, from clean to -15 dB, on clips that the recogniser has not met."""
    from avtts.lab.recognition.report import PAGE, report_on
    from avtts.progress import progress_bars

    with progress_bars() as progress:
        tested = report_on(model, folder, output, lexicon=lexicon, jobs=jobs, progress=progress)
    _tell(tested.left_out)
    widths = [max(map(len, column)) for column in zip(*tested.table, strict=True)]
    for first, *cells in tested.table:
        print(first.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    level = ", at -5 dB" if len(tested.sweep.groups) > 1 else ""
    print(f"{len(tested.sweep.labels)} words{level}. The whole report is {output / PAGE}")


@app.command("run")
def run(
    model: ModelArgument,
    clip: Annotated[Path, typer.Argument(metavar="CLIP", help="A video that holds the word.")],
) -> None:
    """Name the word in a clip."""
    from avtts.lab.recognition.model import load_model
    from avtts.lab.recognition.run import name_word

    print(name_word(load_model(model), clip))


def _tell(left_out: Sequence["LeftOut"]) -> None:
    from avtts.building.corpus_filter import list_reasons

    if left_out:
        print(f"Left out:\n{list_reasons(left_out)}", file=sys.stderr)
