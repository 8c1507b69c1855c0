"""Choosing the mouths for phones whose lengths are given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from avtts.selection.context import COLUMN, context_keys, feature_array
from avtts.selection.inventory import Inventory, make_inventory
from avtts.selection.pronunciation import pronounce
from avtts.selection.search import Selection, select
from avtts.selection.weights import Weights, preset_weights
from avtts.speak.settings import Settings
from avtts.speak.voice import Voice
from avtts.store.records import Alignment
from avtts_frontend import Phrase, Sentence, Word
from avtts_frontend.phones import ARTICULATION, PHONE_NUMBERS, PHONES, VOWELS, bare, viseme

LENGTH_WEIGHT = 3.0
"""The cost of a phone that must be played e times faster or slower than it was recorded."""
LIPS_FACTOR = 3.0
"""On the cost of lips that never shut or never open, since no sound competes with it."""
_SEEN = ("mouth", "outlier", "join", "join_motion", "join_roughness")
"""What the learned method adds to the paper's costs that concerns the picture."""
_VISIBLY_OWN = ("L", "W", "R")
"""Consonants that look unlike the other phones of their viseme."""
_SHORTEST_SECONDS = 0.04
"""Phones shorter than a frame are all alike in length."""


def _weights() -> Weights:
    """Those of the best video, less all that concerns the sound."""
    video = preset_weights("best-video")
    changes = {name: 0.0 for name in Weights._field_defaults if name not in _SEEN}
    changes["lips"] = LIPS_FACTOR * video.lips
    return video._replace(**changes, join_energy=0, join_spectrum=0, join_pitch=0)


def stand_ins(recorded: frozenset[str]) -> dict[str, str]:
    """The phone under which each phone's mouths are filed, given those that a voice has.

    Consonants of one viseme are one class. A vowel stays itself, if the voice has it.
    """

    def stand_in(phone: str) -> str:
        if phone in recorded and (phone in VOWELS or phone in _VISIBLY_OWN):
            return phone
        alike = [p for p in PHONES if p in recorded and viseme(p) == ARTICULATION[phone].viseme]
        alike.sort(key=lambda p: ((p in VOWELS) != (phone in VOWELS), p in _VISIBLY_OWN))
        return alike[0] if alike else phone

    return {phone: stand_in(phone) for phone in PHONES}


class Mouths:
    """A voice as it is seen and not heard."""

    def __init__(self, voice: Voice, settings: Settings) -> None:
        heard = voice.inventory(settings)
        self._stand_ins = stand_ins(heard.phones)
        self._inventory = _by_viseme(voice, heard, self._stand_ins)
        self._sample_rate, self._approximate = voice.media.sample_rate, settings.approximate

    def shown(self, text: str, phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
        """`phrases` of `text` in the phones that stand in. TextError if a viseme is lacking."""

        def filed(phone: str) -> str:
            other = self._stand_ins[bare(phone)]
            return other + (phone.removeprefix(bare(phone)) or "0") * (other in VOWELS)

        def word_shown(word: Word) -> Word:
            return replace(word, phones=tuple(map(filed, word.phones)), variants=())

        phrases = tuple(replace(p, words=tuple(map(word_shown, p.words))) for p in phrases)
        sentence = Sentence(phrases, (0, len(text)))
        return pronounce(text, sentence, {}, self._inventory.phones, self._approximate).phrases

    def select(self, text: str, alignment: Alignment) -> Selection:
        """Mouths that fit the phones of `alignment`, and need the least change of speed."""
        bounds = self._inventory.index.bounds
        wanted = np.log(np.maximum(np.diff(alignment.bounds), _SHORTEST_SECONDS))
        weights = LENGTH_WEIGHT * (feature_array(alignment.phrases)[:, COLUMN["phone"]] > 0)

        def length_cost(steps: NDArray[np.int64], demiphones: NDArray) -> NDArray[np.float32]:
            phones, firsts = steps[:, None] // 2, demiphones & ~1
            seconds = (bounds.take(firsts + 2) - bounds.take(firsts)) / self._sample_rate
            misfit = np.log(np.maximum(seconds, _SHORTEST_SECONDS)) - wanted[phones]
            return (weights[phones] * np.abs(misfit)).astype(np.float32)

        phrases = self.shown(text, alignment.phrases)
        selection = select(self._inventory, phrases, _weights(), extra_cost=length_cost)
        return replace(selection, phrases=alignment.phrases)


def _by_viseme(voice: Voice, inventory: Inventory, stand_ins: dict[str, str]) -> Inventory:
    """The same demiphones, filed as if the speaker had said only the phones that stand in."""
    numbers = np.array([PHONE_NUMBERS[stand_ins[phone]] for phone in PHONES], np.uint8)
    features, phone_columns = inventory.index.features.copy(), slice(COLUMN["stress"])
    features[:, phone_columns] = numbers[features[:, phone_columns]]
    keys = context_keys(features)
    order = inventory.order[keys[inventory.order].argsort(kind="stable")]
    index = replace(inventory.index, features=features, order=order, keys=keys[order])
    return make_inventory(voice.media, index)
