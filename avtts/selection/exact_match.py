"""Sentences that the speaker recorded come back as they were said."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from avtts.selection.context import sentence_digest
from avtts.selection.inventory import Inventory
from avtts.selection.search import Selection
from avtts.store.index import PENALTIES
from avtts.store.media import Media
from avtts_frontend.features import phone_sequence
from avtts_frontend.records import Phrase


def exact_match(media: Media, inventory: Inventory, phrases: Sequence[Phrase]) -> Selection | None:
    """The least flawed recording of the whole of `phrases`, if one says them as they ask."""
    if any(phrase.pause is not None for phrase in phrases[:-1]):
        return None
    index = inventory.index
    places = index.sentence_places[index.sentences == np.uint64(sentence_digest(phrases))]
    takes = (_take(media, inventory, phrases, *place) for place in places.tolist())
    return min(
        filter(None, takes), key=lambda take: index.penalties[take.demiphones].mean(), default=None
    )


def _take(
    media: Media,
    inventory: Inventory,
    wanted: Sequence[Phrase],
    utterance: int,
    first: int,
    stop: int,
) -> Selection | None:
    index, phrases = inventory.index, media.utterance(utterance)[1].phrases
    recorded = phrases[first:stop]
    start = index.first_phones[utterance] + (
        len(phone_sequence(phrases[:first])) - 1 if first else 0
    )
    end = start + len(phone_sequence(recorded))
    run = np.arange(2 * start + 1, 2 * end - 1)
    if (inventory.kinds[run] < 0).any() or index.penalties[
        run[1:-1], PENALTIES.index("faceless")
    ].any():
        return None
    words = [word for phrase in wanted for word in phrase.words]
    said = [word.phones for phrase in recorded for word in phrase.words]
    if not all(way in (word.phones, *word.variants) for way, word in zip(said, words, strict=True)):
        return None
    as_said = (replace(word, phones=way) for word, way in zip(words, said, strict=True))
    free = np.zeros(len(run), np.float32)
    return Selection(
        phrases=tuple(replace(p, words=tuple(next(as_said) for _ in p.words)) for p in recorded),
        features=index.features[start:end],
        demiphones=run,
        target_costs=free,
        join_costs=free[1:],
        predicted=index.acoustic_targets[run].astype(np.float32),
        exact=True,
    )
