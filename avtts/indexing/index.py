"""Making a voice's index from its media."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from avtts.indexing.breaths import find_breaths
from avtts.indexing.demiphones import Measurements, measure_voice
from avtts.indexing.learning import Delivery, train_target_model
from avtts.indexing.pruning import find_penalties
from avtts.indexing.room import is_noiseless, noise_spectrum, room_tone
from avtts.indexing.speaker_lexicon import find_speaker_lexicon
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


def write_index(media: Media, folder: Path) -> None:
    with threadpool_limits(1):  # The sums, and so the index, must not depend on the cores.
        save_index(make_index(media, measure_voice(media)), folder)


def make_index(media: Media, measured: Measurements, held_out: Collection[int] = ()) -> Index:
    """An index that neither offers nor learns from the utterances numbered in `held_out`."""
    demiphones, first_phones = measured.demiphones, measured.first_phones
    features = demiphones.features
    kept = ~np.isin(np.arange(len(first_phones) - 1), list(held_out))
    kept_phones = kept.repeat(np.diff(first_phones))
    rows = np.flatnonzero(kept_phones)
    speech = kept_phones & (features[:, COLUMN["phone"]] > 0)

    acoustic_targets, target_steps = _standardised(
        demiphones.acoustic_targets, ACOUSTIC_TARGETS, speech.repeat(2)
    )
    durations = demiphones.acoustic_targets[:, ACOUSTIC_TARGETS["duration"]].astype(np.float32)
    durations -= durations[speech.repeat(2)].mean()
    acoustic_targets[:, ACOUSTIC_TARGETS["duration"]] = _quantised(durations / DURATION_SPREAD)
    join_features, _ = _standardised(demiphones.join_features, JOIN_FEATURES, speech.repeat(2))
    join_features[:, JOIN_FEATURES["voiced"]] = demiphones.join_features[:, JOIN_FEATURES["voiced"]]
    envelopes, envelope_steps = _standardised(demiphones.envelopes, ENVELOPE, speech.repeat(2))
    with threadpool_limits(1):  # Threads only slow these small products.
        model = train_target_model(features, acoustic_targets, rows)
        batches = np.array_split(features, len(features) // 1024 + 1)
        expected = np.concatenate([_quantised(predict(model, batch)) for batch in batches])
        penalties = find_penalties(measured, rows)
        envelope_model = train_target_model(
            features, envelopes, rows, _clearly(acoustic_targets, expected, penalties)
        )

    usable = kept_phones.repeat(2)
    usable[2 * first_phones[:-1]] = usable[2 * first_phones[1:] - 1] = (
        False  # They touch no speech.
    )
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
        contexts=np.ascontiguousarray(expected[:, SPECTRAL]),
        envelopes=envelopes,
        envelope_steps=envelope_steps,
        join_features=np.pad(join_features, ((0, 1), (0, 0))),
        penalties=penalties,
        order=order.astype(np.int32),
        keys=keys[order],
        sentences=measured.sentences,
        sentence_places=measured.sentence_places,
        room=room_tone(noise, media.sample_rate),
        noiseless=is_noiseless(noise),
        model=tuple(model),
        envelope_model=tuple(envelope_model),
        speaker_lexicon=find_speaker_lexicon(media, np.flatnonzero(kept).tolist()),
        pause=_usual_pause(bounds / media.sample_rate, pauses, first_phones),
        pitch_step=float(target_steps[ACOUSTIC_TARGETS["pitch"].start]),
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


def _standardised(
    values: NDArray, groups: dict[str, slice], rows: NDArray
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Quantise each group of columns to a mean variance of 1 among `rows`, and give their steps.

    Within a group, the columns are brought halfway to equal spreads: fine detail counts, but not
    as much as the broad shape.
    """
    result, units = np.zeros(values.shape, np.int8), np.ones(values.shape[-1], np.float32)
    for columns in groups.values():
        group = values[..., columns].astype(np.float32)
        if group.size:
            sample = group[rows].reshape(-1, group.shape[-1])
            group -= sample.mean(axis=0)
            spreads = sample.std(axis=0) + 1e-6
            units[columns] = np.sqrt(spreads * spreads.mean())
            result[..., columns] = _quantised(group / units[columns])
    return result, units / np.float32(STEPS)


def _quantised(spreads: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.clip(np.rint(spreads * STEPS), -127, 127).astype(np.int8)


def _nearest_marks(marks: NDArray[np.integer], places: NDArray[np.int64]) -> NDArray[np.int32]:
    after = np.clip(np.searchsorted(marks, places.astype(marks.dtype)), 1, len(marks) - 1)
    return (after - (marks[after] - places > places - marks[after - 1])).astype(np.int32)


def _usual_pause(seconds: NDArray, pauses: NDArray[np.int64], first_phones: NDArray) -> float:
    inner = pauses[~np.isin(pauses, first_phones) & ~np.isin(pauses + 1, first_phones)]
    lengths = np.append(seconds[2 * inner + 2] - seconds[2 * inner], [_USUAL_PAUSE] * 5)
    return round(float(np.clip(np.median(lengths), *_PAUSE_RANGE)), 3)
