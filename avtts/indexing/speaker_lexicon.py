"""The pronunciations that a speaker prefers, such as "zed" for Z."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from avtts.selection.pronunciation import lexicon_key
from avtts.store.records import Alignment
from avtts_frontend import TextError, read
from avtts_frontend.records import Pronunciation

_LEAST_COUNT, _LEAST_SHARE = 3, 0.75


class Choice(NamedTuple):
    """How the speaker said a word that has variants."""

    utterance: int
    key: str
    phones: Pronunciation | None
    """None for the front end's first choice."""


def choices_in(utterance: int, text: str, alignment: Alignment) -> Iterator[Choice]:
    try:
        expected = [word for sentence in read(text) for word in sentence.words]
    except TextError:  # It was read with the user's lexicon.
        return
    said = (word for phrase in alignment.phrases for word in phrase.words)
    for word, as_said in zip(expected, said, strict=False):
        if word.variants and word.text == as_said.text:
            other = as_said.phones != word.phones
            yield Choice(utterance, lexicon_key(word), as_said.phones if other else None)


def find_speaker_lexicon(choices: Iterable[Choice]) -> dict[str, list[str]]:
    """The variants that the aligner nearly always picked over the front end's first choice."""
    heard: dict[str, Counter[Pronunciation | None]] = defaultdict(Counter)
    for choice in choices:
        heard[choice.key][choice.phones] += 1
    usual = {key: ways.most_common(1)[0] for key, ways in heard.items()}
    return {
        key: list(way)
        for key, (way, count) in usual.items()
        if way and count >= max(_LEAST_COUNT, _LEAST_SHARE * heard[key].total())
    }
