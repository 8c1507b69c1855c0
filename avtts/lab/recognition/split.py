"""Share clips among training, tuning and testing, so that each gets its part of every word."""

from collections.abc import Collection, Sequence
from random import Random

from avtts.building.corpus_filter import list_reasons
from avtts.errors import AvttsError
from avtts.store.records import LeftOut

SHARES = (0.6, 0.2, 0.2)
"""For training, tuning and testing."""
FEWEST_CLIPS = 5
"""Of a word: three to train on, one to tune on and one to test on."""


def check_examples(
    contents: Sequence[Collection[str]], vocabulary: Sequence[str], left_out: Sequence[LeftOut]
) -> None:
    """Stop unless enough clips, each given as its words, hold each word."""
    counts = {word: sum(word in words for words in contents) for word in vocabulary}
    if few := [f'"{word}" ({count})' for word, count in counts.items() if count < FEWEST_CLIPS]:
        raise AvttsError(
            f"Too few examples of {', '.join(few)}: each word must be said in at least "
            f"{FEWEST_CLIPS} usable clips that show the face. Record more, or shorten --words."
            + f"\nLeft out:\n{list_reasons(left_out)}"
            * bool(left_out)
        )


def split(
    contents: Sequence[Collection[str]], vocabulary: Sequence[str], seed: int
) -> list[list[int]]:
    """The places of the training, the tuning and the test clips. Rare words choose first."""
    order = Random(seed).sample(range(len(contents)), len(contents))
    holders = ([place for place in order if word in contents[place]] for word in vocabulary)
    parts: dict[int, int] = {}
    for places in sorted(holders, key=len):
        wanted = [share * len(places) for share in SHARES]
        for place in sorted(places, key=lambda place: place not in parts):
            wanted[parts.setdefault(place, wanted.index(max(wanted)))] -= 1
        if all(parts[place] for place in places):
            parts[places[0]] = 0
    return [[place for place in sorted(parts) if parts[place] == n] for n in range(len(SHARES))]
