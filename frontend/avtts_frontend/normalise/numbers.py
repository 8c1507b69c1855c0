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
    followed,
    is_plural,
    preceded,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import DETERMINERS, word_set

_BEFORE_YEARS = word_set("""in since from until till by before after during year circa early late
    mid spring summer fall autumn winter between through copyright ©""")
_BEFORE_AMOUNTS = word_set(
    "about over under nearly almost only approximately than least some = + × ÷"
)
_COUNTED = word_set("people men women children years days hours miles meters feet dollars times")
_BEFORE_NAMES = word_set(
    """room rm. flight route rte. highway hwy hwy. suite apartment apt. gate bus boeing interstate
    form windows"""
)
_BEFORE_CODES = (
    r"(?i:\b(?:end(?:ing|s) (?:in|with)|pin|id|code|passcode|password|zip|ext|extension"
    r"|call(?:ed)?|dial(?:ed)?"
    r"|(?:account|order|tracking|serial|confirmation|card|phone) n(?:umber|o))"
    r"(?: is| was|\.|:)? #?)"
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
    is_idiom = f"{top}/{bottom}" in ("24/7", "9/11", "7/11", "20/20", "50/50")
    if whole:
        is_mixed = len(whole) < 4 and 1 < bottom <= 64 and top < 64 and not is_idiom
        return fraction(top, bottom, whole) if is_mixed else None
    if is_idiom or (top + bottom == 100 and top % 5 == 0 and min(top, bottom) >= 20):
        return f"{cardinal(top)} {cardinal(bottom)}"
    is_score = (
        preceded(match, r"(?i:scored?|rat(?:ed|ing)|page|step|got)\b.{1,12}")
        or followed(match, " stars")
        or top == bottom > 1
        or (bottom == 10 and top > 1 and word_after(match) not in ("of", "inch"))
    )
    if is_score and top <= bottom and not match[4]:
        return f"{cardinal(top)} out of {cardinal(bottom)}"
    if bottom == 1 or (top > bottom > 16) or top > 100:
        return f"{decimal(match[2])} over {cardinal(bottom)}"
    return fraction(top, bottom)


@rule("digit", r"(\d\.\d\d?)/(5|10)\b(?![/.,]\d)")
def _rating(match: Match) -> str | None:
    is_rating = float(match[1]) <= int(match[2]) and not followed(match, " ?=")
    return f"{decimal(match[1])} out of {decimal(match[2])}" if is_rating else None


@rule("digit", rf"({NUMBER})[eE]([-+]?)(\d{{1,3}})\b")
def _scientific(match: Match) -> str:
    sign = "minus" * (match[2] == "-")
    return f"{decimal(match[1])} times ten to the power of {sign} {cardinal(int(match[3]))}"


@rule("digit", r"(\d{1,4}|10{0,2}(?:,000){1,3})'?s\b")
def _plural(match: Match) -> str:
    words = decimal(match[1]) if "," in match[1] else in_pairs(match[1])
    return plural(re.sub("^one (?=hundred$|thousand|.illion)", "", words))


@rule(
    "digit",
    r"\d{1,3}(?:,\d\d){1,3},\d{3}\b|\d{1,3}(?:'\d{3}){1,4}\b|\d{1,3}(?: \d{3})*? 000"
    r"(?: \d{3})*\b(?![-,.]?\d)",
)
def _grouped_otherwise(match: Match) -> str:
    return decimal(re.sub("[ ,']", "", match[0]))


@rule("digit", r"0([1-9])([0-5]\d)(?= (?:hours|hrs)\b)")
def _military_time(match: Match) -> str:
    return f"oh {in_pairs(match[1] + match[2])}"


@rule("digit sign", NUMBER)
def _number(match: Match) -> str:
    written, following = match[0], word_after(match)
    if not written.isdigit() or len(written) < 3:
        return decimal(written)
    is_amount = is_plural(following) or followed(match, f" (?:{SCALES})")
    is_long = len(written) > _MAX_UNGROUPED and not written.endswith("000")
    is_code = written == "911" or preceded(match, _BEFORE_CODES)
    if is_long or (is_code and (not is_amount or following == "calls")):
        return digits(written)
    is_name = before(match)[-1:].isalpha() or after(match)[:1].isalpha()
    is_course = len(written) == 3 and not is_amount and preceded(match, r"\b[A-Z]{2,4} ")
    is_status = re.fullmatch("[345][012][1-9]|410", written)
    is_name |= bool(is_status) and (
        preceded(match, r"\b(?i:an?|http|error|status|returns?|returned) ")
        or followed(match, r" (?i:error|page|not found|status|response|forbidden|redirect)")
    )
    is_name |= is_course or word_before(match).lower() in _BEFORE_NAMES
    return in_pairs(written) if is_name or _is_year(match, is_amount) else decimal(written)


def _is_year(match: Match, is_amount: bool) -> bool:
    year, previous = int(match[0]), word_before(match).lower()
    if previous in ("ad", "a.d.") or followed(match, r"(?: ?[-–] ?\d+)? ?(?:B\.?C|A\.?D|C\.?E)"):
        return year < 10_000
    is_sum = followed(match, r" ?[=+×÷*]| ?[-–] ?(?:\d+[A-Za-z%]|\d{3}\b|\d{5})")
    if not 1000 < year < 2100 or previous in _BEFORE_AMOUNTS or is_sum:
        return False
    if is_amount:  # "In 1999 prices rose" and "the 2008 elections", but "in 1500 villages".
        is_recent = 1950 < year < 2040 and word_after(match) not in _COUNTED
        is_cued = is_recent or previous in _BEFORE_YEARS or previous in DETERMINERS
        return is_cued and year > 1800 and year % 100 != 0
    return year >= 1100 or previous in _BEFORE_YEARS or previous == "of"
