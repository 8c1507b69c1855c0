"""The pronunciations that a speaker prefers, such as "zed" for Z."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from avtts.selection.pronunciation import lexicon_key
from avtts.store.media import Media
from avtts_frontend import TextError, read
from avtts_frontend.records import Pronunciation

_LEAST_COUNT, _LEAST_SHARE = 3, 0.75


def find_speaker_lexicon(media: Media, utterances: Iterable[int]) -> dict[str, list[str]]:
    """The variants that the aligner nearly always picked over the front end's first choice."""
    heard: dict[str, Counter[Pronunciation | None]] = defaultdict(Counter)
    for utterance in utterances:
        text, alignment = media.utterance(utterance)
        try:
            expected = [word for sentence in read(text) for word in sentence.words]
        except TextError:  # It was read with the user's lexicon.
            continue
        said = (word for phrase in alignment.phrases for word in phrase.words)
        for word, as_said in zip(expected, said, strict=False):
            if word.variants and word.text == as_said.text:
                other = as_said.phones != word.phones
                heard[lexicon_key(word)][as_said.phones if other else None] += 1
    usual = {key: ways.most_common(1)[0] for key, ways in heard.items()}
    return {
        key: list(way)
        for key, (way, count) in usual.items()
        if way and count >= max(_LEAST_COUNT, _LEAST_SHARE * heard[key].total())
    }
