"""The two rating experiments of Mattheyses, Latacz and Verhelst (2009), on a test set."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from avtts.errors import AvttsError
from avtts.lab.study.records import Choice, Layout, Question, Study, Task, Trial
from avtts.lab.study.samples import sample_file
from avtts.tables import read_rows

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
}

_Files = dict[str, dict[str, str]]  # By sentence, then by group.


def listening_test(folder: Path) -> Study:
    """The study of a folder that `avtts testset` made."""
    files = _read_manifest(folder)
    return Study(
        folder=folder,
        welcome="You will watch short videos of someone speaking, and rate each from 1 to 5. "
        "There are two parts, with a break between them.",
        tasks=TASKS,
        questions=QUESTIONS,
        samples=tuple(_trial("naturalness", files, s, g) for s in files for g in files[s]),
        plan=partial(_plan, files),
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


def _plan(files: _Files, seed: int, rater: int) -> list[Trial]:
    random = Random(f"{seed} {rater}")
    sentences = sorted(files)
    shares = {
        t: share_of(sentences, n, rater, f"{seed} {t}") for t, n in SENTENCES_PER_RATER.items()
    }
    plan = []
    for task, share in shares.items():
        groups = sorted(g for g in files[share[0]] if (task, g) != ("synchrony", "RES"))
        # Practice shows the range of the scale, on the sentences that this rater meets least.
        spare = random.sample(sentences, len(sentences))
        spare.sort(key=lambda s: (s in share, any(s in other for other in shares.values())))
        anchors = sorted(groups, key=lambda g: g not in ("ORI", "MUL", "SVO"))[:PRACTICE_SAMPLES]
        practice = [replace(_trial(task, files, spare[0], g), practice=True) for g in anchors]
        rated = [_trial(task, files, sentence, group) for sentence in share for group in groups]
        plan += random.sample(practice, len(practice)) + random.sample(rated, len(rated))
    return plan


def _trial(task: str, files: _Files, sentence: str, group: str) -> Trial:
    cells = {"experiment": task, "sentence": sentence, "group": group}
    return Trial(task, list(TASKS).index(task), files[sentence][group], cells)


def _read_manifest(folder: Path) -> _Files:
    manifest = folder / "manifest.csv"
    files: _Files = {}
    for row in read_rows(manifest, ["name", "group", "path"]):
        name, group = row["name"], row["group"].upper()
        if not name or not group:
            raise row.error("the name or the group is empty. Fill it in, or remove the row.")
        if group in files.setdefault(name, {}):
            raise row.error(f"{name} is in {group} a second time. Remove one of the rows.")
        files[name][group] = sample_file(folder, row, "path")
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
