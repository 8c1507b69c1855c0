"""Abbreviations and initials."""

import re

from avtts_frontend.normalise.rules import (
    Match,
    followed,
    full_stop,
    is_name,
    preceded,
    rule,
    spell,
    word_after,
    word_before,
)
from avtts_frontend.normalise.short_forms import (
    ALWAYS,
    BEFORE_NUMBERS,
    DAYS,
    INITIALISMS,
    MONTHS,
    NEWS_STATES,
    NOT_PLAIN,
    STREETS,
    WITH_PERIOD,
)
from avtts_frontend.vocabulary import (
    FUNCTION_WORDS,
    LABELS,
    RANKS,
    SENTENCE_OPENERS,
    TITLES,
    table,
    word_set,
)

_DOTTED = table("e.g for example, i.e that is, w.r.t with respect to, a.k.a A. K. A.")
_SLASHED = table("""w/ with, w/o without, c/o care of, b/c because, n/a N. A., y/o year old,
    and/or and or""")
_CONTRACTED = table("gov't government, int'l international, nat'l national, cont'd continued")
_ALSO_WORDS = word_set("""no art pop est max min chap sect op ref pt ca fl gen rep rev hon col brig
    sen p b c d tab arts cl reps""")
"""These are abbreviations only with their period."""
_ALSO_NAMES = word_set("sat sun wed mon thu jan mar jun sep")
"""These are days and months only among other parts of a date."""
_LEADING = word_set("vs cf viz approx incl excl attn esp avg eg ie asst assoc dist")
"""These introduce something, so they never end a sentence."""
_LINK = "(?:[ ,/–-]{1,3}|,? (?:and|or|to|through|thru|&) )"
_NEIGHBOURS = "|".join(short.title() for short in (*DAYS, *MONTHS) if len(short) == 3)


@rule("letter", r"(?i:(?:w/o|c/o|b/c|n/a|y/o|and/or)\b|w/)")
def _slashed(match: Match) -> str:
    return _SLASHED[match[0].lower()]


@rule("letter", rf"(?i:{'|'.join(_CONTRACTED)})\b")
def _contracted(match: Match) -> str:
    return _CONTRACTED[match[0].lower()]


@rule("letter", r"(?:(?<=, )|(?<=[DRI]-))(W\. ?(?=Va))?([A-Z][a-z]{1,3})\.")
def _news_state(match: Match) -> str | None:
    state, previous = NEWS_STATES.get(match[2].lower()), word_before(match)
    is_person = match[2] in ("Miss", "Pa", "Del", "Tex") and not followed(match, r"[,)]| [a-z]")
    if not state or is_person or not (previous.endswith("-") or is_name(previous[:-1])):
        return None
    return "West " * bool(match[1]) + state + full_stop(match, before_names=True)


@rule("letter", r"(?<=[\w)] )(?:ft|feat)\.(?= [A-Z])|(?<=\()(?:ft|feat)\.")
def _featuring(match: Match) -> str | None:
    previous = word_before(match)
    return "featuring" if is_name(previous) or match.string[match.start() - 1] == "(" else None


@rule("letter", r"(?:INT|EXT)\.(?=/| [A-Z]{2})")
def _scene_heading(match: Match) -> str:
    return "interior ," if match[0] == "INT." else "exterior ,"


@rule("letter", r"(?:[A-Za-z]\.|LL\.|Ph\. ?(?=D)){1,8}(?:[A-Za-z]|Sc|Ed)\b(?![-'][a-z]{2})\.?")
def _dotted(match: Match) -> str:
    """Such as "e.g.", "U.S." and "Ph.D."."""
    words = _DOTTED.get(match[0].lower().removesuffix("."))
    return words or spell(match[0]) + full_stop(match, before_names=match[0].islower())


@rule("letter", r"[A-Z]\.(?= )")
def _initial(match: Match) -> str | None:
    previous, following = word_before(match), word_after(match)
    in_run = followed(match, r" [A-Z]\. ") or preceded(match, r"\b[A-Z]\. ")
    is_pronoun = match[0] == "I." and not is_name(previous)
    is_numeral = match[0] in ("I.", "V.", "X.") and word_before(match, 2) in RANKS
    if not in_run and (previous.lower() in LABELS or is_pronoun or is_numeral):
        return None
    is_initial = in_run or is_name(following) or following.islower()
    return spell(match[0]) + full_stop(match) if is_initial else None


@rule("letter", r"(?<!\d)([A-Za-z]{1,6})(?:(\.)(?![a-z.])|(?![\w']))")
def _abbreviation(match: Match) -> str | None:
    short = match[1].lower()
    if short not in NOT_PLAIN or (short in _ALSO_WORDS and not match[2]):
        return None
    readers = (_street, _title, _day_or_month, _before_number, _anywhere)
    return next(filter(None, (read(match, short) for read in readers)), None)


def _street(match: Match, short: str) -> str | None:
    if short not in STREETS or match[1] == "CT":
        return None
    previous, following = word_before(match), word_after(match)
    # In "Visit St. Louis" no number or preposition leads up to it, so it is a title.
    in_address = preceded(match, r"(?:\d|\b(?i:on|down|along|onto|off)) (?:[A-Z][\w.]* ){1,3}")
    if re.fullmatch(r"\d+(?:st|nd|rd|th)", previous):
        if short == "cir":
            return "Circuit"  # A court of appeals.
        is_street = True
    elif is_name(previous) and not match[1].islower():
        is_street = in_address or short not in TITLES or not is_name(following)
        is_street |= previous in ("Main", "Wall", "High")
    else:
        has_name = previous.isalpha() and previous.lower() not in FUNCTION_WORDS
        in_lower_case = preceded(match, r"(?:\d|\bon) (?:\w+ ){1,2}") and not is_name(following)
        is_street = has_name and (short in ("ave", "rd") or (short == "st" and in_lower_case))
    goes_on = followed(match, r" (?:Apt|Suite|Ste|Unit|North|South|East|West|[NS][EW]?|[EW])\b")
    return STREETS[short] + full_stop(match, before_names=not goes_on) if is_street else None


def _title(match: Match, short: str) -> str | None:
    following = word_after(match)
    if short not in TITLES or (match[1].isupper() and not (match[2] or following.isupper())):
        return None
    if short in ("mr", "mrs", "dr", "prof"):
        return TITLES[short] + (full_stop(match) if short == "dr" or not following else "")
    if match[1].islower():
        return "saint" if match[0] == "st." and following else None
    has_name = following[:1].isupper() and (following not in SENTENCE_OPENERS or following == "A")
    return TITLES[short] if has_name and match[1].isupper() <= following.isupper() else None


def _day_or_month(match: Match, short: str) -> str | None:
    name = MONTHS.get(short) or (match[1][0].isupper() and DAYS.get(short))
    if not name or (short == "sun" and word_before(match).lower() == "the"):
        return None
    in_date = (
        followed(match, rf"[ -]'?\d|, \d\d?(?:/|\w{{0,2}} [A-Z])|{_LINK}(?:{_NEIGHBOURS})")
        or (short in DAYS and preceded(match, r"\b(?:Mon|Tue|Thu|Fri)(?:r?s)?\b[^?!]{1,30}"))
        or (short in DAYS and followed(match, r" (?:morning|afternoon|evening|night|at \d)|: \d"))
        or preceded(match, rf"\b(?:{_NEIGHBOURS})(?:[a-z]*day|[sr]{{1,2}})?\.?{_LINK}")
        or preceded(match, r"\b(?i:in|since|until) " if short in MONTHS else r"\b(?i:on|next) ")
        or (short in DAYS and preceded(match, r"\b(?i:every|last|this|by|until|closed|open|due) "))
    )
    return name + full_stop(match) if in_date or short not in _ALSO_NAMES else None


def _before_number(match: Match, short: str) -> str | None:
    if match[0] == "Sec." and word_after(match) == "of":
        return "secretary"
    number = (
        r" ?#?\d| (?:[IVX]{2,4}|[ivx]{2,6}|[iv](?=[-–]))\b"
        + r"| ?[(\[]\d| [VX]\b| I[,.]" * match[1].istitle()
    )
    if short not in BEFORE_NUMBERS or not followed(match, number):
        return None
    if match[1].islower() and short in _ALSO_WORDS | {"fig"} and word_before(match) == "a":
        return None
    is_answer = match[1] == "no" and preceded(match, r"\b(?:said|says?|was|or) ")
    is_letter = len(short) == 1 and match[1] != "p" and not followed(match, r" ?\d{3}")
    return None if is_answer or is_letter else BEFORE_NUMBERS[short]


def _anywhere(match: Match, short: str) -> str | None:
    if match[1] == "v" and preceded(match, r"\b[A-Z\d][\w.']* ") and followed(match, r" [A-Z\d]"):
        return "versus"
    if match[1] == "Co" and not match[2]:
        return "company" if word_before(match) in ("&", "and") else None
    if match[1] == "VS" and word_after(match) == "Code":
        return spell(short)
    if short in INITIALISMS or short == "ok":
        return ("okay" if short == "ok" else spell(short)) + " ." * bool(match[2])
    words = ALWAYS.get(short) or (match[2] and WITH_PERIOD.get(short))
    is_other = match[1] in ("Ed", "Al", "Oz") or (match[1].isupper() and len(short) == 2)
    if not words or (is_other and short != "vs"):
        return None
    return words if short in _LEADING else words + full_stop(match, short not in ("bros", "dept"))
