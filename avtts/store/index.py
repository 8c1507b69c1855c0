"""The index of a voice: what selection needs, all of it derived from the media.

Phones are numbered through the whole voice, and phone p has the demiphones 2p and 2p + 1.
Boundary d is where demiphone d starts, and so also where demiphone d - 1 ends.
"""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.mel import CEPSTRA
from avtts.phonetics import BROAD_CLASS
from avtts.shell import shell_words
from avtts.store.arrays import load_array, save_arrays

VERSION = 4
STEPS = 16
"""Quantised features count in sixteenths of their spread."""
_USUAL_UNCLARITY = 0.5
"""The mean `unclear` penalty of a person's read speech."""
DURATION_SPREAD = 0.5
"""In log seconds. Other spreads are measured on each voice; this one is much alike in all."""
NOISE_FLOOR = 10 ** (-78 / 20)
"""The least RMS of `Index.room`, 55 dB under the speech. Digital silence sounds like a dropout."""
_ENOUGH_FOR_A_MEAN = 2048


def _columns(**widths: int) -> dict[str, slice]:
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}


ACOUSTIC_TARGETS = _columns(
    duration=1, pitch=1, energy=1, voicing=1, spectrum=12, transition=8, mouth=4
)
"""The columns of `Index.acoustic_targets`: what the learned model predicts of a demiphone.

The transition is the spectrum where the demiphone meets the neighbouring phone.
"""
SPECTRAL = slice(ACOUSTIC_TARGETS["spectrum"].start, ACOUSTIC_TARGETS["transition"].stop)
"""The acoustic targets that `Index.contexts` holds."""
ENVELOPE = _columns(energy=1, spectrum=CEPSTRA)
"""The last axis of `Index.envelopes`: what a filter can change."""
PARTS = 2
"""The equal parts of a demiphone that each have a spectral envelope."""
JOIN_FEATURES = _columns(
    voiced=1,
    pitch=1,
    energy=1,
    spectrum=12,
    contour=2,
    trend=7,
    landmarks=6,
    teeth=1,
    opening=2,
    motion=1,
    pca=8,
)
"""The columns of `Index.join_features`. A voice without pictures has none past the trend.

The contour is the pitch a little before and after the cut, bridged where there is none. The trend
is how the energy and the first MFCC change across it.
"""
PENALTIES = ("outlier", "unclear", "lips", "faceless")
"""The columns of `Index.penalties`."""


@dataclass(frozen=True)
class Index:
    features: NDArray[np.uint8]
    """(phones, features) symbolic features, as in `PhoneFeatures`."""
    first_phones: NDArray[np.int64]
    """(utterances + 1,)"""
    bounds: NDArray[np.int64]
    """(demiphones + 1,) each boundary's place on the sample axis."""
    pitch_marks: NDArray[np.int32]
    """(demiphones + 1,) the pitch mark nearest to each boundary."""
    acoustic_targets: NDArray[np.int8]
    """(demiphones, acoustic targets)"""
    contexts: NDArray[np.int8]
    """(demiphones, spectral targets) what the model expects of each, from its context alone."""
    envelopes: NDArray[np.int8]
    """(demiphones, parts, envelope)"""
    envelope_steps: NDArray[np.float32]
    """(envelope,) what one step of `envelopes` is, in decibels and MFCC."""
    join_features: NDArray[np.int8]
    """(demiphones + 1, join features) the sound and the mouth at each boundary."""
    penalties: NDArray[np.uint8]
    """(demiphones, penalties) reasons to avoid each demiphone; 0 is none."""
    order: NDArray[np.int32]
    """The demiphones that selection may use, sorted so that like contexts lie together."""
    keys: NDArray[np.int32]
    """The context key of each entry of `order`."""
    sentences: NDArray[np.uint64]
    """(sentences,) a digest of each recorded sentence."""
    sentence_places: NDArray[np.int32]
    """(sentences, 3) its utterance, and its half-open range of that utterance's phrases."""
    room: NDArray[np.float32]
    """A loop of room tone."""
    model: tuple[NDArray[np.float32], ...]
    """The weights and biases, layer by layer, of the network that predicts acoustic targets."""
    envelope_model: tuple[NDArray[np.float32], ...]
    """Likewise for the envelopes that a phone has when the speaker says it clearly."""
    speaker_lexicon: dict[str, list[str]]
    """The words that the speaker keeps saying otherwise than the front end, by `lexicon_key`."""
    pause: float
    """The speaker's usual pause within a sentence, in seconds."""
    pitch_step: float
    """What one step of an acoustic target's pitch is, in log Hz."""
    breaths: NDArray[np.float32]
    """(breaths, samples) the speaker breathing in, if the recordings have that."""

    @cached_property
    def centres(self) -> NDArray[np.float32]:
        """(phones of the language, spectral targets) the mean of each one's broad class."""
        classes = BROAD_CLASS[self.features[:_ENOUGH_FOR_A_MEAN, 0]].repeat(2)
        members = (
            self.contexts[: len(classes)][classes == n] for n in range(BROAD_CLASS.max() + 1)
        )
        means = [each.sum(axis=0) / max(len(each), 1) for each in members]
        return np.array(means, np.float32)[BROAD_CLASS]

    @cached_property
    def need_of_clarity(self) -> float:
        """From a half to 1, by how easily this speaker's phones are taken for others."""
        unclarity = float(self.penalties[:, PENALTIES.index("unclear")].mean()) / STEPS
        return min(max(unclarity / _USUAL_UNCLARITY, 0.5), 1)


_MODELS, _FACTS = (
    ("model", "envelope_model"),
    ("speaker_lexicon", "pause", "pitch_step"),
)
_ARRAYS = [field.name for field in fields(Index) if field.name not in _MODELS + _FACTS]


def save_index(index: Index, folder: Path) -> None:
    save_arrays(folder, **{name: getattr(index, name) for name in _ARRAYS})
    facts = {"version": VERSION} | {name: getattr(index, name) for name in _FACTS}
    for name in _MODELS:
        parts = getattr(index, name)
        save_arrays(folder, **{f"{name}{number}": part for number, part in enumerate(parts)})
        facts[f"{name}_parts"] = len(parts)
    (folder / "index.json").write_text(json.dumps(facts, sort_keys=True), encoding="utf-8")


def load_index(folder: Path) -> Index:
    remedy = f"Remake it with: avtts reindex {shell_words(folder.parent)}"
    try:
        facts = json.loads((folder / "index.json").read_bytes())
        if facts["version"] != VERSION:
            raise AvttsError(f"This voice's index is from another release of avtts. {remedy}")
        parts = {name: facts[name] for name in _FACTS}
        parts |= {name: load_array(folder, name) for name in _ARRAYS}
        for name in _MODELS:
            numbers = range(facts[f"{name}_parts"])
            parts[name] = tuple(load_array(folder, f"{name}{number}") for number in numbers)
        return Index(**parts)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AvttsError(f"This voice's index is damaged. {remedy}") from error
