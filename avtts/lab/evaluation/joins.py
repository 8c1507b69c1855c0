"""How much the sound changes across joins, and across like places in natural speech.

A *place* is the pair of phones on its two sides, and whether it lies inside a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.pitch import pitch_marks
from avtts.analysis.spectrum import FRAME_SECONDS, spectra
from avtts.lab.evaluation.summaries import percentile_95
from avtts.phonetics import MANNER
from avtts.render.passage import Passage
from avtts.selection.context import COLUMN
from avtts.speak.speech import Speech
from avtts.speak.voice import Voice
from avtts.store.media import Media

CHANGES = ("spectrum", "pitch", "energy")
"""In MFCC distance, semitones and decibels."""
_EXAMPLES = 48
"""The most natural examples that are measured for each place."""
_NEAR_MARKS = np.arange(-16, 17)
"""Enough to span a frame on each side at the highest pitch."""
_FEWEST = 8
"""With fewer examples of two phones meeting, all meetings of their two manners stand in."""


class Joins(NamedTuple):
    samples: NDArray[np.int64]
    """(joins,) where each is in the sound."""
    places: NDArray[np.int64]
    """(joins, 2) the numbers of the phones before and after. The pause is 0."""
    inside: NDArray[np.bool_]
    """(joins,) whether it parts the two halves of one phone."""


@dataclass(frozen=True)
class Change:
    """One kind of change. Pitch is NaN where either side is voiceless."""

    at_joins: NDArray[np.float64]
    at_like_places: NDArray[np.float64]
    weights: NDArray[np.float64]
    """Of `at_like_places`: the examples of a place together weigh as much as its joins."""

    @property
    def synthetic(self) -> float:
        return percentile_95(self.at_joins)

    @property
    def natural(self) -> float:
        return percentile_95(self.at_like_places, self.weights)

    @property
    def ratio(self) -> float:
        return self.synthetic / (self.natural or math.nan)


def find_joins(passage: Passage) -> Joins:
    """The joins of a sentence, but for those inside a pause."""
    timeline = passage.timeline
    after = passage.selection.first_steps[1:-1] + 1  # The first step is a pause's second half.
    places = timeline.phone_numbers[np.column_stack([after - 1, after]) // 2].astype(np.int64)
    samples = np.rint(timeline.map.output[timeline.map.first_knots[1:-1]]).astype(np.int64)
    heard = places.any(axis=1)
    return Joins(samples[heard], places[heard], (after % 2 == 1)[heard])


def measure_joins(speeches: Sequence[Speech], voice: Voice) -> dict[str, Change]:
    """Each of `CHANGES`, in the rendered sound and in the recordings of `voice`."""
    passages = [passage for speech in speeches for passage in speech.passages]
    found = [find_joins(passage) for passage in passages]
    synthetic = np.vstack(
        [
            sound_changes(passage.sound[:], voice.media.sample_rate, joins.samples)
            for passage, joins in zip(passages, found, strict=True)
        ]
    )
    kinds = np.vstack([np.column_stack([joins.places, joins.inside]) for joins in found])
    natural, weights = [np.zeros((0, len(CHANGES)))], [np.zeros((0, len(CHANGES)))]
    phones = voice.index.features[:, COLUMN["phone"]]
    for kind in np.unique(kinds, axis=0):
        like = _like_places(phones, *kind)
        like = like[np.linspace(0, len(like) - 1, min(len(like), _EXAMPLES), dtype=int)]
        changes = _natural_changes(voice.media, voice.index.bounds[like])
        joins = np.isfinite(synthetic[(kinds == kind).all(axis=1)]).sum(axis=0)
        known = np.isfinite(changes)
        natural.append(changes)
        weights.append(known * joins / np.maximum(known.sum(axis=0), 1))
    columns = zip(synthetic.T, np.vstack(natural).T, np.vstack(weights).T, strict=True)
    return {name: Change(*column) for name, column in zip(CHANGES, columns, strict=True)}


def sound_changes(
    samples: NDArray[np.float32], rate: int, places: NDArray[np.int64]
) -> NDArray[np.float64]:
    """(places, 3) each of `CHANGES` across the given samples of a sound."""
    return _changes(samples, rate, places, _pitch_steps(*pitch_marks(samples, rate), rate, places))


def _changes(samples: NDArray, rate: int, places: NDArray, pitch: NDArray) -> NDArray[np.float64]:
    """Compare the frame that ends at each place with the one that starts there."""
    half = round(FRAME_SECONDS * rate / 2)
    (energy, mfcc), (next_energy, next_mfcc) = (
        spectra(samples, rate, np.clip(places + step, 0, len(samples))) for step in (-half, half)
    )
    spectrum = np.linalg.norm(next_mfcc - mfcc, axis=1)
    return np.column_stack([spectrum, pitch, np.abs(next_energy - energy)])


def _pitch_steps(marks: NDArray, voiced: NDArray, rate: int, places: NDArray) -> NDArray:
    """Semitones between the mean F0 of the same two frames.

    Half of each need be voiced, not all: a bad join can itself break the voicing for a moment.
    """
    frame = FRAME_SECONDS * rate
    numbers = marks.searchsorted(places.astype(marks.dtype))[:, None] + _NEAR_MARKS
    near = marks.take(numbers, mode="clip") - places[:, None]
    overlaps = np.diff([near.clip(-frame, 0), near.clip(0, frame)])
    overlaps *= voiced.take(numbers[:, :-1], mode="clip")
    lengths, cycles = overlaps.sum(axis=2), (overlaps / np.maximum(np.diff(near), 1)).sum(axis=2)
    before, after = cycles / np.where(lengths >= frame / 2, lengths, np.nan)
    return 12 * np.abs(np.log2(after / before))


def _natural_changes(media: Media, places: NDArray[np.int64]) -> NDArray[np.float64]:
    """The voice's pitch marks come from the tracker that is run on synthetic sound."""
    rate = media.sample_rate
    reach = round(FRAME_SECONDS * rate) + 1
    pieces = np.concatenate([media.sound(at - reach, at + reach) for at in places.tolist()])
    middles = reach * (2 * np.arange(len(places)) + 1)
    return _changes(
        pieces, rate, middles, _pitch_steps(media.pitch_marks, media.voiced, rate, places)
    )


def _like_places(phones: NDArray[np.uint8], before: int, after: int, inside: int) -> NDArray:
    """The boundaries of the index that are like a place."""
    if inside:
        return 2 * np.flatnonzero(phones == before) + 1
    left, right = phones[:-1], phones[1:]
    like = (left == before) & (right == after)
    if like.sum() < _FEWEST:
        like = (MANNER[before] == MANNER)[left] & (MANNER[after] == MANNER)[right]
    return 2 * np.flatnonzero(like if like.any() else (left > 0) & (right > 0)) + 2
