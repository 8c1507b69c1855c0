"""Rating a test set: by default, in the experiments of Mattheyses, Latacz and Verhelst (2009)."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from avtts.errors import AvttsError
from avtts.lab.study.records import Choice, Layout, Question, Study, Task, Trial
from avtts.lab.study.samples import sample_file
from avtts.tables import read_rows
from avtts_frontend import read_text

GROUPS = {
    "ORI": "The recording itself",
    "MUL": "Selected units, with their own sound",
    "SAV": "MUL's picture, with sound selected separately from the same voice",
    "SVO": "MUL's picture, with sound from another voice",
    "RES": "MUL's picture, with the recording's sound",
}
SENTENCES_PER_RATER = {"synchrony": 5, "naturalness": 4}
PRACTICE_SAMPLES = 3

QUESTIONS = (
    Question("expert", "Have you worked in speech science or speech technology?", ("yes", "no")),
    Question("native", "Is English your first language?", ("yes", "no")),
    Question("headphones", "Are you wearing headphones?", ("yes", "no")),
    Question("gender", "What is your gender?", ("female", "male", "other")),
    Question("age", "How old are you?", ("under 30", "30 to 49", "50 or over")),
)

LAYOUT = Layout(
    name="ratings.csv",
    person="rater",
    sample=("experiment", "sentence", "group"),
    answer="rating",
    extras=("trial", "plays", "response_time", "time", *(q.column for q in QUESTIONS)),
)


def _scale(*labels: str) -> tuple[Choice, ...]:
    return tuple(Choice(str(value), label) for value, label in enumerate(labels, 1))


TASKS = {
    "synchrony": Task(
        title="Synchrony",
        instructions=(
            "Rate how well the sound and the mouth keep time with each other.",
            "Judge the timing alone. Leave aside how smooth or natural the voice and the face are.",
            "Slips are easiest to see where the lips close for p or b, and where the mouth opens "
            "for a vowel.",
        ),
        question="How well do the sound and the mouth keep time?",
        choices=_scale("Far out of step", "Clearly out", "A little out", "Barely out", "Perfect"),
    ),
    "naturalness": Task(
        title="Naturalness of the mouth",
        instructions=(
            "Rate how natural the movements of the mouth are.",
            "Give 5 if they are as smooth and as right as a real speaker's, and 1 if they are far "
            "from what you would expect.",
            "Keep listening, but judge the mouth, not the voice.",
        ),
        question="How natural are the movements of the mouth?",
        choices=_scale("Far from natural", "Poor", "Fair", "Good", "Fully natural"),
    ),
    "sound": Task(
        title="Naturalness of the sound",
        instructions=(
            "Rate how natural the voice sounds. There is no picture in this part.",
            "Give 5 if it could be a person speaking, and 1 if it is far from one.",
            "Judge the speech, not what is said or whether you like the speaker.",
        ),
        question="How natural does the voice sound?",
        choices=_scale("Far from natural", "Poor", "Fair", "Good", "Fully natural"),
        sound_only=True,
    ),
}

_Files = dict[str, dict[str, Mapping[str, str]]]  # By sentence, group and column.


def listening_test(folder: Path) -> Study:
    """The study of a folder that `avtts testset` made."""
    own = _read_tasks(folder / "testset.json")
    tasks = own or SENTENCES_PER_RATER
    by_column = {_column(task): task for task in tasks}
    files = _read_manifest(folder, list(by_column), str if own else str.upper)
    verbs = " and ".join("listen to" if c == "sound" else "watch" for c in by_column)
    parts = f" There are {len(tasks)} parts, with time for a break." if len(tasks) > 1 else ""
    return Study(
        folder=folder,
        welcome=f"You will {verbs} short samples of speech, and rate each from 1 to 5.{parts}",
        tasks=TASKS,
        questions=QUESTIONS,
        samples=tuple(
            _trial(task, files, sentence, group)
            for task in by_column.values()
            for sentence in files
            for group in files[sentence]
        ),
        plan=partial(_plan, files, tasks),
        layout=LAYOUT,
    )


def share_of(sentences: Sequence[str], count: int, rater: int, seed: str) -> list[str]:
    """A rater's `count` sentences. After any number of raters, uses differ by one at most.

    The sentences are dealt from a ring, which is shuffled anew whenever a deal comes out even.
    """
    count = min(count, len(sentences))
    deal, first = divmod(rater * count, math.lcm(count, len(sentences)))
    ring = Random(f"{seed} {deal}").sample(sentences, len(sentences))
    return [ring[(first + i) % len(ring)] for i in range(count)]


def _plan(files: _Files, tasks: Mapping[str, int], seed: int, rater: int) -> list[Trial]:
    random = Random(f"{seed} {rater}")
    sentences = sorted(files)
    shares = {t: share_of(sentences, n, rater, f"{seed} {t}") for t, n in tasks.items()}
    plan = []
    for block, (task, share) in enumerate(shares.items()):
        groups = sorted(g for g in files[share[0]] if (task, g) != ("synchrony", "RES"))
        # Practice shows the range of the scale, on the sentences that this rater meets least.
        spare = random.sample(sentences, len(sentences))
        spare.sort(key=lambda s: (s in share, any(s in other for other in shares.values())))
        anchors = sorted(groups, key=lambda g: g not in ("ORI", "MUL", "SVO"))[:PRACTICE_SAMPLES]
        practice = [replace(_trial(task, files, spare[0], g), practice=True) for g in anchors]
        rated = [_trial(task, files, sentence, group) for sentence in share for group in groups]
        trials = random.sample(practice, len(practice)) + random.sample(rated, len(rated))
        plan += [replace(trial, block=block) for trial in trials]
    return plan


def _trial(task: str, files: _Files, sentence: str, group: str) -> Trial:
    cells = {"experiment": task, "sentence": sentence, "group": group}
    return Trial(task, 0, files[sentence][group][_column(task)], cells)


def _column(task: str) -> str:
    return "sound" if TASKS[task].sound_only else "path"


def _read_tasks(path: Path) -> dict[str, int] | None:
    """The set's own tasks, if it names any, each with the number of sentences for a rater."""
    try:
        tasks = json.loads(read_text(path)).get("tasks") if path.is_file() else None
        if tasks is None or (
            tasks and all(t in TASKS and isinstance(n, int) and n > 0 for t, n in tasks.items())
        ):
            return tasks
    except (ValueError, AttributeError):
        pass
    raise AvttsError(
        f'Cannot use {path}. It must be JSON, with any tasks written as "tasks": {{"sound": 5}}, '
        f"from {', '.join(TASKS)}."
    )


def _read_manifest(folder: Path, columns: Sequence[str], spell: Callable[[str], str]) -> _Files:
    manifest = folder / "manifest.csv"
    files: _Files = {}
    for row in read_rows(manifest, ["name", "group", *columns]):
        name, group = row["name"], spell(row["group"])
        if not name or not group:
            raise row.error("the name or the group is empty. Fill it in, or remove the row.")
        if group in files.setdefault(name, {}):
            raise row.error(f"{name} is in {group} a second time. Remove one of the rows.")
        files[name][group] = {column: sample_file(folder, row, column) for column in columns}
    groups = {group for samples in files.values() for group in samples}
    if len(groups) < 2:
        raise AvttsError(f"{manifest} needs two groups or more. Make it with avtts testset.")
    for name, samples in files.items():
        if lacking := sorted(groups - samples.keys()):
            raise AvttsError(
                f"{manifest} has no {' or '.join(lacking)} sample of {name}. Ratings are paired "
                "by sentence, so add what is missing, or remove that sentence's rows."
            )
    return files
