"""The demiphones that a search may use."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avtts.selection.context import CONTEXTS
from avtts.store.index import Index
from avtts.store.media import Media
from avtts.store.records import Block
from avtts_frontend.phones import PHONES


@dataclass(frozen=True)
class Inventory:
    index: Index
    order: NDArray[np.int32]
    keys: NDArray[np.int32]
    """As in the index, without what is ruled out."""
    kinds: NDArray[np.int8]
    """(demiphones,) each one's kind, as in `CONTEXTS`, or -1 if it may not be used."""
    first_of_kind: NDArray[np.int64]
    """(kinds + 1,) where each kind starts in `order`."""

    @property
    def phones(self) -> frozenset[str]:
        """The phones of which there are both halves."""
        whole = np.diff(self.first_of_kind).reshape(-1, 2).min(axis=1)
        return frozenset(phone for phone, has in zip(PHONES, whole, strict=True) if has)

    def like(self, keys: NDArray[np.int32], count: int) -> tuple[NDArray, NDArray[np.bool_]]:
        """For each key, `count` demiphones of its kind in the most similar contexts.

        The work does not grow with the voice. A kind with too few repeats its last one, and the
        second result marks those repeats.
        """
        kinds = keys // CONTEXTS
        first, last = self.first_of_kind[kinds, None], self.first_of_kind[kinds + 1, None] - 1
        middle = (self.keys.searchsorted(keys) + self.keys.searchsorted(keys, "right"))[
            :, None
        ] // 2
        places = np.maximum(np.minimum(middle - count // 2, last + 1 - count), first)
        places = places + np.arange(count)
        return self.order.take(np.minimum(places, last)), places > last


def make_inventory(media: Media, index: Index, blocks: Iterable[Block] = ()) -> Inventory:
    """All that the index offers, but for demiphones that overlap one of `blocks`."""
    by_recording: dict[str, list[Block]] = {}
    for block in blocks:
        by_recording.setdefault(block.recording, []).append(block)
    order, keys = index.order, index.keys
    if by_recording:
        allowed = np.ones(len(index.acoustic_targets), bool)
        for utterance, recording in enumerate(media.recordings):
            for block in by_recording.get(recording, ()):
                first, stop = 2 * index.first_phones[utterance : utterance + 2]
                samples = index.bounds[first : stop + 1] - index.bounds[first]
                seconds = media.offsets[utterance] + samples / media.sample_rate
                allowed[first:stop] &= (seconds[1:] <= block.start) | (seconds[:-1] >= block.end)
        order, keys = order[allowed[order]], keys[allowed[order]]
    kinds = np.full(len(index.acoustic_targets), -1, np.int8)
    kinds[order] = keys // CONTEXTS
    starts = keys.searchsorted(np.arange(2 * len(PHONES) + 1, dtype=np.int32) * CONTEXTS)
    return Inventory(index, order, keys, kinds, starts)
