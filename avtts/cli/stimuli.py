"""`avtts stimuli`: videos and condition tables for perception experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avtts.cli._speaking import VoiceOption
from avtts.cli._workers import Jobs

if TYPE_CHECKING:
    from avtts.lab.stimuli.folder import MadeSet

app = typer.Typer(
    name="stimuli",
    help="Make the videos and the table of a perception experiment.",
    no_args_is_help=True,
)

Output = Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The set's folder.")]
Repetitions = Annotated[int, typer.Option(metavar="N", help="Trials of each condition.")]
Seed = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same set.")]
_LEVELS = "Levels of noise over the {}, in dB, or none."
_CLIPS = "A video, or a folder of them, of a speaker who {}. May be repeated."


@app.command("mcgurk")
def mcgurk(
    output: Output,
    voice: VoiceOption = None,
    clip: Annotated[
        list[str] | None,
        typer.Option(metavar="SYLLABLE=FILE", help="Your own video of each syllable."),
    ] = None,
    onset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SYLLABLE=SECONDS", help="When a clip's consonant starts.  [default: found]"
        ),
    ] = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="HEARD:SEEN", help="May be repeated.  [default: ba:ga]"),
    ] = None,
    choices: Annotated[
        str,
        typer.Option(
            metavar="A,B,C", help="Responses, front of the mouth first.  [default: as ba,da,ga]"
        ),
    ] = "",
    asynchrony: Annotated[
        str, typer.Option(metavar="MS,MS", help="By how much the sound leads. Negative: it lags.")
    ] = "0,500",
    auditory_noise: Annotated[
        str, typer.Option(metavar="DB,DB", help=_LEVELS.format("speech"))
    ] = "3,9,15",
    visual_noise: Annotated[
        str, typer.Option(metavar="DB,DB", help=_LEVELS.format("picture"))
    ] = "-6,3,12",
    repetitions: Repetitions = 25,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Put the sound of one syllable on the picture of another, in noise."""
    from avtts.lab.stimuli.conditions import Design
    from avtts.lab.stimuli.mcgurk import make_mcgurk
    from avtts.progress import progress_bars

    design = Design(
        tuple(_halves("--pair", text.lower(), ":") for text in pair or ["ba:ga"]),
        _numbers("--auditory-noise", auditory_noise.lower().replace("none", "-inf")),
        _numbers("--visual-noise", visual_noise.lower().replace("none", "-inf")),
        _numbers("--asynchrony", asynchrony),
        repetitions,
    )
    clips = {name: Path(file).expanduser() for name, file in _named("--clip", clip).items()}
    onsets = {name: _number("--onset", time) for name, time in _named("--onset", onset).items()}
    with progress_bars() as progress:
        made = make_mcgurk(
            output,
            design,
            voice=voice,
            clips=clips,
            onsets=onsets,
            choices=_items(choices.lower()),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    _tell(made)


@app.command("ventriloquism")
def ventriloquism(
    output: Output,
    voice: VoiceOption = None,
    words: Annotated[
        str, typer.Option(metavar="W,W", help="What the voice says.  [default: six nouns]")
    ] = "",
    communicative: Annotated[
        list[Path] | None, typer.Option(metavar="CLIP", help=_CLIPS.format("addresses the viewer"))
    ] = None,
    non_communicative: Annotated[
        list[Path] | None, typer.Option(metavar="CLIP", help=_CLIPS.format("does not"))
    ] = None,
    centred: Annotated[
        bool, typer.Option("--centred", help="Place each clip by its middle, not by its mouth.")
    ] = False,
    positions: Annotated[
        str, typer.Option(metavar="DEG,DEG", help="Of face and voice. Negative is left.")
    ] = "-9,0,9",
    screen_width: Annotated[
        float, typer.Option(metavar="CM", help="Of the screen's lit area.")
    ] = 53,
    distance: Annotated[float, typer.Option(metavar="CM", help="From eyes to screen.")] = 80,
    resolution: Annotated[
        str, typer.Option(metavar="WxH", help="The screen's pixels.")
    ] = "1920x1080",
    picture_height: Annotated[
        float, typer.Option(metavar="DEG", help="Of the speaker's picture.")
    ] = 10,
    sofa: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Head-related responses.  [default: MIT's KEMAR]"),
    ] = None,
    repetitions: Repetitions = 18,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Show a face at one place, and play its voice from another."""
    from avtts.lab.stimuli.stage import Stage
    from avtts.lab.stimuli.ventriloquism import make_ventriloquism
    from avtts.progress import progress_bars

    width, height = _halves("--resolution", resolution.lower(), "x")
    if not (width + height).isdecimal():
        raise typer.BadParameter("write it as in 1920x1080.", param_hint="--resolution")
    with progress_bars() as progress:
        made = make_ventriloquism(
            output,
            Stage(screen_width, distance, (int(width), int(height)), picture_height),
            voice=voice,
            words=_items(words),
            communicative=communicative or (),
            non_communicative=non_communicative or (),
            centred=centred,
            positions=_numbers("--positions", positions),
            sofa=sofa,
            repetitions=repetitions,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    _tell(made)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _number(option: str, text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a plain number.", param_hint=option) from None


def _numbers(option: str, text: str) -> tuple[float, ...]:
    return tuple(_number(option, item) for item in _items(text))


def _halves(option: str, text: str, sign: str) -> tuple[str, str]:
    first, _, second = map(str.strip, text.partition(sign))
    if not (first and second):
        raise typer.BadParameter(
            f"{text!r} needs two parts, with {sign} between.", param_hint=option
        )
    return first, second


def _named(option: str, texts: list[str] | None) -> dict[str, str]:
    pairs = [_halves(option, text, "=") for text in texts or ()]
    named = {name.lower(): value for name, value in pairs}
    if len(named) < len(pairs):
        raise typer.BadParameter("give each syllable once.", param_hint=option)
    return named


def _tell(made: "MadeSet") -> None:
    for note in made.notes:
        typer.echo(note, err=True)
    typer.echo(f"{made.trials} trials of {made.conditions} conditions: {made.table}")
