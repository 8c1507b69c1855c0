"""`avtts evaluate`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from avtts.cli._speaking import (
    speaking_options,
)

app = typer.Typer()


@app.command("evaluate")
@speaking_options("preset", "method", "weights")
def evaluate(
    voice: Annotated[
        Path | None,
        typer.Argument(help="A name from 'avtts voices', or a voice's folder. [default: default]"),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            "--hold-out",
            metavar="N",
            help="Sentences to test on. [default: 50, or a tenth of a small voice]",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="REPORT.html", help="Write a page with plots."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="Picks the sentences.")] = 0,
    no_judge: Annotated[
        bool, typer.Option("--no-judge", help="Skip word errors and naturalness, which are slow.")
    ] = False,
    **options: Any,
) -> None:
    """Score a voice on sentences held out from it, beside its natural recordings."""
    from avtts.lab.evaluation import report
    from avtts.lab.evaluation.evaluate import evaluate
    from avtts.lab.evaluation.holdout import hold_out
    from avtts.progress import progress_bars
    from avtts.speak.settings import make_settings
    from avtts.store.voice import open_voice

    weights = make_settings(**options).weights
    stored = open_voice(voice)
    with report.page_file(output) if output else nullcontext() as page, progress_bars() as progress:
        progress("Learning without the held-out sentences", 0, 1)
        held = hold_out(stored, count, seed)
        progress("Learning without the held-out sentences", 1, 1)
        evaluation = evaluate(held, weights, not no_judge, progress, options["method"])
        if page:
            page.write_text(report.as_page(evaluation), encoding="utf-8")
    print(json.dumps(report.as_json(evaluation)) if as_json else report.as_text(evaluation))
