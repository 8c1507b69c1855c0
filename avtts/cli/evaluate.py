"""`avtts evaluate`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from avtts.cli._speaking import MethodOption, PresetOption, WeightsOption

app = typer.Typer()


@app.command("evaluate")
def evaluate(
    voice: Annotated[
        Path | None, typer.Argument(help="A voice's folder. [default: the built-in voice]")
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
    preset: PresetOption = "balanced",
    method: MethodOption = "learned",
    weights: WeightsOption = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="Picks the sentences.")] = 0,
    no_judge: Annotated[
        bool, typer.Option("--no-judge", help="Do not count word errors, which is slow.")
    ] = False,
) -> None:
    """Score a voice on sentences held out from it, beside its natural recordings."""
    from avtts.lab.evaluation import report
    from avtts.lab.evaluation.evaluate import evaluate
    from avtts.lab.evaluation.holdout import hold_out
    from avtts.progress import progress_bars
    from avtts.speak.settings import make_settings
    from avtts.store.voice import open_voice
    from avtts_voices import DEFAULT

    settings = make_settings(preset=preset, method=method, weights=weights)
    stored = open_voice(voice or DEFAULT)
    with report.page_file(output) if output else nullcontext() as page, progress_bars() as progress:
        progress("Learning without the held-out sentences", 0, 1)
        held = hold_out(stored, count, seed)
        progress("Learning without the held-out sentences", 1, 1)
        evaluation = evaluate(held, settings.weights, not no_judge, progress)
        if page:
            page.write_text(report.as_page(evaluation), encoding="utf-8")
    print(json.dumps(report.as_json(evaluation)) if as_json else report.as_text(evaluation))
