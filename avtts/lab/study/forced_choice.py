"""A set of McGurk or ventriloquism stimuli as forced-choice trials."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from avtts.errors import AvttsError
from avtts.lab.study.records import MAX_TRIALS, Choice, Layout, Study, Task, Trial
from avtts.lab.study.samples import sample_file
from avtts.tables import Row, read_rows
from avtts_frontend import read_text

MAX_BLOCK = 60
"""The most trials between two breaks."""
PRACTICE_TRIALS = 4

_COLUMNS = {
    "mcgurk": ("auditory", "visual", "auditory_noise", "visual_noise", "asynchrony"),
    "ventriloquism": ("condition", "auditory", "visual", "report"),
}
_EXTRAS = "response_time trial block file time interrupted planned approximation"
_NUMERIC = {"mcgurk": ("asynchrony",), "ventriloquism": ("auditory", "visual")}
_Length = Annotated[FiniteFloat, Field(gt=0)]


class _Set(BaseModel):
    format: Literal[1]
    approximation: str | None = None


class _McGurk(_Set):
    kind: Literal["mcgurk"]
    choices: list[Annotated[str, Field(min_length=1)]] = Field(min_length=2)

    def tasks(self) -> dict[str, Task]:
        task = Task(
            title="Syllables",
            instructions=(
                "In each trial someone says one syllable. The sound or the picture may be noisy, "
                "and sometimes there is only one of them.",
                "Always watch the mouth. Report what you heard or, if there was no voice, what "
                "you saw.",
            ),
            question="Which syllable was it?",
            choices=tuple(Choice(syllable, syllable) for syllable in self.choices),
            timed=True,
        )
        return {"syllable": task}


class _Ventriloquism(_Set):
    kind: Literal["ventriloquism"]
    choices: list[Annotated[float, Field(gt=-90, lt=90)]] = Field(min_length=2)
    screen_width_cm: _Length
    distance_cm: _Length

    def tasks(self) -> dict[str, Task]:
        setting = (
            f"Sit with your eyes {self.distance_cm:g} cm from the middle of a screen that is "
            f"{self.screen_width_cm:g} cm wide. Wear headphones, the right way round.",
            "In each trial you will see a face and hear a voice, from the same place or from "
            "different places. Keep your eyes on the cross, and answer when the question appears.",
        )
        choices = tuple(map(self._choice, sorted(self.choices)))
        asked = {
            "auditory": ("Locate the voice", "Where did the voice come from?", "you hear"),
            "visual": ("Locate the face", "Where was the face?", "you see"),
        }
        return {
            report: Task(
                title=title,
                instructions=(*setting, f"In this part, report the place of what {sense}."),
                question=question,
                choices=choices,
                timed=True,
                full_screen=True,
            )
            for report, (title, question, sense) in asked.items()
        }

    def _choice(self, degrees: float) -> Choice:
        label = f"{abs(degrees):g}° {'left' if degrees < 0 else 'right'}" if degrees else "Middle"
        offset = self.distance_cm * math.tan(math.radians(degrees)) / self.screen_width_cm
        return Choice(f"{degrees:g}", label, 0.5 + offset)


_Settings = Annotated[_McGurk | _Ventriloquism, Field(discriminator="kind")]


def forced_choice(folder: Path) -> Study:
    """The study of a folder that `avtts stimuli` made."""
    settings = _read_settings(folder / "stimuli.json")
    tasks, columns = settings.tasks(), _COLUMNS[settings.kind]
    conditions = folder / "conditions.csv"
    rows = read_rows(conditions, ["file", *columns], ["block", "approximation"])
    if not 0 < len(rows) <= MAX_TRIALS:
        raise AvttsError(f"{conditions} has {len(rows):,} trials. Give it 1 to {MAX_TRIALS:,}.")
    blocks: dict[tuple[str, str], list[Trial]] = {}
    by_file = {}
    for row in rows:
        trial = _trial(folder, row, settings.kind)
        if trial.task not in tasks:
            raise row.error(f"report is {row['report']!r}. Write auditory or visual.")
        approximation = row["approximation"] or int(bool(settings.approximation))
        by_file[trial.file] = {"planned": len(rows), "approximation": approximation}
        blocks.setdefault((row["block"], trial.task), []).append(trial)
    return Study(
        folder=folder,
        welcome=f"You will watch {len(rows)} very short videos, and answer one question about "
        "each with a key press.",
        tasks=tasks,
        questions=(),
        samples=tuple(trial for block in blocks.values() for trial in block),
        plan=partial(_plan, list(blocks.values())),
        layout=Layout(
            name="trials.csv",
            person="participant",
            sample=columns,
            answer="response",
            extras=tuple(_EXTRAS.split()),
            by_file=by_file,
        ),
    )


def _read_settings(path: Path) -> _McGurk | _Ventriloquism:
    try:
        return TypeAdapter(_Settings).validate_json(read_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{part}: " for part in fault["loc"][1:2])
        raise AvttsError(
            f"Cannot use {path}. {place}{fault['msg']}. "
            "Correct it, or make the set again with this version of avtts stimuli."
        ) from error


def _trial(folder: Path, row: Row, kind: str) -> Trial:
    cells = {column: row[column] for column in _COLUMNS[kind]}
    cells |= {c: f"{row.number(c):g}" for c in _NUMERIC[kind] if not row.missing(c)}
    task = row["report"].lower() if "report" in cells else "syllable"
    return Trial(task, 0, sample_file(folder, row, "file"), cells)


def _plan(blocks: list[list[Trial]], seed: int, participant: int) -> list[Trial]:
    """Every trial once. Long blocks are cut evenly, and each task starts with practice.

    Blocks come in random order, but the task of the first alternates between participants.
    """
    random = Random(f"{seed} {participant}")
    runs = []
    for block in blocks:
        shuffled, parts = random.sample(block, len(block)), math.ceil(len(block) / MAX_BLOCK)
        runs += [shuffled[part::parts] for part in range(parts)]
    random.shuffle(runs)
    tasks = sorted({run[0].task for run in runs})
    first = next(i for i, run in enumerate(runs) if run[0].task == tasks[participant % len(tasks)])
    plan, practised = [], set()
    for number, run in enumerate(runs[first:] + runs[:first]):
        if run[0].task not in practised:
            practised.add(run[0].task)
            practice = random.sample(run, min(PRACTICE_TRIALS, len(run)))
            plan += [replace(trial, block=number, practice=True) for trial in practice]
        plan += [replace(trial, block=number) for trial in run]
    return plan
