"""`python -m tools.default_voice`: see docs/voices/default-voice.md."""

from pathlib import Path
from typing import Annotated

import typer

from avtts.errors import AvttsError
from avtts.jobs import open_workers
from tools.default_voice.filming import film_background, film_corpus
from tools.default_voice.measure import lip_figures, tracked_clips
from tools.default_voice.sample import write_sample
from tools.default_voice.script import script
from tools.default_voice.speaker import SPEAKERS
from tools.default_voice.takes import SpokenPrompt, record, speech_minutes

HERE = Path(__file__).parent
app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)


@app.command()
def speak(
    sounds: Annotated[Path, typer.Argument(help="The sound-only corpus to make or continue.")],
    speaker: Annotated[str, typer.Option(help=" or ".join(SPEAKERS))],
    voices: Annotated[Path, typer.Option(help="The folder voices/ of the npm package kokoro-js.")],
    minutes: Annotated[float, typer.Option(help="Of speech, without the silence.")] = 80,
    prompts: Annotated[Path | None, typer.Option(help="Other sentences, one a line.")] = None,
) -> None:
    """Speak the prompts. Takes that are there already are remade only if their phones changed."""
    if speaker not in SPEAKERS:
        raise AvttsError(f"There is no speaker {speaker}. Choose {' or '.join(SPEAKERS)}.")
    texts = prompts.read_text(encoding="utf-8").splitlines() if prompts else script()
    _summarise(sounds, record(texts, minutes, sounds, SPEAKERS[speaker], voices))


@app.command()
def check(sounds: Annotated[Path, typer.Argument(help="A corpus made by speak.")]) -> None:
    """Drop the takes that a recogniser mishears."""
    from tools.default_voice import listener

    _summarise(sounds, listener.check(sounds))


def _summarise(sounds: Path, takes: list[SpokenPrompt]) -> None:
    doubted = sum(take.doubted for take in takes)
    print(
        f"{sounds} has {len(takes) - doubted} takes, {speech_minutes(takes):.1f} minutes of speech;"
        f" {doubted} more were doubted."
    )


@app.command()
def film(
    sounds: Annotated[Path, typer.Argument(help="A folder of NAME.wav and NAME.txt.")],
    work: Annotated[Path, typer.Argument(help="Gets corpus/ and background.mp4.")],
    portrait: Annotated[Path, typer.Option(help="Any photo of a face.")] = HERE / "portrait.png",
    jobs: int | None = None,
) -> None:
    """Give the takes a face. Clips that are newer than their takes are kept."""
    with open_workers(jobs) as workers:
        for problem in film_corpus(sounds, work / "corpus", portrait, workers):
            print(problem)
    film_background(work / "background.mp4", portrait)


@app.command()
def measure(corpus: Path, clips: int = 40) -> None:
    """Print the range and timing of the lips in a corpus of short clips."""
    for name, figure in lip_figures(list(tracked_clips(corpus, clips))).items():
        print(f"{name}\t{figure:.3f}")


@app.command()
def sample(output: Path, voice: Path | None = None) -> None:
    """Write the README's sample, as OUTPUT.webp and OUTPUT.mp4."""
    write_sample(output, voice)


if __name__ == "__main__":
    try:
        app()
    except AvttsError as error:
        raise SystemExit(str(error)) from None
