"""Measuring all the utterances of a voice, side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.indexing.demiphones import Demiphones, measure_sound, with_mouths
from avtts.indexing.speaker_lexicon import Choice, choices_in
from avtts.indexing.tables import stacked_each
from avtts.jobs import THIS_PROCESS, Workers, one_thread
from avtts.selection.context import sentence_digest
from avtts.store.media import Media
from avtts_frontend.records import Phrase

if TYPE_CHECKING:  # Only voices with pictures need OpenCV.
    from avtts.analysis.mouth import MouthModel, Mouths

_JOB_UTTERANCES = 15


@dataclass(frozen=True)
class Measurements:
    """All that an index is made from."""

    demiphones: Demiphones
    first_phones: NDArray[np.int64]
    sentences: NDArray[np.uint64]
    sentence_places: NDArray[np.int32]
    choices: Sequence[Choice]


class _Utterance(NamedTuple):
    demiphones: Demiphones
    sentences: dict[tuple[int, int, int], int]
    """The digest of each, by its place."""
    choices: list[Choice]


@one_thread()
def measure_voice(media: Media, workers: Workers = THIS_PROCESS) -> Measurements:
    model = _mouth_model(media, workers) if media.pictures else None
    jobs = workers.in_order(partial(_measure, media.folder, model), _jobs(range(len(media))))
    counts, sentences, choices = [0], {}, []

    def demiphones() -> Iterator[Demiphones]:
        for utterance in chain.from_iterable(jobs):
            counts.append(len(utterance.demiphones.features))
            sentences.update(utterance.sentences)
            choices.extend(utterance.choices)
            yield utterance.demiphones

    tables = Demiphones(*stacked_each(demiphones()))
    recorded = np.array([*sentences.values()], np.uint64), np.array([*sentences], np.int32)
    return Measurements(tables, np.cumsum(counts), *recorded, choices)


def _jobs(numbers: Sequence[int]) -> Iterator[Sequence[int]]:
    return (numbers[at : at + _JOB_UTTERANCES] for at in range(0, len(numbers), _JOB_UTTERANCES))


def _measure(folder: Path, model: "MouthModel | None", numbers: Sequence[int]) -> list[_Utterance]:
    with Media(folder) as media:
        utterances = [_measure_sound(media, number) for number in numbers]
        if model is None:
            return utterances
        mouths = map(model.features, _measure_mouths(folder, numbers))
        return [
            each._replace(demiphones=with_mouths(each.demiphones, media, number, mouth))
            for each, number, mouth in zip(utterances, numbers, mouths, strict=True)
        ]


def _measure_sound(media: Media, number: int) -> _Utterance:
    text, alignment = media.utterance(number)
    sentences = {
        (number, first, stop): sentence_digest(alignment.phrases[first:stop])
        for first, stop in _sentence_ranges(alignment.phrases)
    }
    choices = list(choices_in(number, text, alignment))
    return _Utterance(measure_sound(media, number, alignment), sentences, choices)


def _sentence_ranges(phrases: Sequence[Phrase]) -> Iterator[tuple[int, int]]:
    """The sentences that have a pause on each side, as half-open ranges of phrases."""
    ends = [n for n, p in enumerate(phrases[:-1], 1) if p.kind != "continuation" and p.pause != 0]
    return pairwise([0, *ends, len(phrases)])


def _mouth_model(media: Media, workers: Workers) -> "MouthModel":
    from avtts.analysis.mouth import MouthModel, teachers

    jobs = workers.in_order(partial(_measure_mouths, media.folder), _jobs(teachers(len(media))))
    return MouthModel(chain.from_iterable(jobs))


def _measure_mouths(folder: Path, numbers: Sequence[int]) -> list["Mouths"]:
    from avtts.analysis.mouth import measure_mouths

    with Media(folder) as media:
        assert media.pictures is not None
        return [measure_mouths(media.pictures, number) for number in numbers]
