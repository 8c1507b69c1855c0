"""`avtts fit`: Bayesian models of perception, fitted to an experiment's trials."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avtts.cli._workers import Jobs

if TYPE_CHECKING:
    from avtts.lab.perception.results import Results
    from avtts.lab.perception.simulation import Plan

app = typer.Typer(
    name="fit", help="Fit Bayesian models of perception to trials.", no_args_is_help=True
)

Trials = Annotated[
    Path | None, typer.Argument(metavar="TRIALS.csv", help="A table with one row for each trial.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="For the tables and report.html.")
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="PARTICIPANT", help="Leave this one out. May be repeated."),
]
MinAnswered = Annotated[
    float,
    typer.Option(
        min=0, max=100, metavar="PERCENT", help="Leave out whoever answered fewer trials."
    ),
]
Simulate = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Fit N simulated observers in place of a file."),
]
Model = Annotated[str | None, typer.Option(help="The model that simulated observers follow.")]
Repetitions = Annotated[
    int | None, typer.Option(min=1, help="Simulated trials of each kind. [default: the paper's]")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=LOW:HIGH", help="A simulated parameter's range or value."),
]
Seed = Annotated[int | None, typer.Option(min=0, help="Of the simulation. [default: 0]")]


@app.command("mcgurk")
def mcgurk(
    output: Output,
    trials: Trials = None,
    responses: Annotated[
        str,
        typer.Option(
            metavar="A,B,C",
            help="The choices from the front of the mouth back, unless ba,da,ga or pa,ta,ka.",
        ),
    ] = "",
    exclude: Exclude = None,
    min_answered: MinAnswered = 80,
    jobs: Jobs = None,
    simulate: Simulate = None,
    model: Model = None,
    repetitions: Repetitions = None,
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Compare the MLE, Joint Prior and causal inference models of syllable identification.

    The columns are participant, auditory, visual (a syllable, or empty), auditory_noise,
    visual_noise, asynchrony (ms) and response.
    """
    from avtts.lab.perception.attendance import Inclusion
    from avtts.lab.perception.mcgurk.analyse import analyse
    from avtts.progress import progress_bars

    inclusion = Inclusion(exclude or (), min_answered)
    source = _source(trials, simulate, model, repetitions, settings, seed)
    choices = responses.split(",") if responses else ()
    with progress_bars() as progress:
        results = analyse(
            source, output, responses=choices, inclusion=inclusion, jobs=jobs, progress=progress
        )
    _show(results, output)


@app.command("ventriloquism")
def ventriloquism(
    output: Output,
    trials: Trials = None,
    exclude: Exclude = None,
    min_answered: MinAnswered = 80,
    jobs: Jobs = None,
    simulate: Simulate = None,
    model: Model = None,
    repetitions: Repetitions = None,
    settings: Settings = None,
    seed: Seed = None,
) -> None:
    """Compare causal inference with forced fusion, pooled and separated by condition.

    The columns are participant, condition, auditory, visual (degrees), report (auditory or
    visual) and response (degrees).
    """
    from avtts.lab.perception.attendance import Inclusion
    from avtts.lab.perception.ventriloquism.analyse import analyse
    from avtts.progress import progress_bars

    inclusion = Inclusion(exclude or (), min_answered)
    source = _source(trials, simulate, model, repetitions, settings, seed)
    with progress_bars() as progress:
        results = analyse(source, output, inclusion=inclusion, jobs=jobs, progress=progress)
    _show(results, output)


def _source(
    trials: Path | None,
    participants: int | None,
    model: str | None,
    repetitions: int | None,
    settings: list[str] | None,
    seed: int | None,
) -> "Path | Plan":
    from avtts.errors import AvttsError
    from avtts.lab.perception.simulation import Plan

    if participants and not trials:
        return Plan(participants, model, repetitions, settings or (), seed or 0)
    if participants or not trials:
        raise AvttsError("Give either a file of trials or --simulate N.")
    if model or repetitions or settings or seed is not None:
        raise AvttsError(
            "--model, --repetitions, --set and --seed describe a simulation. "
            "Leave them out to fit a file: every model is fitted, and nothing is random."
        )
    return trials


def _show(results: "Results", output: Path) -> None:
    for warning in results.warnings:
        typer.echo(warning, err=True)
    typer.echo(results.summary())
    typer.echo(f"{results.note}\nThe report is {output / 'report.html'}.", err=True)
