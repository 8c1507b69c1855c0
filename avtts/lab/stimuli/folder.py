"""A set of stimuli on disk: its videos, its tables and its settings."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import loky
import numpy as np
import psutil

from avtts.errors import AvttsError
from avtts.jobs import Crashed, open_workers
from avtts.lab.stimuli.clips import RATE
from avtts.lab.study.answered import replacing_set
from avtts.lab.study.records import MAX_TRIALS
from avtts.media.encode import Encoder
from avtts.media.formats import FINE_MP4, FORMATS, Samples, Screen
from avtts.media.soundtrack import Soundtrack, lay_sound
from avtts.progress import Progress
from avtts.tables import write_table

Job = TypeVar("Job")
Trial = dict[str, object]
"""A row of the conditions table."""

FORMAT = 1
SETTINGS, CONDITIONS, VIDEOS = "stimuli.json", "conditions.csv", "videos"
PROCESS_BYTES = 200_000_000
_BUILDER_NAMES = {"visual": "visual_stimulus", "auditory": "auditory_stimulus"}
"""In PsychoPy's Builder each column becomes a variable, and `visual` is one of its modules."""


@dataclass(frozen=True)
class MadeSet:
    table: Path
    conditions: int
    trials: int
    notes: tuple[str, ...]
    """What the experimenter should know or check."""


def check_size(conditions: int, repetitions: int) -> None:
    if not 1 <= conditions * repetitions <= MAX_TRIALS:
        raise AvttsError(
            f"{conditions:,} conditions by {repetitions:,} repetitions cannot be made. "
            f"Ask for 1 to {MAX_TRIALS:,} trials in all."
        )


def check_values(option: str, values: Sequence[float], low: float, high: float) -> None:
    """Refuse an empty list, a repeat, and a value that is out of range or not a number."""
    for value in values:
        if not low <= value <= high:
            raise AvttsError(f"{option} cannot be {value:g}. Give from {low:g} to {high:g}.")
    if not values or len({f"{value + 0.0:g}" for value in values}) < len(values):
        raise AvttsError(f"{option} needs one or more values, all different.")


def plain(number: float) -> float:
    """A number as tables should show it: 9, not 9.0."""
    return int(number) if number == int(number) else number


@contextmanager
def new_set(folder: Path, inputs: Iterable[object]) -> Iterator[Path]:
    """Yield a draft that becomes the set, in place of an earlier one that nobody has answered."""
    with replacing_set(folder, "a set of stimuli", SETTINGS, inputs) as draft:
        (draft / VIDEOS).mkdir()
        yield draft


def write_tables(draft: Path, settings: Mapping[str, object], trials: Sequence[Trial]) -> None:
    columns = list(trials[0])
    write_table(draft / CONDITIONS, columns, trials)
    renamed = [_BUILDER_NAMES.get(column, column) for column in columns]
    write_table(draft / "psychopy.csv", renamed, [list(trial.values()) for trial in trials])
    lines = ",\n".join(json.dumps({"stimulus": [trial["file"]], **trial}) for trial in trials)
    (draft / "jspsych.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    record = json.dumps({"format": FORMAT, **settings}, indent=2)
    (draft / SETTINGS).write_text(record + "\n", encoding="utf-8")


def write_film(path: Path, screen: Screen, pictures: Iterable[np.ndarray]) -> None:
    """Encode yuv420p pictures once, for `write_video` to put many sounds under."""
    with Encoder(path, FINE_MP4, RATE, screen) as encoder:
        encoder.write(np.zeros(0, np.float32), pictures)


def write_video(path: Path, film: Path, sound: Samples, comment: str) -> None:
    """A film with its sound, (samples,) or (2, samples)."""
    channels = np.atleast_2d(sound).astype(np.float32)
    if np.abs(channels).max() > 1:
        raise AvttsError(
            f"The sound of {path.name} would be clipped: its clip has a click or a pop far "
            "louder than the voice. Use another clip."
        )
    track = Soundtrack(RATE, len(channels), [(RATE, channels)])
    lay_sound(film, track, path, FORMATS["mp4"], comment)


def run_jobs(
    function: Callable[[Job], None],
    work: Sequence[Job],
    jobs: int | None,
    memory: int,
    progress: Progress,
) -> None:
    """By default, use as many processes as have a core, some work and `memory` bytes each."""
    if jobs is None:
        room = psutil.virtual_memory().available // (PROCESS_BYTES + memory)
        jobs = max(min(loky.cpu_count(), len(work), room), 1)
    with open_workers(jobs) as workers:
        progress("Making stimuli", 0, len(work))
        for done, (_, result) in enumerate(workers.run(function, work), 1):
            if isinstance(result, Crashed):
                raise AvttsError(f"Cannot make a video: {result.reason}. Try --jobs 1.")
            progress("Making stimuli", done, len(work))
