"""The words of a test set's samples, as they are in the videos that a rater would be shown."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from avtts.building.cache import Cache, cache_key
from avtts.building.level import levelled
from avtts.errors import AvttsError, UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.lab.recognition.corpus import name_prints
from avtts.lab.recognition.model import Model
from avtts.lab.recognition.mouths import MOUTH_VERSION, watch
from avtts.lab.recognition.noise import SURROUNDINGS
from avtts.lab.recognition.records import RATE, Clip, Mouth, Said, Token
from avtts.lab.study.samples import sample_file
from avtts.lab.testset.make import MANIFEST, SETTINGS
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound
from avtts.progress import Progress
from avtts.store.records import LeftOut
from avtts.tables import Row, read_rows

MET = "the recogniser was trained or tuned on it"


@dataclass(frozen=True)
class _Sample:
    name: str
    group: str
    path: Path
    words: tuple[Said, ...]
    recordings: frozenset[str]
    """From which its pictures were joined."""


def is_test_set(folder: Path) -> bool:
    return (folder / SETTINGS).is_file()


def read_groups(
    folder: Path, model: Model, cache: Cache, workers: Workers, progress: Progress
) -> tuple[dict[str, list[Token]], list[LeftOut]]:
    """Each group's tokens, the same words in the same order, and the sentences left out."""
    samples = [_sample(folder, r) for r in read_rows(folder / MANIFEST, ["name", "group", "path"])]
    if shared := model.recordings & {name for sample in samples for name in sample.recordings}:
        raise AvttsError(
            f"The voice of {folder} speaks from {len(shared)} of the recordings on which the "
            f"recogniser was trained or tuned, such as {min(shared)}, which would flatter it. "
            "Build the voice from one part of the corpus, and train the recogniser on the rest."
        )
    groups: dict[str, list[Token]] = {sample.group: [] for sample in samples}
    sentences: dict[str, list[_Sample]] = {}
    for sample in samples:
        if any(said.word in model.vocabulary for said in sample.words):
            sentences.setdefault(sample.name, []).append(sample)
    left_out, jobs = [], []
    for name, some in sentences.items():
        if sorted(sample.group for sample in some) != sorted(groups):
            left_out.append(LeftOut(name, "it is not in each group exactly once"))
        elif name_prints(name, some[0].words) & model.fingerprints:
            left_out.append(LeftOut(name, MET))
        else:
            jobs.append(some)
    results = {}
    for some, result in workers.run(partial(_tokens, model.vocabulary, cache), jobs):
        results[some[0].name] = result
        progress("Tracking the mouth", len(results), len(jobs))
    for name, tokens in sorted(results.items()):
        if isinstance(tokens, Crashed | LeftOut):
            left_out.append(LeftOut(name, tokens.reason))
        else:
            for group in groups:
                groups[group] += tokens[group]
    return groups, left_out


def _sample(folder: Path, row: Row) -> _Sample:
    path = folder / sample_file(folder, row, "path")
    try:
        marks = json.loads(path.with_suffix(".json").read_bytes())
        words = tuple(Said(w["word"], float(w["start"]), float(w["end"])) for w in marks["words"])
        recordings = frozenset(unit["recording"] for unit in marks["units"])
    except (OSError, ValueError, KeyError, TypeError):
        raise AvttsError(
            f"The marks {path.with_suffix('.json')} are missing or damaged. Make the set again."
        ) from None
    return _Sample(row["name"], row["group"], path, words, recordings)


def _tokens(
    vocabulary: Sequence[str], cache: Cache, samples: Sequence[_Sample]
) -> dict[str, list[Token]] | LeftOut:
    """A sentence's tokens in each group, or why it cannot be used in all of them."""
    tokens = {}
    for sample in samples:
        # The synthetic groups show one film, so they watch the same part of it.
        alike = [other for other in samples if other.recordings == sample.recordings]
        words = [said for other in alike for said in other.words if said.word in vocabulary]
        start = max(min(said.start for said in words) - SURROUNDINGS, 0)
        end = max(said.end for said in words) + SURROUNDINGS
        try:
            sound = levelled(read_sound(sample.path, RATE), RATE)
            mouth = _mouth(sample.path, start, min(end, len(sound) / RATE), cache)
        except UnusableRecording as error:
            return LeftOut(sample.name, f"in {sample.group}, {error}")
        tokens[sample.group] = [*Clip(sample.name, sample.words, mouth, sound).tokens(vocabulary)]
        if not all(token.is_seen for token in tokens[sample.group]):
            return LeftOut(
                sample.name, f"in {sample.group}, the face is not seen all through its words"
            )
    if len({tuple(token.word for token in some) for some in tokens.values()}) > 1:
        return LeftOut(samples[0].name, "its words differ from group to group")
    return tokens


def _mouth(path: Path, start: float, end: float, cache: Cache) -> Mouth:
    """Frames that are the same as another sample's are tracked only once."""
    digest = hashlib.sha256()
    for frame in read_frames(path, start, end):
        digest.update(f"{frame.time:.3f}".encode())
        digest.update(np.ascontiguousarray(frame.planes[0]).data)
    key = cache_key("mouth", "sample", MOUTH_VERSION, digest.hexdigest())
    if key not in cache:
        cache.save(key, watch(path, start, end, 0.0)._asdict())
    return Mouth(**cache.load(key))
