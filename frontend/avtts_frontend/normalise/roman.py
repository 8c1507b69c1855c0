"""Roman numerals, where they are meant as numbers."""

import re

from avtts_frontend.normalise.numerals import cardinal, in_pairs, ordinal
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    is_name,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import LABELS, word_set

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_WELL_FORMED = "M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_RANKS = word_set("King Queen Pope Emperor Empress Tsar Czar Kaiser Prince Sultan Pharaoh Duke")
_RULERS = word_set("""Albert Alexander Alfonso Benedict Boniface Carlos Catherine Charles Christian
    Clement Constantine Darius David Edward Elizabeth Felipe Ferdinand Francis Frederick George
    Gregory Gustav Harald Henry Innocent Isabella Ivan James John Joseph Leo Leopold Louis Ludwig
    Mary Mehmed Napoleon Nicholas Otto Paul Peter Philip Pius Ramses Ramesses Richard Robert Sam
    Thomas Urban Victor Wilhelm William""")
_LETTERED = word_set(
    "vitamin plan option model series gate row letter size side point team group exhibit"
)
_NOT_NUMERALS = word_set(
    "XL XXL XXX XX CC CD CV DC MC MD MI MM LI DI CI MIX DIV CLI MCL DVI CM ML MV DL DX CX LX"
)


def roman_value(written: str) -> int:
    """The value of a Roman numeral in capitals, or 0 if it is not one."""
    if not re.fullmatch(_WELL_FORMED, written):
        return 0
    values = [_VALUES[letter] for letter in written]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=False))


@rule("letter", r"(?:[IVXLCDM]{1,15}|[ivx]{1,5})(?!\w|'(?!s\b)\w)")
def _roman(match: Match) -> str | None:
    written, previous, following = match[0], word_before(match), word_after(match)
    if not (value := roman_value(written.upper())) or written in ("L", "C", "D", "M"):
        return None
    label = (
        previous.lower().removesuffix(".")
        if previous.lower() in ("vol.", "fig.")
        else previous.lower()
    )
    is_labelled = (label in LABELS or label.removesuffix("s") in LABELS) and label not in _LETTERED
    is_item = re.fullmatch(r"\(?", before(match)[-2:].strip()) and re.match(r"[.)] ", after(match))
    if written.islower():
        return (
            cardinal(value)
            if (
                len(written) > 1
                and written != "xi"
                and (written != "vi" or is_item)
                and written[:2] != "xx"
            )
            else None
        )
    if written == "I":
        # As a pronoun it has a verb after it.
        ends = (
            not following or following in ("of", "and", "in", "is", "to") or following[0].isupper()
        )
        if is_labelled and (
            previous[0].isupper()
            and (ends or word_before(match, 2) == "World" or word_before(match, 2).islower())
        ):
            return "one"
        is_ruler = word_before(match, 2) in _RANKS or (
            previous in _RULERS
            and (
                following in ("", "of")
                or (
                    previous in ("Elizabeth", "Napoleon")
                    and following in ("was", "reigned", "died", "ruled")
                )
            )
        )
        if (
            is_labelled
            and label in ("type", "phase", "class", "stage")
            and following in ("diabetes", "error", "trial", "trials", "cancer")
        ):
            return "one"
        return (
            "the first"
            if is_ruler and is_name(previous)
            else "one"
            if is_item and not before(match)
            else None
        )
    if (
        is_labelled
        and not (written == "XL" and label in ("size", "type"))
        and (written != "X" or previous[0].isupper())
    ):
        return cardinal(value)
    if written in _NOT_NUMERALS:
        return None
    is_person = previous in _RULERS or word_before(match, 2) in _RANKS
    is_heir = is_name(word_before(match, 2)) and word_before(match, 2) in _RULERS and value <= 4
    if is_name(previous) and (is_person or is_heir) and value < 40:
        return f"the {ordinal(value)}"
    if len(written) == 1 or written in ("IV", "VI", "XI", "IX", "XV"):
        is_sequel = (
            is_name(previous) and written != "X" and not after(match).startswith(("-", ". "))
        )
        return (
            cardinal(value)
            if (is_sequel and (len(written) > 1 or not following[:1].isupper()))
            or (is_item and not before(match) and written != "X")
            else None
        )
    return in_pairs(str(value)) if value > 1000 else cardinal(value)
