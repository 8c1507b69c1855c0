"""`avtts check`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("check")
def check(
    corpus: Annotated[
        Path, typer.Argument(help="A recording or a folder of them, with their words.")
    ],
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pronunciations of your own.")
    ] = None,
    transcribe: Annotated[
        bool, typer.Option("--transcribe", help="Let recordings have no text, as build then does.")
    ] = False,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a list's speakers to take.")
    ] = None,
) -> None:
    """Find in seconds what is wrong with recordings, and what their build will take."""
    from avtts.building.check import check_corpus
    from avtts.corpus.records import CORRECT_THEM
    from avtts.errors import AvttsError
    from avtts.progress import progress_bars
    from avtts_frontend import Lexicon

    with progress_bars() as progress:
        found = check_corpus(
            corpus, Lexicon.load(lexicon) if lexicon else None, progress, transcribe, speaker
        )
    for problem in found.problems:
        print(f"{problem.name}: {problem.reason}")
    if found.mostly_unusable:
        raise AvttsError(f"Most of the corpus is unusable. {CORRECT_THEM}")
    if found.noisy:
        print(
            f"Loud noise in {len(found.noisy)} of {found.heard} tried, such as {found.noisy[0]}: "
            "the build may lose much. Record in a quieter place, or nearer the microphone."
        )
    for correction in found.corrections:
        print(f"{correction}, among those tried. The build will correct that.")
    seconds, megabytes = found.build_seconds, max(found.voice_bytes / 1e6, 1)
    time = f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:.0f} minutes"
    print(
        f"{_counted(found.recordings, 'usable recording')}, with {found.minutes:.1f} minutes of "
        f"{'sound and pictures' if found.pictures else 'sound alone'}; "
        f"{_counted(len(found.problems), 'problem')}.\n"
        f"Tried {found.heard} for silence and clipping"
        f"{f', and {found.seen} for a face' if found.pictures else ''}. "
        "The build tries all, and compares their words with their text.\n"
        f"The build will take about {time} "
        f"on {_counted(found.cores, 'core')}, and {2 * megabytes:.0f} MB of disk: "
        "half for the voice and half for its cache."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
