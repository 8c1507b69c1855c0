"""Phones and parts of speech for the words of a sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from avtts_frontend.dictionary import entries
from avtts_frontend.homographs import choose, homographs
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.phrasing import Draft
from avtts_frontend.records import Pronunciation, Word
from avtts_frontend.tagging import tag, treebank_words
from avtts_frontend.tokens import Token
from avtts_frontend.unknown_words import letter_name, sound_out, with_ending
from avtts_frontend.vocabulary import AUXILIARIES, FUNCTION_WORDS, LABELS, word_set

_DIGITS = word_set("zero one two three four five six seven eight nine")
_ADVERBS = word_set("now soon again please")
_NOT_AFTER_ARTICLE = (AUXILIARIES - {"can", "will", "must", "may", "being", "do"}) | word_set(
    "and or to of in on at for with from the than if equals plus minus stands means comes"
)
_BEFORE_NOUNS = word_set("a the my your our their tin trash garbage soda beer watering spray ounce")
_AFTER_NOUNS = word_set("of is was has had opener and or with from into on in")
_STRANDED = word_set("to of for and was were can than an")
"""Words that are reduced within a phrase, and not at its end."""


class Tagged(NamedTuple):
    """A sentence as the tagger sees it: with punctuation, and with contractions in two."""

    words: list[str]
    tags: list[str]
    places: list[int]
    """Where each spoken word is in `words`."""


def tagged(draft: Draft) -> Tagged:
    words: list[str] = []
    places = []
    for clause in draft.clauses:
        for token in clause.words:
            places.append(len(words))
            words += treebank_words(token.text)
        words += clause.punctuation.strip()
    return Tagged(words, tag(words), places)


def pronounce(draft: Draft, lexicon: Lexicon | None) -> Iterator[tuple[Word, ...]]:
    """The words of each of a sentence's clauses."""
    sentence = tagged(draft)
    places, ambiguous = iter(sentence.places), homographs()
    for clause in draft.clauses:
        words: list[Word] = []
        # Backwards, since "the" and "to" depend on the sound that follows.
        for number, place in reversed(list(zip(range(len(clause.words)), places, strict=False))):
            token = clause.words[number]
            text, pos = token.text.lower(), sentence.tags[place]
            if token.kind == "stutter":
                ways: tuple[Pronunciation, ...] = (
                    _false_start(text, words[-1] if words else None),
                )
                text += "uh"
            elif phones := token.phones or (lexicon and lexicon.get(token.text)):
                ways = (phones,)
            elif token.kind == "letter" or (text == "a" and _is_letter(clause.words, number)):
                ways, pos = _letter(text), "NN"
            elif text in ambiguous:
                ways = (choose(text, sentence.words, sentence.tags, place),)
            elif text == "can" and _is_noun(sentence, place):
                ways, pos = _ways(text)[-1:], "NN"
            elif text == "the" or text in _STRANDED:
                ways = _weak_or_strong(text, words[-1] if words else None)
            else:
                ways = _ways(text)
                pos = "NN" if len(text) == 1 and text not in "ai" else pos
            words.append(Word(text, token.span, ways[0], pos, ways[1:], *token.style))
        yield tuple(reversed(words))


@lru_cache(maxsize=1 << 15)
def _ways(word: str) -> tuple[Pronunciation, ...]:
    """A word's usual phones, and then its free variants."""
    found = entries(word)
    if not found:
        return (sound_out(word),)
    # Entries that carry a role are different words that share a spelling.
    return (found[0].phones, *(entry.phones for entry in found[1:] if not entry.role))


def _letter(text: str) -> tuple[Pronunciation, ...]:
    if len(text) > 1:
        return (with_ending(letter_name(text[0]), "s"),)
    return (letter_name(text),) if text == "a" else _ways(text)


def _false_start(letters: str, word: Word | None) -> Pronunciation:
    """The consonants that some letters have at the start of a word, and a weak vowel."""
    phones = word.phones if word else sound_out(letters + "ab")
    count = len(re.sub("[cstpw]h|^kn|^wr", "x", letters))
    return (*takewhile(str.isalpha, phones[:count]), "AH0")


def _is_letter(words: list[Token], number: int) -> bool:
    """Whether an "a" is the letter, and not the article."""
    before = words[number - 1].text if number else ""
    after, later = ([word.text for word in words[number + 1 : number + 3]] + ["", ""])[:2]
    if not after or after.lower() in _NOT_AFTER_ARTICLE:
        return True
    if after.lower() in _DIGITS and later.lower() in _ADVERBS:
        return True
    if words[number].text == "a":
        return after == "b" or before.lower() in ("letter", "vitamin")
    if not before or before.lower() in LABELS:
        return bool(before) or (after == "B" and later in ("C", ""))
    # Capitals on the words around it are those of a title, or of shouting.
    return len(after) == 1 or (
        after[0].islower()
        and (before.islower() or before.lower() not in FUNCTION_WORDS or number == 1)
    )


def _is_noun(sentence: Tagged, place: int) -> bool:
    """Whether a "can" is the noun, which is never reduced. The tagger nearly always sees a verb."""
    before, after = (["", *sentence.words, ""][place + step].lower() for step in (0, 2))
    return before in _BEFORE_NOUNS or after in _AFTER_NOUNS or sentence.tags[place] == "NN"


def _weak_or_strong(word: str, following: Word | None) -> tuple[Pronunciation, ...]:
    """The dictionary gives the weak form first, and the strong form last."""
    ways = _ways(word)
    before_vowel = following is not None and following.phones[0][-1].isdigit()
    if following is None and word != "the":
        return (ways[-1], *ways[:-1])
    if before_vowel and word in ("the", "to"):
        return (ways[1], ways[0], *ways[2:])
    return ways
