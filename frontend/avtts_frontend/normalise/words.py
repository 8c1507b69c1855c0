"""Words that are not plain: in capitals, in mixed case, with accents, or next to digits."""

import re

from avtts_frontend.characters import GREEK, plain_letters
from avtts_frontend.dictionary import is_known
from avtts_frontend.normalise.rules import Match, after, before, rule, spell
from avtts_frontend.unknown_words import is_derived
from avtts_frontend.vocabulary import FUNCTION_WORDS, SHORT_WORDS, WORDS_OR_INITIALS, word_set

_LETTER = r"[^\W\d_¹²³⁰-⁹Α-ω]"
_SAID_AS_WORDS = word_set(
    "GIF LAN WAN ROM SIM DOS PAC VAT SAM DOW MAC UFO ISO CAD SWAT SCSI JSON JPEG MPEG GUI"
) - {"UFO"}
_SPELLED = word_set("""ACLU ADHD ASAP ASPCA CUDA IAEA IEEE IMAP IUPAC NAACP NCAA NYPD OECD UCLA UEFI
    USDA USPS UTC NASB ESPN ISBN IMDB OLED RSVP USSR EULA""") - {"CUDA", "OLED", "EULA", "IMAP"}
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
    if word in _SPELLED or not re.search("[aeiouy]", lower):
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
    if (
        len(humps) < 2
        or (is_known(word) and len(word) > 3)
        or humps[0] in ("Mc", "Mac", "De", "La", "Le", "Di")
    ):
        return word
    return " ".join(_hump(hump) for hump in humps)


def _hump(hump: str) -> str:
    if len(hump) == 1 or (len(hump) == 2 and hump.lower() not in SHORT_WORDS | {"py"}):
        return spell(hump)
    if hump[:-1].isupper() and hump[-1] == "s":
        return in_capitals(hump[:-1]) + " 's"
    return in_capitals(hump) if hump.isupper() else hump


def _is_shouted(match: Match) -> bool:
    """Whether the nearest words are ordinary words in capitals too."""
    near = _NEIGHBOUR.findall(before(match))[-1:] + _NEIGHBOUR.findall(after(match))[:1]
    return any(
        word.isupper()
        and word not in WORDS_OR_INITIALS
        and len(word) > 1
        and (
            word.lower() in SHORT_WORDS
            or (len(word) > 3 and is_known(word) and not all(map(str.islower, near)))
        )
        for word in near
    )


@rule("letter", r"[xX](?= ?\.?\d)")
def _by(match: Match) -> str | None:
    if not re.search(r"""\d ?(?:[a-z]{1,2}\.? |["'″′] ?)?$""", before(match)):
        return None
    return "times" if re.match(r" ?[\d.,]+ ?[=^]", after(match)) else "by"


@rule("letter", r"([A-Z]{2,20})(?:'?s|'S)\b")
def _plural_in_capitals(match: Match) -> str:
    shouted = match[0].isupper()
    words = "okay" if match[1] == "OK" else in_capitals(match[1], shouted)
    return f"{words} 's" if " " in words or "'" in match[0] else match[0]


@rule("letter", r"(?:[Ee]|[Cc]o|[Dd]e|[Bb]i|[Tt]ri|[Uu]h)-([a-z]{2,20})\b")
def _prefixed(match: Match) -> str | None:
    """Before a hyphen, these have their full vowels."""
    prefix, joined = match[0][: -len(match[1]) - 1].lower(), match[0].replace("-", "")
    if match[0].lower() == "co-op":
        return None
    if is_known(joined) or prefix in ("de", "tri"):
        return joined
    return None


@rule("letter", rf"{_LETTER}{{1,40}}(?:'{_LETTER}{{1,20}}){{0,3}}(?:(?<=in)'(?!\w))?")
def _word(match: Match) -> str:
    word = match[0]
    if word.endswith("'") and (is_known(word[:-1]) or not is_known(word[:-1] + "g")):
        word = word[:-1]
    touches = before(match)[-1:].isdigit() or after(match)[:1].isdigit()
    if len(word) == 1:
        joined = re.search(r"\w[&/]$|[A-Z\d]-$", before(match)) or re.match(
            r"[&/+]|-(?![a-z]+ing\b|[a-z]+-)\w", after(match)
        )
        is_word = (word.lower() in "ai" and not (touches or joined)) or not word.isascii()
        return word if is_word else spell(word)
    if word.isupper() and "'" not in word:
        joined = before(match).endswith("&") or after(match).startswith("&")
        if word == "ID" or ((joined or touches) and len(word) == 2):
            return spell(word)
        if word == "AM" and before(match).endswith("I "):
            return word
        return in_capitals(word, _is_shouted(match))
    if touches and len(word) <= 3 and plain_letters(word) not in SHORT_WORDS - FUNCTION_WORDS:
        return spell(word)
    return word if "'" in word and not word.endswith("'s") else _possessive(word)


def _possessive(word: str) -> str:
    stem = word.removesuffix("'s")
    parts = mixed_case(stem)
    return word if parts == stem else parts + " 's" * (stem != word)


@rule("letter", "[Α-ω]")
def _greek(match: Match) -> str | None:
    return GREEK.get(match[0].lower())
