"""Street addresses."""

import re

from avtts_frontend.normalise.numerals import digits, in_pairs
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    followed,
    full_stop,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.normalise.short_forms import STREETS
from avtts_frontend.vocabulary import FUNCTION_WORDS, table, word_set

_STATES = table("""AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado,
    CT Connecticut, DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois,
    IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland,
    MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri, MT Montana,
    NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York,
    NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania,
    RI Rhode Island, SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah,
    VT Vermont, VA Virginia, WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, DC D. C.""")
_ALSO_OTHER_THINGS = word_set("OK OR IN ME HI OH ID LA MD MA MS PA CO")
_CITIES = word_set("""Portland Eugene Salem Tulsa Indianapolis Honolulu Columbus Cleveland
    Cincinnati Boise Orleans Rouge Baltimore Bethesda Annapolis Boston Cambridge Springfield
    Philadelphia Pittsburgh Denver Boulder City""")
_DIRECTIONS = table(
    "N North, S South, E East, W West, NE Northeast, NW Northwest, SE Southeast, SW Southwest"
)
_KINDS = STREETS.keys() | {kind.lower() for kind in STREETS.values()} | {"way", "broadway"}
_STREET = re.compile(r" ((?:(?:[A-Z][A-Za-z']*\.?|\d+(?:st|nd|rd|th)) ){0,4}[A-Za-z]+)")


def _street_follows(match: Match) -> bool:
    street = _STREET.match(after(match))
    words = street[1].lower().replace(".", "").split() if street else []
    return bool(words) and (
        words[0] == "broadway"
        or (words[0] not in FUNCTION_WORDS and not _KINDS.isdisjoint(words[1:]))
    )


@rule("digit letter", r"(?:(\d{1,5}) |(?<=[a-z.] ))([NS][EW]?|[EW])\b\.?")
def _direction(match: Match) -> str | None:
    name = _DIRECTIONS[match[2]]
    if match[1]:
        return f"{in_pairs(match[1])} | {name}" if _street_follows(match) else None
    previous = word_before(match).lower()
    if previous in ("on", "at", "to", "along") and _street_follows(match):
        return name
    is_last = previous.rstrip(".") in _KINDS and len(match[2]) == 2
    return name + " ." * match[0].endswith(".") if is_last else None


@rule("digit", r"\d{3,5}(?=[A-Z]? [A-Z\d])")
def _house_number(match: Match) -> str | None:
    return in_pairs(match[0]) if _street_follows(match) or after(match)[:1].isalpha() else None


@rule("letter", r"(?<=[°\"″'′])([NSEW])\b|(?<=[°\"″'′] )([NSEW])\b")
def _bearing(match: Match) -> str | None:
    return _DIRECTIONS[match[0]] if re.search(r"\d°[\d .'′\"″]*$", before(match)) else None


@rule("letter", r"([A-Z]{2})\b(?:,? (\d{5})(?:-(\d{4}))?\b)?")
def _state(match: Match) -> str | None:
    state, town = _STATES.get(match[1]), word_before(match)
    if state and match[2] and town[:1].isupper():
        return f"{state} | {digits(match[2])}" + (f" , {digits(match[3])}" if match[3] else "")
    if not state or match[2] or not re.fullmatch(r"[A-Z][A-Za-z.'-]*[a-z],", town):
        return None
    if followed(match, r"-\w"):
        return None  # It starts a name, such as "AK-47".
    is_clear = match[1] not in _ALSO_OTHER_THINGS or town[:-1] in _CITIES
    in_address = re.search(r"\d.*, [A-Z][A-Za-z ]+, $", before(match)) and not word_after(match)
    return state + full_stop(match) if is_clear or in_address else None
