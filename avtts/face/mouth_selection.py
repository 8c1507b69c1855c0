"""Choosing the mouths for phones whose lengths are given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from avtts.face.time_map import fit_map
from avtts.selection.context import COLUMN, context_keys, feature_array
from avtts.selection.inventory import Inventory, make_inventory
from avtts.selection.pronunciation import pronounce
from avtts.selection.search import Selection, select
from avtts.selection.weights import Weights, preset_weights
from avtts.store.media import Media
from avtts.timeline import Timeline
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


class MouthSelector:
    """A voice as it is seen and not heard. Threads may share one."""

    def __init__(self, media: Media, heard: Inventory) -> None:
        self.media, self._stand_ins = media, stand_ins(heard.phones)
        self._inventory = _by_viseme(media, heard, self._stand_ins)

    def shown(self, text: str, phrases: Sequence[Phrase], approximate: bool) -> tuple[Phrase, ...]:
        """`phrases` of `text` in the phones that stand in. TextError if a viseme is lacking."""

        def filed(phone: str) -> str:
            other = self._stand_ins[bare(phone)]
            return other + (phone.removeprefix(bare(phone)) or "0") * (other in VOWELS)

        def word_shown(word: Word) -> Word:
            return replace(word, phones=tuple(map(filed, word.phones)), variants=())

        phrases = tuple(replace(p, words=tuple(map(word_shown, p.words))) for p in phrases)
        sentence = Sentence(phrases, (0, len(text)))
        return pronounce(text, sentence, {}, self._inventory.phones, approximate).phrases

    def fit(self, timeline: Timeline) -> Timeline:
        """The same phones at the same times, leading into this voice's recordings."""
        sample_rate = self.media.sample_rate
        ratio = sample_rate / timeline.media.sample_rate
        bounds = timeline.phone_bounds * ratio
        selection = self.select(timeline.phrases, np.diff(bounds) / sample_rate)
        return replace(
            timeline,
            media=self.media,
            length=round(timeline.length * ratio),
            map=fit_map(self._inventory.index, selection, bounds, sample_rate),
            phone_bounds=bounds,
        )

    def select(self, phrases: tuple[Phrase, ...], seconds: NDArray[np.float64]) -> Selection:
        """Mouths that fit phones of these lengths, and need the least change of speed."""
        bounds = self._inventory.index.bounds
        wanted = np.log(np.maximum(seconds, _SHORTEST_SECONDS))
        weights = LENGTH_WEIGHT * (feature_array(phrases)[:, COLUMN["phone"]] > 0)

        def length_cost(steps: NDArray[np.int64], demiphones: NDArray) -> NDArray[np.float32]:
            phones, firsts = steps[:, None] // 2, demiphones & ~1
            recorded = (bounds.take(firsts + 2) - bounds.take(firsts)) / self.media.sample_rate
            misfit = np.log(np.maximum(recorded, _SHORTEST_SECONDS)) - wanted[phones]
            return (weights[phones] * np.abs(misfit)).astype(np.float32)

        shown = self.shown("", phrases, approximate=True)  # The caller has checked the text.
        selection = select(self._inventory, shown, _weights(), extra_cost=length_cost)
        return replace(selection, phrases=phrases)


def _by_viseme(media: Media, inventory: Inventory, stand_ins: dict[str, str]) -> Inventory:
    """The same demiphones, filed as if the speaker had said only the phones that stand in."""
    numbers = np.array([PHONE_NUMBERS[stand_ins[phone]] for phone in PHONES], np.uint8)
    features, phone_columns = inventory.index.features.copy(), slice(COLUMN["stress"])
    features[:, phone_columns] = numbers[features[:, phone_columns]]
    keys = context_keys(features)
    order = inventory.order[keys[inventory.order].argsort(kind="stable")]
    index = replace(inventory.index, features=features, order=order, keys=keys[order])
    return make_inventory(media, index)
