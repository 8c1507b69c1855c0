"""`python -m tools.default_voice`: see docs/voices/default-voice.md."""

from math import inf
from pathlib import Path
from typing import Annotated

import typer

from avtts.corpus.prompts import choose_prompts
from avtts.errors import AvttsError
from avtts.jobs import open_workers
from tools.default_voice.filming import film_background, film_corpus
from tools.default_voice.measure import lip_figures, tracked_clips
from tools.default_voice.sample import write_sample
from tools.default_voice.takes import record, speech_minutes

HERE = Path(__file__).parent
app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)


@app.command()
def corpus(
    work: Annotated[Path, typer.Argument(help="Gets takes/.")],
    minutes: Annotated[float, typer.Option(help="Of speech, without the silence.")] = 62,
    jobs: int | None = None,
) -> None:
    """Speak the prompts, and check the takes."""
    with open_workers(jobs) as workers:
        texts = [prompt.text for prompt in choose_prompts(inf)]
        takes = record(texts, minutes, work / "takes", workers)
    print(f"{work} has {len(takes)} takes, {speech_minutes(takes):.1f} minutes of speech.")


@app.command()
def film(
    sounds: Annotated[Path, typer.Argument(help="A folder of NAME.wav and NAME.txt.")],
    work: Annotated[Path, typer.Argument(help="Gets corpus/ and background.mp4.")],
    portrait: Annotated[Path, typer.Option(help="Any photo of a face.")] = HERE / "portrait.png",
    jobs: int | None = None,
) -> None:
    """Give the takes a face. Clips that are there already are kept."""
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
    """Write the README's animated WebP."""
    write_sample(output, voice)


if __name__ == "__main__":
    try:
        app()
    except AvttsError as error:
        raise SystemExit(str(error)) from None
