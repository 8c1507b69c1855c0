"""Dates and decades."""

import re

from avtts_frontend.normalise.numerals import in_pairs, ordinal, plural, two_digits
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    full_stop,
    is_plural,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.normalise.short_forms import MONTH_NAMES, MONTHS
from avtts_frontend.vocabulary import AUXILIARIES, word_set

_DAY = r"(3[01]|[12]\d|0?[1-9])(?i:st|nd|rd|th)?"
_BEFORE_DAYS = word_set("""on by due until till since from before after dated date: due: monday
    tuesday wednesday thursday friday saturday sunday mon tue wed thu fri""")


def year(written: str) -> str:
    """A year of two or four digits."""
    return in_pairs(written) if len(written) != 2 else two_digits(int(written)) or "two thousand"


def date(month: int, day: int, in_year: str = "", day_first: bool = False) -> str | None:
    """A date, or None if there can be no such day. Day 0 is the whole month."""
    if not (1 <= month <= 12 and day <= 31):
        return None
    name, number = MONTH_NAMES[month - 1], ordinal(day) if day else ""
    words = f"the {number} of {name}" if day_first and day else f"{name} {number}"
    return f"{words} {year(in_year)}" if in_year else words


@rule("digit", r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?:T(?=\d\d:)|\b(?![-/.]\d))")
def _year_first(match: Match) -> str | None:
    words = date(int(match[3]), int(match[4]), match[1])
    return words and words + " at" * match[0].endswith("T")


@rule("digit", r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)\b(?![-/.]\d)")
def _year_last(match: Match) -> str | None:
    first, second = int(match[1]), int(match[3])
    is_padded = len(match[1]) == len(match[3]) == 2
    if not first or not second or (match[2] != "/" and len(match[4]) == 2 and not is_padded):
        return None
    words = date(first, second, match[4]) or date(second, first, match[4], day_first=True)
    return words and _without_second_article(match, words)


@rule("digit", r"(\d\d?)/(\d\d?|(?:19|20)\d\d)\b(?!/)")
def _month_with_slash(match: Match) -> str | None:
    cued = word_before(match).lower().rstrip(",") in _BEFORE_DAYS
    if len(match[2]) == 4:
        is_date = cued or len(match[1]) == 2 or word_before(match).lower() in ("in", "expires")
        return date(int(match[1]), 0, match[2]) if is_date else None
    is_fraction = int(match[1]) < int(match[2]) <= 4 and word_before(match).lower() in (
        "by",
        "from",
    )
    if match[0] == "9/11" or is_fraction or word_after(match) in ("of", "cup", "inch"):
        return None
    return date(int(match[1]), int(match[2])) if cued or match[1][0] == "0" else None


@rule("digit", rf"{_DAY}(?: ?[-–] ?{_DAY})?([ -]?)([A-Za-z]{{3,9}})\b(\.?)(?:-(\d{{4}}|\d\d)\b)?")
def _day_and_month(match: Match) -> str | None:
    written = match[4].lower()
    if written not in MONTHS or re.match(r" \d\d?\b(?![:.]\d)", after(match)):
        return None
    if match[4] in ("may", "march", "mar") and not match[5] and word_after(match):
        return None
    days = " to the ".join(ordinal(int(day)) for day in (match[1], match[2]) if day)
    words = _without_second_article(match, f"the {days} of | {MONTHS[written]}")
    stop = " ." if match[5] and written == MONTHS[written] else full_stop(match, before_names=True)
    return f"{words} {year(match[6])}" if match[6] else words + stop


@rule(
    "digit", rf"(?<=[A-Za-z.][ -]){_DAY}(?: ?[-–] ?{_DAY})?\b(?:,? ([12]\d{{3}})\b|(?![.,:]\d|%))"
)
def _day_after_month(match: Match) -> str | None:
    written = re.split("[-–]", word_before(match).removesuffix("-"))[-1]
    month = written.lower().removesuffix(".")
    if month not in MONTHS or (written.endswith(".") and month == MONTHS[month]):
        return None
    following = word_after(match)
    if not match[3] and (written in ("may", "march") or word_before(match, 2).lower() == "in"):
        is_verb = written == "march" and word_before(match, 2) in AUXILIARIES
        if is_plural(following) or is_verb:
            return None
    days = " to ".join(ordinal(int(day)) for day in (match[1], match[2]) if day)
    return f"{days} | {year(match[3])}" if match[3] else days


@rule("digit sign", r"(?:(?<!\w)'(?=\d\d'?s))?(?!1000)(\d{3}0|\d0)'?s\b")
def _decade(match: Match) -> str | None:
    if match[1] == "00":
        return "two thousands"
    is_duration = re.search(
        r"(?i)\b(?:for|after|every|takes?|took|timeout of|wait|within) $", before(match)
    )
    return None if is_duration and len(match[0]) == 3 else plural(in_pairs(match[1]))


@rule("sign", r"(?<!\w)'(\d\d)\b(?!')")
def _short_year(match: Match) -> str:
    return year(match[1])


@rule("digit", r"(1[5-9]\d\d|20\d\d)/(\d{4})\b(?![/.,]\d)")
def _two_years(match: Match) -> str | None:
    is_next = int(match[2]) == int(match[1]) + 1
    return f"{year(match[1])} to {year(match[2])}" if is_next else None


@rule("digit", r"(1[1-9]\d\d|20\d\d)[-–/](\d\d)\b(?![-/.,]\d|%)")
def _season(match: Match) -> str | None:
    if int(match[2]) > int(match[1]) % 100 or int(match[2]) == 0:
        return f"{year(match[1])} to {year(match[2])}"
    return date(int(match[2]), 0, match[1])


def _without_second_article(match: Match, words: str) -> str:
    return words.removeprefix("the ") if word_before(match).lower() == "the" else words
