"""A test set of any texts, in which each group is one system."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import mean
from typing import Unpack

from avtts.errors import AvttsError, UnusableRecording
from avtts.lab.study.answered import replacing_set
from avtts.lab.study.listening import PRACTICE_SAMPLES, TASKS
from avtts.lab.study.ratings import MAX_LABELS
from avtts.lab.testset.make import COMMENT, FORMAT, KIND, MANIFEST, SENTENCES, SETTINGS, MadeSet
from avtts.lab.testset.speech import equally_loud
from avtts.lab.testset.systems import (
    MAX_SECONDS,
    SAMPLE_RATE,
    Files,
    Rendition,
    System,
    read_systems,
)
from avtts.media.encode import Encoder
from avtts.media.formats import FINE_MP4
from avtts.progress import Progress, no_progress
from avtts.speak.items import Item, read_items
from avtts.speak.options import FilePath, Options
from avtts.tables import write_table
from avtts_frontend import TextError

COLUMNS = ("name", "group", "text", "path", "sound", "duration")
_SESSION_SECONDS = 600
_WELCOME_SECONDS, _INSTRUCTION_SECONDS, _ANSWER_SECONDS = 60, 30, 4


def make_comparison(
    texts: FilePath,
    output: FilePath,
    systems: Sequence[str],
    *,
    tasks: Sequence[str] = (),
    voice: FilePath | None = None,
    sentences: int | None = None,
    seed: int = 0,
    names: Sequence[str] = (),
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> MadeSet:
    """Write each of `systems`' versions of the `texts`, which are given as to `batch`.

    A system is written as for --system. By default the `tasks` are "sound" and, if every system
    has a face, "naturalness".
    """
    items = _chosen(read_items(Path(texts)), sentences, names, seed)
    if not 2 <= len(systems) <= MAX_LABELS:
        raise AvttsError(f"A test compares 2 to {MAX_LABELS} systems. Give --system for each.")
    options["head"] = options.get("head") or "still"
    named = read_systems(systems, None if voice is None else Path(voice), options)
    tasks = _tasks(
        tasks, [name for name, system in named.items() if not _check(name, system, items)]
    )
    filmed = not all(TASKS[task].sound_only for task in tasks)
    folders = [system.folder for system in named.values() if isinstance(system, Files)]

    rows: list[dict] = []
    with replacing_set(Path(output), KIND, SETTINGS, [Path(texts), *folders]) as draft:
        for done, item in enumerate(items, 1):
            rows += _write_samples(draft, item, named, filmed)
            progress("Making samples", done, len(items))
        write_table(draft / MANIFEST, COLUMNS, rows)
        share = _share(len(tasks), len(named), mean(row["duration"] for row in rows))
        record = {
            "format": FORMAT,
            "seed": seed,
            "systems": {name: system.about for name, system in named.items()},
            "tasks": dict.fromkeys(tasks, min(share, len(items))),
        }
        (draft / SETTINGS).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return MadeSet(Path(output, MANIFEST), tuple(item.name for item in items), ())


def _chosen(items: list[Item], count: int | None, names: Sequence[str], seed: int) -> list[Item]:
    if names and count is not None:
        raise AvttsError("Give the names of the texts or their number, not both.")
    if unknown := set(names) - {item.name for item in items}:
        raise AvttsError(f"No text is called {min(unknown)}. Give a name such as {items[0].name}.")
    if count is not None and not 1 <= count <= len(items):
        raise AvttsError(f"Cannot draw {count} of {len(items)} texts. Ask for 1 to {len(items)}.")
    drawn = set(Random(seed).sample(items, count or min(SENTENCES, len(items))))
    chosen = [item for item in items if (item.name in names if names else item in drawn)]
    for item in chosen:
        if item.problem:
            raise AvttsError(f"Cannot use {item.source}. {item.problem}")
    return chosen


def _check(name: str, system: System, items: Sequence[Item]) -> bool:
    """Stop unless a system has every item, and say whether all have a face."""
    faces = []
    for item in items:
        with _blaming(name, item):
            faces.append(system.check(item))
    return all(faces)


def _tasks(asked: Sequence[str], faceless: Sequence[str]) -> list[str]:
    for task in asked:
        if task not in TASKS:
            raise AvttsError(f"There is no task {task!r}. Choose from {', '.join(TASKS)}.")
        if faceless and not TASKS[task].sound_only:
            raise AvttsError(f"{faceless[0]} has no face, which {task} needs. Use --task sound.")
    return list(dict.fromkeys(asked)) or (["sound"] if faceless else ["sound", "naturalness"])


def _share(tasks: int, systems: int, seconds: float) -> int:
    """How many sentences a rater gets in each task, for a session of about ten minutes."""
    time = (_SESSION_SECONDS - _WELCOME_SECONDS) / tasks - _INSTRUCTION_SECONDS
    trials = time / (seconds + _ANSWER_SECONDS) - min(PRACTICE_SAMPLES, systems)
    return max(int(trials / systems), 1)


def _write_samples(
    folder: Path, item: Item, systems: Mapping[str, System], filmed: bool
) -> Iterator[dict[str, object]]:
    """Write one text's files, all equally loud and coded alike, and yield their rows."""
    renditions = {name: _rendition(name, system, item) for name, system in systems.items()}
    sounds = equally_loud((each.sound for each in renditions.values()), SAMPLE_RATE)
    for (name, (_, film)), sound in zip(renditions.items(), sounds, strict=True):
        files = {
            kind: f"{name}/{kind}/{item.name}.mp4" for kind in ["sound", "video"][: 1 + filmed]
        }
        for kind, file in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            with _blaming(name, item):
                screen, frames = film() if kind == "video" else (None, ())
                with Encoder(folder / file, FINE_MP4, SAMPLE_RATE, screen, comment=COMMENT) as out:
                    out.write(sound, frames)
        path, duration = files.get("video", files["sound"]), round(len(sound) / SAMPLE_RATE, 4)
        cells = item.name, name, item.text, path, files["sound"], duration
        yield dict(zip(COLUMNS, cells, strict=True))


def _rendition(name: str, system: System, item: Item) -> Rendition:
    with _blaming(name, item):
        rendition = system.render(item)
        if len(rendition.sound) > MAX_SECONDS * SAMPLE_RATE:
            raise UnusableRecording(f"it lasts over {MAX_SECONDS} s")
        if not rendition.sound.any():
            raise UnusableRecording("it is silent")
    return rendition


@contextmanager
def _blaming(system: str, item: Item) -> Iterator[None]:
    try:
        yield
    except UnusableRecording as error:
        raise AvttsError(
            f"Cannot use {system}'s version of {item.source}: {error}. Replace it."
        ) from None
    except TextError as error:
        raise AvttsError(f"{system} cannot say {item.source}. {error}") from None
