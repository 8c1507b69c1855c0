"""Making a voice's index from its media."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from avtts.indexing.breaths import find_breaths
from avtts.indexing.learning import Delivery, train_target_model
from avtts.indexing.measurements import Measurements, measure_voice
from avtts.indexing.pruning import find_penalties
from avtts.indexing.room import noise_spectrum, room_tone
from avtts.indexing.speaker_lexicon import find_speaker_lexicon
from avtts.indexing.tables import means_and_spreads, row_blocks, stacked
from avtts.jobs import THIS_PROCESS, Workers, one_thread
from avtts.selection.context import COLUMN, context_keys
from avtts.selection.network import predict
from avtts.store.index import (
    ACOUSTIC_TARGETS,
    DURATION_SPREAD,
    ENVELOPE,
    JOIN_FEATURES,
    PENALTIES,
    SPECTRAL,
    STEPS,
    Index,
    save_index,
)
from avtts.store.media import Media

_USUAL_PAUSE = 0.25
_PAUSE_RANGE = (0.18, 0.4)
_CLEAR_RESIDUAL = 1.2
"""How much longer than expected a clear phone is, in spreads. Only its envelope is taken."""
_CLEAR_SURPRISAL = -0.4
"""The root of its `unclear` penalty: a little beyond the clearest that was recorded."""


def write_index(media: Media, folder: Path, workers: Workers = THIS_PROCESS) -> None:
    save_index(make_index(media, measure_voice(media, workers)), folder)


@one_thread()
def make_index(media: Media, measured: Measurements, held_out: Collection[int] = ()) -> Index:
    """An index that neither offers nor learns from the utterances numbered in `held_out`."""
    demiphones, first_phones = measured.demiphones, measured.first_phones
    features = demiphones.features
    kept = ~np.isin(np.arange(len(first_phones) - 1), list(held_out))
    kept_phones = kept.repeat(np.diff(first_phones))
    rows = np.flatnonzero(kept_phones)
    speech = kept_phones & (features[:, COLUMN["phone"]] > 0)
    spoken = np.flatnonzero(speech.repeat(2))

    target_scale = _Scale.of(demiphones.acoustic_targets, ACOUSTIC_TARGETS, spoken)
    target_scale.spreads[ACOUSTIC_TARGETS["duration"]] = DURATION_SPREAD
    acoustic_targets = stacked(target_scale.quantised(demiphones.acoustic_targets))
    envelope_scale = _Scale.of(demiphones.envelopes, ENVELOPE, spoken)
    envelopes = stacked(envelope_scale.quantised(demiphones.envelopes))

    model = train_target_model(features, acoustic_targets, rows)
    expected = stacked(_quantised(predict(model, block)) for block in row_blocks(features))
    penalties = find_penalties(demiphones, rows)
    clearly = _clearly(acoustic_targets, expected, penalties)
    envelope_model = train_target_model(features, envelopes, rows, clearly)

    usable = kept_phones.repeat(2)
    usable[2 * first_phones[:-1]] = False  # The first and the last touch no speech.
    usable[2 * first_phones[1:] - 1] = False
    keys = context_keys(features)
    order = np.flatnonzero(usable)
    order = order[np.argsort(keys[order], kind="stable")]
    bounds = np.append(demiphones.starts, media.starts[-1]).astype(np.int64)
    pauses = np.flatnonzero(kept_phones & ~speech)
    before_speech = pauses[~np.isin(pauses + 1, first_phones)]
    noise = noise_spectrum(media, bounds[2 * pauses], bounds[2 * pauses + 2])
    return Index(
        features=features,
        first_phones=first_phones,
        bounds=bounds,
        pitch_marks=_nearest_marks(media.pitch_marks, bounds),
        acoustic_targets=acoustic_targets,
        contexts=stacked(row_blocks(expected[:, SPECTRAL])),
        envelopes=envelopes,
        envelope_steps=envelope_scale.steps,
        join_features=_join_features(demiphones.join_features, spoken),
        penalties=penalties,
        order=order.astype(np.int32),
        keys=keys[order],
        sentences=measured.sentences,
        sentence_places=measured.sentence_places,
        room=room_tone(noise, media.sample_rate),
        model=tuple(model),
        envelope_model=tuple(envelope_model),
        speaker_lexicon=find_speaker_lexicon(c for c in measured.choices if kept[c.utterance]),
        pause=_usual_pause(bounds / media.sample_rate, pauses, first_phones),
        pitch_step=float(target_scale.steps[ACOUSTIC_TARGETS["pitch"].start]),
        breaths=find_breaths(media, bounds[2 * before_speech], bounds[2 * before_speech + 2]),
    )


def _clearly(
    acoustic_targets: NDArray, expected: NDArray, penalties: NDArray
) -> tuple[Delivery, Delivery]:
    """A clear phone is said without haste, and could not be taken for another."""
    duration = ACOUSTIC_TARGETS["duration"].start
    duration_residual = (
        acoustic_targets[::2, duration].astype(np.float32) - expected[::2, duration]
    ) / STEPS
    surprisal = np.sqrt(penalties[::2, PENALTIES.index("unclear")] / np.float32(STEPS))
    return Delivery(duration_residual, _CLEAR_RESIDUAL), Delivery(surprisal, _CLEAR_SURPRISAL)


def _join_features(measures: NDArray, rows: NDArray[np.int64]) -> NDArray[np.int8]:
    """With a row of zeros for the last boundary. Voicing stays 0 or 1."""
    scale = _Scale.of(measures, JOIN_FEATURES, rows)
    scale.means[JOIN_FEATURES["voiced"]], scale.spreads[JOIN_FEATURES["voiced"]] = 0, STEPS
    return stacked(chain(scale.quantised(measures), [np.zeros_like(measures[:1], np.int8)]))


class _Scale(NamedTuple):
    """How the columns of a table are quantised."""

    means: NDArray[np.float32]
    spreads: NDArray[np.float32]

    @classmethod
    def of(cls, table: NDArray, groups: dict[str, slice], rows: NDArray[np.int64]) -> Self:
        """That which gives each group of columns a mean variance of 1 among `rows`.

        Within a group, the columns are brought halfway to equal spreads: fine detail counts, but
        not as much as the broad shape.
        """
        means, spreads = np.empty((2, table.shape[-1]), np.float32)
        for columns in groups.values():
            if (group := table[..., columns]).size:
                means[columns], own = means_and_spreads(group, rows)
                own += 1e-6
                spreads[columns] = np.sqrt(own * own.mean())
        return cls(means, spreads)

    @property
    def steps(self) -> NDArray[np.float32]:
        return self.spreads / np.float32(STEPS)

    def quantised(self, table: NDArray) -> Iterator[NDArray[np.int8]]:
        return (_quantised((block - self.means) / self.spreads) for block in row_blocks(table))


def _quantised(spreads: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.clip(np.rint(spreads * STEPS), -127, 127).astype(np.int8)


def _nearest_marks(marks: NDArray[np.integer], places: NDArray[np.int64]) -> NDArray[np.int32]:
    after = np.clip(np.searchsorted(marks, places.astype(marks.dtype)), 1, len(marks) - 1)
    return (after - (marks[after] - places > places - marks[after - 1])).astype(np.int32)


def _usual_pause(seconds: NDArray, pauses: NDArray[np.int64], first_phones: NDArray) -> float:
    inner = pauses[~np.isin(pauses, first_phones) & ~np.isin(pauses + 1, first_phones)]
    lengths = np.append(seconds[2 * inner + 2] - seconds[2 * inner], [_USUAL_PAUSE] * 5)
    return round(float(np.clip(np.median(lengths), *_PAUSE_RANGE)), 3)
