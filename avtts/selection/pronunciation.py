"""Fitting the front end's pronunciations to one speaker."""

from collections.abc import Mapping
from dataclasses import replace

from avtts.selection.target_cost import phone_distances
from avtts_frontend import Sentence, TextError, Word, place
from avtts_frontend.phones import PHONE_NUMBERS, SILENCE, VOWELS, bare
from avtts_frontend.records import Pronunciation


def lexicon_key(word: Word) -> str:
    """What a speaker's habit is filed under: the word, and how the front end would say it."""
    return " ".join((word.text, *word.phones))


def pronounce(
    text: str,
    sentence: Sentence,
    speaker_lexicon: Mapping[str, list[str]],
    phones: frozenset[str],
    approximate: bool,
) -> Sentence:
    """A sentence of `text`, said as the speaker would, with only the `phones` that they have."""

    def fitted(word: Word) -> Word:
        ways = (word.phones, *word.variants)
        habit = tuple(speaker_lexicon.get(lexicon_key(word), ()))
        for way in (habit, *ways) if habit in ways else ways:
            if phones.issuperset(map(bare, way)):
                return word if way == word.phones else replace(word, phones=way, variants=ways)
        if approximate:
            return replace(word, phones=_nearest(word.phones, phones))
        missing = ", ".join(dict.fromkeys(bare(p) for p in word.phones if bare(p) not in phones))
        raise TextError(
            f'The voice cannot say "{word.text}" ({place(text, word.span[0])}): it has no '
            f"recording of {missing}. Use --approximate to take the nearest sound, or record more "
            "(avtts prompts --for VOICE).",
            word.span,
        )

    phrases = tuple(replace(p, words=tuple(map(fitted, p.words))) for p in sentence.phrases)
    return replace(sentence, phrases=phrases)


def _nearest(wanted: Pronunciation, phones: frozenset[str]) -> Pronunciation:
    distances = phone_distances()

    def stand_in(phone: str) -> str:
        number = PHONE_NUMBERS[bare(phone)]

        def remoteness(other: str) -> tuple[bool, float, int]:
            theirs = PHONE_NUMBERS[other]
            other_class = (other in VOWELS) != (bare(phone) in VOWELS)
            return other_class, distances[number, theirs], abs(number - theirs)

        nearest = min(sorted(phones - {SILENCE}), key=remoteness)
        return nearest + (phone.removeprefix(bare(phone)) or "0") * (nearest in VOWELS)

    return tuple(map(stand_in, wanted))
