"""Syllables, and the symbolic features of each phone of an utterance."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

from avtts_frontend.accents import accents
from avtts_frontend.phones import PHONE_NUMBERS, SILENCE, VOWELS, bare
from avtts_frontend.records import Phrase, PhraseKind, Pronunciation

PHRASE_KINDS = get_args(PhraseKind)
MAX_COUNT = 7
"""Counts of syllables and words stop here: further from an edge, all places sound alike."""

_CLASS_OF_TAG = {"NN": 1, "FW": 1, "UH": 1, "SY": 1, "VB": 2, "JJ": 3, "RB": 4, "CD": 5, "PR": 6}
"""Nouns, verbs, adjectives, adverbs, numbers and pronouns. Other words are of class 0."""
PRONOUN = _CLASS_OF_TAG["PR"]
_AUXILIARIES = frozenset(
    {"am", "is", "are", "was", "were", "be", "been", "has", "have", "had", "do", "does", "did"}
)
_CLUSTERS = """P L,B L,K L,G L,F L,S L,P R,B R,T R,D R,K R,G R,F R,TH R,SH R,T W,D W,K W,G W,S W,
P Y,B Y,K Y,G Y,F Y,V Y,M Y,HH Y,S P,S T,S K,S M,S N,S P L,S P R,S T R,S K R,S K W,S K Y,S P Y"""
_ONSETS = frozenset(tuple(cluster.split()) for cluster in _CLUSTERS.split(",")) | {
    (phone,) for phone in PHONE_NUMBERS if phone != "NG"
}


class PhoneFeatures(NamedTuple):
    """A phone in its context, as small whole numbers. Its two demiphones share them."""

    phone: int
    previous: int
    next: int
    second_previous: int
    second_next: int
    stress: int = 0
    """Of its syllable: 0 none, 1 secondary, 2 primary."""
    previous_stress: int = 0
    next_stress: int = 0
    syllable_part: int = 0
    """0 onset, 1 nucleus, 2 coda."""
    word_edge: int = 0
    """1 for a word's first phone, 2 for its last, 3 for its only one, or else 0."""
    syllables_before_in_word: int = 0
    syllables_after_in_word: int = 0
    syllables_before_in_phrase: int = 0
    syllables_after_in_phrase: int = 0
    words_after_in_phrase: int = 0
    word_class: int = 0
    """Its word's part of speech, as in `_CLASS_OF_TAG`."""
    phrase_kind: int = 0
    """A place in `PHRASE_KINDS`."""
    first_phrase: int = 0
    accent: int = 0
    """Of its word: 0 none, 1 weak, 2 plain, 3 nuclear or more."""
    next_accent: int = 0
    """Of the next word in its phrase."""
    accents_before: int = 0
    """The accented words before it in its phrase."""
    accents_after: int = 0
    place_in_utterance: int = 0
    """The eighth of the syllables in which it lies."""


@lru_cache(maxsize=8192)
def syllables(phones: Pronunciation) -> tuple[Pronunciation, ...]:
    """Split a word so that each syllable starts with the longest onset that English allows."""
    nuclei = [place for place, phone in enumerate(phones) if bare(phone) in VOWELS]
    starts = [0]
    for earlier, nucleus in zip(nuclei, nuclei[1:], strict=False):  # noqa: RUF007
        onsets = (s for s in range(earlier + 1, nucleus) if phones[s:nucleus] in _ONSETS)
        starts.append(next(onsets, nucleus))
    return tuple(phones[a:b] for a, b in zip(starts, [*starts[1:], len(phones)], strict=True))


def _pauses_after(phrases: Sequence[Phrase]) -> list[bool]:
    return [n == len(phrases) or phrase.pause != 0 for n, phrase in enumerate(phrases, 1)]


def phone_sequence(phrases: Sequence[Phrase]) -> list[str]:
    """The phones of an utterance, with a pause at each end and after each phrase that has one."""
    phones = [SILENCE]
    for phrase, pauses in zip(phrases, _pauses_after(phrases), strict=True):
        phones += [phone for word in phrase.words for phone in word.phones]
        phones += [SILENCE] * pauses
    return phones


def word_ranges(phrases: Sequence[Phrase]) -> list[tuple[int, int]]:
    """Each word's half-open range of places in `phone_sequence`."""
    ranges, start = [], 1
    for phrase, pauses in zip(phrases, _pauses_after(phrases), strict=True):
        for word in phrase.words:
            ranges.append((start, start + len(word.phones)))
            start += len(word.phones)
        start += pauses
    return ranges


def phone_features(phrases: Sequence[Phrase]) -> list[PhoneFeatures]:
    """The features of each phone of `phone_sequence`."""
    places: list[tuple[int, ...]] = [()]
    levels = (min(round(2 * level), 3) for level in accents(phrases))
    total = sum(len(syllables(word.phones)) for phrase in phrases for word in phrase.words)
    eighths = (8 * number // total for number in range(total))
    for number, (phrase, pauses) in enumerate(zip(phrases, _pauses_after(phrases), strict=True)):
        places += _places_in_phrase(
            phrase, number == 0, [next(levels) for _ in phrase.words], eighths
        )
        places += [()] * pauses
    p = [0, 0, *(PHONE_NUMBERS[bare(phone)] for phone in phone_sequence(phrases)), 0, 0]
    return [
        PhoneFeatures(p[i], p[i - 1], p[i + 1], p[i - 2], p[i + 2], *place)
        for i, place in enumerate(places, start=2)
    ]


@lru_cache(maxsize=8192)
def _syllable_plan(phones: Pronunciation) -> tuple[tuple[int, tuple[tuple[int, int], ...]], ...]:
    """Each syllable's stress, and its phones' `syllable_part` and `word_edge`."""
    plan, place = [], 0
    for syllable in syllables(phones):
        nucleus = next((i for i, phone in enumerate(syllable) if bare(phone) in VOWELS), 0)
        parts = []
        for i in range(len(syllable)):
            edge = (place == 0) + 2 * (place == len(phones) - 1)
            parts.append(((i >= nucleus) + (i > nucleus), edge))
            place += 1
        plan.append(({"1": 2, "2": 1}.get(syllable[nucleus][-1], 0), tuple(parts)))
    return tuple(plan)


def _places_in_phrase(
    phrase: Phrase, first: bool, levels: list[int], eighths: Iterator[int]
) -> list[tuple[int, ...]]:
    """The features from `stress` onwards, for each phone of a phrase."""
    plans = [_syllable_plan(word.phones) for word in phrase.words]
    stresses = [0, *(stress for plan in plans for stress, _ in plan), 0]
    kind = PHRASE_KINDS.index(phrase.kind)
    places: list[tuple[int, ...]] = []
    before, passed, to_come = 0, 0, sum(level > 1 for level in levels)
    for number, (word, plan) in enumerate(zip(phrase.words, plans, strict=True)):
        word_class = 0 if word.text in _AUXILIARIES else _CLASS_OF_TAG.get(word.pos[:2], 0)
        level, following = [*levels[number : number + 2], 0][:2]
        to_come -= level > 1
        accent = (level, following, min(passed, MAX_COUNT), min(to_come, MAX_COUNT))
        passed += level > 1
        for in_word, (stress, parts) in enumerate(plan):
            counts = (
                in_word,
                len(plan) - 1 - in_word,
                before,
                len(stresses) - 3 - before,
                len(plans) - 1 - number,
            )
            head = (stress, stresses[before], stresses[before + 2])
            tail = (*(min(count, MAX_COUNT) for count in counts), word_class, kind, int(first))
            tail += (*accent, next(eighths))
            places += [head + part + tail for part in parts]
            before += 1
    return places
