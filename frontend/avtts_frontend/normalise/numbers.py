"""Numbers that are no date, time, price, measure or code."""

import re

from avtts_frontend.normalise.numerals import (
    NUMBER,
    SCALES,
    cardinal,
    decimal,
    digits,
    fraction,
    in_pairs,
    ordinal,
    plural,
)
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    is_plural,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import word_set

_BEFORE_YEARS = word_set("""in since from until till by before after during year circa early late
    mid spring summer fall autumn winter between through copyright ©""")
_BEFORE_AMOUNTS = word_set(
    "about over under nearly almost only approximately than least some = + × ÷"
)
_BEFORE_NAMES = word_set(
    "room flight route highway suite apartment apt. gate bus boeing interstate form windows"
)
_BEFORE_CODES = re.compile(
    r"(?i)\b(?:ending (?:in|with)|ends (?:in|with)|pin|code|passcode|password|zip|ext|extension|call|dial"
    r"|called|dialed|(?:account|order|tracking|serial|confirmation|card|phone|reference) (?:number|no)"
    r"|id)(?: is| was|\.|:)? #?$"
)
_MAX_UNGROUPED = 7
"""Digits. A longer number without commas is a code, unless it is round."""


@rule("digit", r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?i:st|nd|rd|th)(s?)\b")
def _ordinal(match: Match) -> str:
    words = ordinal(int(match[1].replace(",", "")))
    return plural(words) if match[2] else words


@rule(
    "digit",
    r"(?<![\d/])(?:(\d{1,4})[ -])?(\d{1,4})/([1-9]\d{0,3})(?i:(st|nd|rd|th)s?)?(?![\w/]|\.\d)",
)
def _fraction(match: Match) -> str | None:
    whole, top, bottom = match[1], int(match[2]), int(match[3])
    if whole:
        if len(whole) > 3 or bottom == 1 or bottom > 64 or top > 63 or (top, bottom) == (24, 7):
            return None
        part = (
            fraction(top, bottom).replace("one half", "a half").replace("one quarter", "a quarter")
        )
        return f"{cardinal(int(whole))} and {part}"
    if match[0] in ("24/7", "9/11", "7/11") or (top == bottom and top in (20, 50)):
        return f"{cardinal(top)} {cardinal(bottom)}"
    context = before(match)[-25:] + after(match)[:10]
    if not match[4] and (
        (top == bottom > 1)
        or (bottom == 10 and top > 1 and word_after(match) not in ("of", "inch"))
        or (
            top <= bottom
            and re.search(r"(?i)\b(?:scor|rat(?:ed|ing)|stars|page|step|got)", context)
        )
    ):
        return f"{cardinal(top)} out of {cardinal(bottom)}"
    if bottom == 1 or (top > bottom > 16) or top > 100:
        return f"{decimal(match[2])} over {cardinal(bottom)}"
    return fraction(top, bottom)


@rule("digit", rf"({NUMBER})[eE]([-+]?)(\d{{1,3}})\b")
def _scientific(match: Match) -> str:
    sign = "minus" * (match[2] == "-")
    return f"{decimal(match[1])} times ten to the power of {sign} {cardinal(int(match[3]))}"


@rule("digit", r"(\d{1,4})'?s\b")
def _plural(match: Match) -> str:
    return plural(in_pairs(match[1]))


@rule("digit", r"\d{1,3}(?:,\d\d){1,3},\d{3}\b|\d{1,3}(?: \d{3})*? 000(?: \d{3})*\b(?![-,.]?\d)")
def _grouped_otherwise(match: Match) -> str:
    return decimal(re.sub("[ ,]", "", match[0]))


@rule("digit sign", NUMBER)
def _number(match: Match) -> str:
    written, previous, following = match[0], word_before(match).lower(), word_after(match)
    if not written.isdigit() or len(written) < 3:
        return decimal(written)
    is_amount = is_plural(following) or re.match(SCALES, following)
    is_long = len(written) > _MAX_UNGROUPED and not written.endswith("000")
    if is_long or (not is_amount and _BEFORE_CODES.search(before(match))) or written == "911":
        return (
            decimal(written)
            if is_amount and not is_long and following != "calls"
            else digits(written)
        )
    touches_letter = before(match)[-1:].isalpha() or after(match)[:1].isalpha()
    if touches_letter or previous in _BEFORE_NAMES or _is_year(match, previous, bool(is_amount)):
        return in_pairs(written)
    return decimal(written)


def _is_year(match: Match, previous: str, is_amount: bool) -> bool:
    year = int(match[0])
    if year <= 9999 and (
        re.match(r"(?: ?[-–] ?\d+)? ?(?:B\.?C|A\.?D|C\.?E)", after(match))
        or previous in ("ad", "a.d.")
    ):
        return True
    if not 1000 < year < 2100 or previous in _BEFORE_AMOUNTS or re.match(" ?[=+×÷*]", after(match)):
        return False
    if span := re.match(r" ?[-–] ?(\d+)([A-Za-z%]?)", after(match)):
        return len(span[1]) in (2, 4) and not span[2]
    if is_amount:
        is_recent = year > 1800 and year % 100 != 0
        return is_recent and (
            previous in _BEFORE_YEARS or previous in ("the", "its", "their", "his", "her")
        )
    return year >= 1100 or previous in _BEFORE_YEARS or previous == "of"
