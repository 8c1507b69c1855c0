"""`python -m tools.default_voice`: see docs/voices/default-voice.md."""

from functools import partial
from math import inf
from pathlib import Path
from typing import Annotated

import typer

from avtts.corpus.prompts import choose_prompts
from avtts.errors import AvttsError
from avtts.files import whole_folder
from avtts.jobs import Crashed, open_workers
from tools.default_voice.face import Face
from tools.default_voice.filming import film, film_background
from tools.default_voice.measure import lip_figures, tracked_clips
from tools.default_voice.portrait import Portrait
from tools.default_voice.sample import write_sample
from tools.default_voice.takes import record, speech_minutes

HERE = Path(__file__).parent
app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)


@app.command()
def corpus(
    work: Annotated[Path, typer.Argument(help="Gets takes/, corpus/ and background.mp4.")],
    minutes: Annotated[float, typer.Option(help="Of speech, without the silence.")] = 62,
    portrait: Annotated[Path, typer.Option(help="With the lips shut.")] = HERE / "portrait.png",
    teeth: Annotated[Path, typer.Option(help="The same, smiling.")] = HERE / "portrait_teeth.png",
    jobs: int | None = None,
) -> None:
    """Speak the prompts, check the takes, and give them a face."""
    Face(Portrait.load(portrait), Portrait.load(teeth))  # Fail before the long work.
    if (work / "corpus").exists():
        raise AvttsError(f"{work / 'corpus'} exists. Delete it first; the takes will be reused.")
    with open_workers(jobs) as workers, whole_folder(work / "corpus", marker="") as draft:
        texts = [prompt.text for prompt in choose_prompts(inf)]
        takes = record(texts, minutes, work / "takes", workers)
        job = partial(film, takes=work / "takes", corpus=draft, portraits=(portrait, teeth))
        for take, result in workers.run(job, takes):
            if isinstance(result, Crashed):
                raise AvttsError(f"Cannot film {take.name}: {result.reason}.")
    film_background(work / "background.mp4", portrait)
    print(
        f"{work / 'corpus'} has {len(takes)} takes, {speech_minutes(takes):.1f} minutes of speech."
    )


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
