"""`avtts build`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from avtts.cli._workers import Jobs, Scheduler

app = typer.Typer()

NAMED_LEFT_OUT = 200


@app.command("build")
def build(
    corpus: Annotated[
        Path, typer.Argument(help="A recording or a folder of them, with their words.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="VOICE", help="The voice's folder.")
    ],
    jobs: Jobs = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pronunciations of your own.")
    ] = None,
    background: Annotated[
        Path | None, typer.Option(metavar="CLIP", help="A clip of the speaker at rest.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", help="The picture's greatest height.  [default: 720]"),
    ] = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Make a much smaller voice, for sharing.")
    ] = False,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Recognise the words of recordings with no text.")
    ] = False,
    sound_delay: Annotated[
        float | None,
        typer.Option(
            metavar="MS", help="How far the sound is behind the picture.  [default: measured]"
        ),
    ] = None,
    noise: Annotated[
        Literal["reduce", "keep"], typer.Option(help="What to do with steady noise and hum.")
    ] = "reduce",
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a list's speakers to take.")
    ] = None,
    same_person: Annotated[
        bool,
        typer.Option(
            "--same-person", help="Keep recordings whose face or pitch is unlike the rest."
        ),
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Make a voice from recordings and their words."""
    from avtts.building.pipeline import build_voice
    from avtts.progress import progress_bars

    with progress_bars() as progress:
        built = build_voice(
            corpus,
            output,
            jobs=jobs,
            lexicon=lexicon,
            background=background,
            size=size,
            compact=compact,
            transcribe=transcribe,
            sound_delay=sound_delay,
            noise=noise,
            speaker=speaker,
            same_person=same_person,
            scheduler=scheduler,
            progress=progress,
        )
    for part in built.left_out[:NAMED_LEFT_OUT]:
        print(f"Left out {part.name}: {part.reason}", file=sys.stderr)
    if unnamed := built.left_out[NAMED_LEFT_OUT:]:
        print(f"Left out {len(unnamed)} more, which 'avtts inspect' lists.", file=sys.stderr)
    for correction in built.corrections:
        print(f"{correction}. That was corrected.", file=sys.stderr)
    if saved := built.transcripts:
        more = f" and {len(saved) - 1} more such files" if len(saved) > 1 else ""
        print(
            f"The words that were heard are in {saved[0]}{more}. "
            "Correct them and build again to use more of the speech.",
            file=sys.stderr,
        )
    print(f"{built.cache} makes the next build quick, and is safe to delete.", file=sys.stderr)
    print(
        f"Built {built.path}: {built.minutes:.1f} minutes of "
        f"{'sound and pictures' if built.pictures else 'sound alone'} "
        f"from {built.recordings} recording{'s' * (built.recordings != 1)}."
    )
