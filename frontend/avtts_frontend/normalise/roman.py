"""Roman numerals, where they are meant as numbers."""

import re

from avtts_frontend.normalise.numerals import cardinal, in_pairs, ordinal
from avtts_frontend.normalise.rules import (
    Match,
    before,
    followed,
    is_name,
    preceded,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import LABELS, RANKS, word_set

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_WELL_FORMED = "M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_FORENAMES = word_set("""Albert Alexander Alfonso Benedict Boniface Carlos Catherine Charles
    Christian Clement Constantine Darius David Edward Elizabeth Felipe Ferdinand Francis Frederick
    George Gregory Gustav Harald Henry Innocent Isabella Ivan James John Joseph Leo Leopold Louis
    Ludwig Mary Mehmed Napoleon Nicholas Otto Paul Peter Philip Pius Ramses Ramesses Richard Robert
    Sam Thomas Cyrus Xerxes Justinian Maximilian Manuel Pedro Umberto Haakon Olaf Suleiman
    Selim Seti Ptolemy Thutmose Theodosius Rudolf Conrad Baldwin Andrew Stephen Casimir
    Urban Victor Wilhelm William""")
_NUMBERED = LABELS - word_set("""vitamin plan option model series gate row letter size side point
    team group exhibit""")
_NUMBERED_TOO = word_set("page pages pp. p. vols. chs. centuries grades classes types")
_BEFORE_RULERS = word_set("under of and by when succeeded reign while that")
_ALSO_INITIALS = word_set("IV VI IX XI XV V")
_MOSTLY_INITIALS = word_set("""X XL XXX XX CC CD CV DC MC MD MI MM LI DI CI MIX DIV CLI MCL CM ML MV
    DL DX CX LX""")


def roman_value(written: str) -> int:
    """The value of a Roman numeral in capitals, or 0 if it is not one."""
    if not re.fullmatch(_WELL_FORMED, written):
        return 0
    values = [_VALUES[letter] for letter in written]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=False))


def _is_numbered(match: Match) -> bool:
    """Whether a word such as "Chapter" or "Vol." comes before."""
    label = word_before(match).lower()
    return label in ("vol.", "fig.", "art.", "ch.", "pt.") or not _NUMBERED.isdisjoint(
        (label, label.removesuffix("s"))
    )


def _may_be_pronoun(match: Match) -> bool:
    """Whether an "I" after a forename may start a clause, as in "I told Henry I liked it"."""
    if followed(
        match, r"'s| (?:is|has|the|an?|and|in|to|as|at|by|on|with|for|from|who|[A-Z]\w+)\b"
    ):
        return False
    if followed(
        match, r" (?:was|became) (?:the )?(?i:king|queen|emperor|tsar|pope|crowned|succeeded)"
    ):
        return False
    if followed(
        match, r" (?:am|have|think|know|guess|mean|hope|want|need|love|do|don't|can|will)\b"
    ):
        return True
    clause = re.split(r"[.?!;]", before(match))[-1]
    is_cued = word_before(match, 2).lower() in _BEFORE_RULERS or re.search(r"\b[IVX]{2,}\b", clause)
    is_cued = is_cued or re.search(r"(?:\d|[a-z] \w+,) \w+ $", clause)
    return not is_cued or bool(re.search(r"\b(?:I|[Mm]y|me|told|tell)\b", clause))


def _opens_item(match: Match) -> bool:
    return before(match) in ("", "(") and followed(match, r"[.)] ")


@rule("letter", r"WW(II?|[12])\b")
def _world_war(match: Match) -> str:
    return "World War " + cardinal(roman_value(match[1]) or int(match[1]))


@rule(
    "letter",
    r"([IVXLC]{1,8}|[ivxl]{1,8})(?: ?[-–] ?| (to|and|or|through) )([IVXLC]{1,8}|[ivxl]{1,8})"
    r"(?![\w'-])",
)
def _range(match: Match) -> str | None:
    low, high = roman_value(match[1].upper()), roman_value(match[3].upper())
    is_cued = _is_numbered(match) or word_before(match).lower() in _NUMBERED_TOO
    is_clear = not match[2] and high < 40 and len(match[1] + match[3]) > 2
    if not 0 < low < high or match[1].islower() != match[3].islower() or not (is_cued or is_clear):
        return None
    if word_before(match) in _FORENAMES:
        return f"the {ordinal(low)} to the {ordinal(high)}"
    return f"{cardinal(low)} | {match[2] or 'to'} | {cardinal(high)}"


@rule("letter", r"I(?!\w|'(?!s\b)|\.\w)")
def _one(match: Match) -> str | None:
    """Nearly always this is the pronoun, which has a verb after it."""
    previous, following = word_before(match), word_after(match)
    has_no_verb = not following.islower() or following in ("of", "and", "in", "is", "to")
    if _is_numbered(match):
        is_title = previous[0].isupper() and (has_no_verb or preceded(match, r"\w \w+ "))
        is_term = followed(match, r" (?:diabetes|errors?|trials?|cancer|clinical)\b")
        return "one" if is_title or is_term else None
    is_reigning = previous in _FORENAMES and (
        followed(match, r"[.,;:)]|$| (?:of|reigned|ruled|died)\b| \(")
        or preceded(match, r"(?:^|[.?!] )\w+ ")
        or not _may_be_pronoun(match)
    )
    if is_reigning or (word_before(match, 2) in RANKS and is_name(previous)):
        return "the first"
    return "one" if _opens_item(match) else None


@rule("letter", r"(?:[IVXLCDM]{2,15}|[VX])(?!\w|'(?!s\b)\w)")
def _in_capitals(match: Match) -> str | None:
    written, previous, earlier = match[0], word_before(match), word_before(match, 2)
    if not (value := roman_value(written)):
        return None
    if _is_numbered(match) and (previous[0].isupper() or written not in _MOSTLY_INITIALS):
        return cardinal(value)
    is_person = previous in _FORENAMES or earlier in RANKS or (earlier in _FORENAMES and value < 5)
    if is_person and is_name(previous) and value < 30:
        return f"the {ordinal(value)}"
    if written in _ALSO_INITIALS:
        is_sequel = is_name(previous) and not followed(match, r"-|\.? [A-Z]" if value == 5 else "-")
        return cardinal(value) if is_sequel or _opens_item(match) else None
    if written in _MOSTLY_INITIALS:
        return None
    return in_pairs(str(value)) if value > 1000 else cardinal(value)


@rule("letter", r"(?:x?(?:i{2,3}|iv|vi{2,3}|ix)|(?<=\()vi|xvi?)(?![\w'])")
def _in_lower_case(match: Match) -> str:
    return cardinal(roman_value(match[0].upper()))
