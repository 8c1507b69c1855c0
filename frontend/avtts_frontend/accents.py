"""Pitch accents: which words of a sentence stand out, and how much.

A word is accented if it brings something new. So function words, repeated words and the heads of
compounds are not, while negation, contrast and emphasis are. Only the sentence itself is looked
at, so that editing one sentence changes no other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from avtts_frontend.records import Phrase, Word

WEAK, PLAIN, NUCLEAR, FOCUS = 0.5, 1.0, 1.5, 2.0
"""The nuclear accent is a phrase's last. Focus is for contrast; emphasis goes beyond it."""

_BY_TAG = {"NN": PLAIN, "JJ": PLAIN, "RB": PLAIN, "CD": PLAIN, "UH": PLAIN, "FW": PLAIN}
_BY_TAG |= {"VB": PLAIN, "SY": PLAIN, "LS": PLAIN, "RP": PLAIN, "PD": PLAIN, "WR": WEAK}
_UNACCENTED = """am is are was were be been being has have had having do does did a an the of to as
    than it its there"""
_WEAK = """thing things one ones something someone somebody anything anyone way ways people stuff
    get gets got go goes went make makes made come comes came take takes took put let let's said
    say says use uses used seem seems seemed so just then here now yet more other such own some what
    which who this these those between without against through during although because while"""
_STRONG = """not no never nothing none nobody neither nor cannot all every each both only even too
    myself yourself himself herself itself ourselves themselves why mine yours"""
_BY_WORD = {
    word: accent
    for words, accent in ((_UNACCENTED, 0.0), (_WEAK, WEAK), (_STRONG, PLAIN))
    for word in words.split()
}
_CONTRASTS = frozenset({"not", "instead", "rather", "versus"})
_STEM = 6
"""Letters by which a repeated word is known."""


def accents(phrases: Sequence[Phrase]) -> list[float]:
    """For each word of a sentence: 0 for no accent, or `WEAK` and up."""
    if phrases and phrases[0].words[0].accent is not None:
        return [word.accent or 0.0 for phrase in phrases for word in phrase.words]
    said: dict[str, str] = {}
    result: list[float] = []
    for number, phrase in enumerate(phrases):
        words = phrase.words
        levels = _new_information(words, said)
        _join_compounds(words, levels)
        _mark_nucleus(levels)
        if _contrasts(words, is_first=number == 0):
            levels = [FOCUS if level == NUCLEAR else level for level in levels]
        result += _emphasised(words, levels)
    return result


def with_accents(phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
    """The phrases of a sentence, which then keep their accents when they are said apart."""
    levels = iter(accents(phrases))
    return tuple(
        replace(phrase, words=tuple(replace(word, accent=next(levels)) for word in phrase.words))
        for phrase in phrases
    )


def _inherent(word: Word) -> float:
    if word.text.endswith("n't"):
        return PLAIN
    return _BY_WORD.get(word.text, _BY_TAG.get(word.pos[:2], 0.0))


def _new_information(words: Sequence[Word], said: dict[str, str]) -> list[float]:
    """A word in `said` is given, and a new word before it is in contrast: "red cup, BLUE cup"."""
    levels = list(map(_inherent, words))
    for place, word in enumerate(words):
        if levels[place] < PLAIN or word.pos == "CD" or word.text in _BY_WORD:
            continue
        stem, before = word.text.removesuffix("s")[:_STEM], words[place - 1].text if place else ""
        if stem in said and len(stem) > 1:
            levels[place] = 0.0
            if place and levels[place - 1] >= PLAIN and said[stem] != before:
                levels[place - 1] = FOCUS
        said[stem] = before
    return levels


def _join_compounds(words: Sequence[Word], levels: list[float]) -> None:
    """A compound noun is accented on its first part: "COFFEE cup". A name is not: "New YORK"."""
    for place, (first, second) in enumerate(pairwise(words)):
        if first.pos == "NN" and second.pos in ("NN", "NNS") and levels[place] >= PLAIN:
            levels[place + 1] = min(levels[place + 1], WEAK)


def _mark_nucleus(levels: list[float]) -> None:
    strongest = min(max(levels), PLAIN)
    last = max(place for place, level in enumerate(levels) if level >= strongest)
    levels[last] = max(levels[last], NUCLEAR)


def _contrasts(words: Sequence[Word], is_first: bool) -> bool:
    """Whether a phrase sets something against what came before: "tea, not COFFEE"."""
    return not is_first and words[0].text in _CONTRASTS


def _emphasised(words: Sequence[Word], levels: list[float]) -> Iterator[float]:
    """The content of emphasised words takes the focus, and what follows it is subdued."""
    has_content = any(w.emphasis > 0 and level for w, level in zip(words, levels, strict=True))
    after_focus = False
    for word, level in zip(words, levels, strict=True):
        if word.emphasis > 0 and (level or not has_content):
            after_focus = True
            yield FOCUS + word.emphasis / 2
        else:
            yield 0.0 if word.emphasis < 0 else min(level, WEAK) if after_focus else level
