"""Words that are not plain: in capitals, in mixed case, with accents, or next to digits."""

import re

from avtts_frontend.characters import GREEK
from avtts_frontend.dictionary import is_known
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    followed,
    preceded,
    rule,
    spell,
    word_before,
)
from avtts_frontend.unknown_words import is_derived
from avtts_frontend.vocabulary import SHORT_WORDS, WORDS_OR_INITIALS, word_set

_LETTER = r"[^\W\d_¹²³⁰-⁹Α-ω]"
_SAID_AS_WORDS = word_set("""GIF LAN WAN ROM SIM DOS PAC VAT DOW MAC ISO CAD SCSI JSON JPEG MPEG GUI
    OLED ICANN TOML YAML CUDA REPL GUID ONNX UEFA HVAC GNU XOR""")
_SPELLED = word_set("""ACLU ADHD ASAP ASPCA IAEA IEEE MIT NAACP NCAA NYPD NYSE OECD UCLA UEFI USDA
    USSR""")
_ACRONYMS = word_set("NASA NATO AIDS OPEC FIFA FEMA ISIS SARS COVID UNESCO UNICEF NASDAQ")
"""In the dictionary, and in capitals even where nobody shouts."""
_ONSET = "(?:[bcfgps]l|[bcdfgpt]r|s[cknmptw]|[cstw]h|s[cpt]r|qu|tw|[b-df-hj-np-tv-z])"
_CODA = "(?:[lnr][cdfgkpstz]|[cs][hkt]|m[bp]|[fp]t|th|ff|ll|ss|[bcdfgk-nprstvxz])"
_PRONOUNCEABLE = re.compile(
    rf"{_ONSET}?[aeiouy]{{1,2}}(?:{_CODA}?{_ONSET}[aeiouy]{{1,2}})*{_CODA}?s?"
)
_HUMPS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z']+")
_NEIGHBOUR = re.compile(r"[A-Za-z']+")


def in_capitals(word: str, shouted: bool = False) -> str:
    """A word in capitals, as itself or spelled. Among others in capitals, more are words."""
    lower = word.lower()
    if word in _SAID_AS_WORDS or not word.isascii():
        return word
    if word in _SPELLED or not re.search("[aeiouy]" if is_known(lower) else "[aeiou]", lower):
        return spell(word)
    if len(word) <= 3:
        is_everyday = lower in SHORT_WORDS and (shouted or word not in WORDS_OR_INITIALS)
        looks_like_word = (
            shouted and is_known(lower) and re.fullmatch("[^aeiou][aeiou][^aeiou]", lower)
        )
        return word if is_everyday or looks_like_word else spell(word)
    if is_known(lower) or len(word) > 7 or (len(word) > 4 and is_derived(lower)):
        return word
    is_awkward = len(word) == 4 and (lower[0] in "aeiou" and lower[2] not in "aeiou")
    return word if _PRONOUNCEABLE.fullmatch(lower) and not is_awkward else spell(word)


def mixed_case(word: str) -> str:
    """A word such as "iPhone" or "parseHTML", in its parts unless the dictionary has it."""
    humps = _HUMPS.findall(word) if word.isascii() else [word]
    is_surname = humps[0].title() in ("Mc", "Mac", "De", "La", "Le", "Di") and len(word) > 4
    if len(humps) < 2 or is_surname or (is_known(word) and len(word) > 3):
        return word
    return spell(word) if max(map(len, humps)) < 3 else " ".join(map(_hump, humps))


def _hump(hump: str) -> str:
    if len(hump) == 1 or (len(hump) == 2 and not is_known(hump)):
        return spell(hump)
    if hump[:-1].isupper() and hump[-1] == "s" and len(hump) > 2:
        return in_capitals(hump[:-1]) + " 's"
    return in_capitals(hump) if hump.isupper() else hump


def _is_shouted(match: Match) -> bool:
    """Whether a neighbour is an ordinary word in capitals too."""
    near = _NEIGHBOUR.findall(before(match))[-1:] + _NEIGHBOUR.findall(after(match))[:1]
    capitals = {word for word in near if word.isupper()} - WORDS_OR_INITIALS - _ACRONYMS
    return any(
        (len(word) > 1 and word.lower() in SHORT_WORDS) or (len(word) > 3 and is_known(word))
        for word in capitals
    )


@rule("letter", r"[xX](?= ?\.?\d)")
def _by(match: Match) -> str | None:
    if not preceded(match, r"""\d ?(?:[a-z]{1,2}\.? |["'″′] ?)?"""):
        return None
    return "times" if followed(match, r" ?[\d.,]+ ?[=^]") else "by"


@rule("letter", r"(?<=\d)x(?= (?:[a-z]+er|more|less|as|the)\b)")
def _times(_: Match) -> str:
    return "times"


@rule("letter", r"(PhD|MSc|BSc|mRNA|tRNA)('?s)\b")
def _plural_in_mixed_case(match: Match) -> str:
    return f"{spell(match[1])} -s"


@rule("letter", r"([A-Z]{2,20})(?:'?s|'S)\b")
def _plural_in_capitals(match: Match) -> str:
    shouted = match[0].isupper()
    words = "okay" if match[1] == "OK" else in_capitals(match[1], shouted)
    return f"{words} 's" if " " in words or "'" in match[0] else match[0]


@rule("letter", r"(?<!-)(?:[Dd]e|[Tt]ri)-[a-z]{3,20}\b(?!-)")
def _prefixed(match: Match) -> str:
    """As words by themselves, these prefixes would have the wrong vowels."""
    return match[0].replace("-", "")


@rule("letter", r"[A-Za-z](?![^\W\d_¹²³⁰-⁹]|'\w)")
def _letter(match: Match) -> str:
    """An "a" or "I" is a word unless it is part of a name, such as "A4", "Q&A" or "A-list"."""
    is_joined = preceded(match, r"\d|\w[&/]|[A-Z\d]-") or followed(
        match, r"[\d&/+]|-(?![a-z]+-|[a-z]+ing)\w"
    )
    return match[0] if match[0] in "aAiI" and not is_joined else spell(match[0])


@rule("letter", r"[A-Z]{2,40}(?![^\W\d_¹²³⁰-⁹]|'\w)")
def _capitals(match: Match) -> str:
    word = match[0]
    if word == "US" and not preceded(match, r"(?<!\b(?i:the))(?<=[A-Za-z']) "):
        return spell(word)  # The pronoun comes after a verb or a preposition.
    if len(word) == 2 and (preceded(match, r"[\d&]") or followed(match, r"[\d&]")):
        return spell(word)
    if (word == "AM" and word_before(match) == "I") or (
        word == "ACT" and followed(match, r" (?:[IV]{1,3}|\d)\b")
    ):
        return word
    return in_capitals(word, _is_shouted(match))


@rule("letter", rf"{_LETTER}{{1,40}}(?:'{_LETTER}{{1,20}}){{0,3}}(?:(?<=in)'(?!\w))?")
def _word(match: Match) -> str:
    word = match[0]
    if word.endswith("'") and (is_known(word[:-1]) or not is_known(word[:-1] + "g")):
        word = word[:-1]  # It closes a quotation, and marks no dropped "g".
    touches_digit = before(match)[-1:].isdigit() or after(match)[:1].isdigit()
    if touches_digit and len(word) <= 3 and word.isascii() and word.lower() not in SHORT_WORDS:
        return spell(word)
    stem = word.removesuffix("'s")
    parts = stem if "'" in stem else mixed_case(stem)
    return word if parts == stem else parts + " 's" * (stem != word)


@rule("letter", "[Α-ω]")
def _greek(match: Match) -> str | None:
    return GREEK.get(match[0].lower())
