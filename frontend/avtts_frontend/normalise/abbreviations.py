"""Abbreviations and initials."""

import re

from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    full_stop,
    is_name,
    rule,
    spell,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import (
    FUNCTION_WORDS,
    LABELS,
    SENTENCE_OPENERS,
    TITLES,
    table,
    word_set,
)

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {name[:size]: name for name in _MONTH_NAMES.split() for size in (3, 9)} | {
    "sept": "september"
}
STREETS = table("""st Street, ave Avenue, av Avenue, blvd Boulevard, rd Road, dr Drive, ln Lane,
    ct Court, pl Place, sq Square, hwy Highway, pkwy Parkway, expy Expressway, fwy Freeway,
    ter Terrace, cir Circle""")
_DAYS = table("""mon Monday, tue Tuesday, tues Tuesday, wed Wednesday, thu Thursday, thur Thursday,
    thurs Thursday, fri Friday, sat Saturday, sun Sunday""")
_BEFORE_NUMBERS = table("""no number, nos numbers, p page, pp pages, pg page, vol volume,
    vols volumes, ch chapter, chap chapter, sec section, sect section, fig figure, figs figures,
    eq equation, art article, para paragraph, ext extension, apt apartment, ste suite, rm room,
    fl floor, rte route, rt route, c circa, ca circa, est established, op opus, ver version,
    tel telephone, ep episode, pt part, ref reference, b born, d died, pop population, max maximum,
    min minimum""")
# These are no words, so they need no period.
_ALWAYS = table("""etc et cetera, vs versus, approx approximately, dept department, govt government,
    inc incorporated, corp corporation, ltd limited, bros brothers, jr junior, sr senior, ok okay,
    assn association, intl international, misc miscellaneous, avg average, blvd boulevard,
    hwy highway, pkwy parkway, bldg building, attn attention, appt appointment, acct account,
    asst assistant, mgr manager, mgmt management, mfg manufacturing, qty quantity, amt amount,
    tbsp tablespoon, tsp teaspoon, lbs pounds, hrs hours, mins minutes, yrs years, pls please,
    plz please, thx thanks, incl including, excl excluding, esq esquire, cf compare, viz namely,
    mph miles per hour, kg kilograms, km kilometers, aka A. K. A., asap A. S. A. P., phd P. H. D.,
    tv T. V., btw by the way, fyi F. Y. I., api A. P. I., url U. R. L., cpu C. P. U., usa U. S. A.,
    uk U. K., usb U. S. B., faq F. A. Q., diy D. I. Y., ui U. I.""")
_WITH_PERIOD = table("""co company, univ university, esp especially, assoc associate, ft feet,
    oz ounces, lb pound, hr hour, yr year, wk week, pkg package, natl national, ed edition,
    eds editors, calif California, fla Florida, ariz Arizona, colo Colorado, conn Connecticut,
    mich Michigan, minn Minnesota, okla Oklahoma, tenn Tennessee, wis Wisconsin, ibid ibid,
    al al""")
_DOTTED = table("e.g for example, i.e that is, w.r.t with respect to")
_SLASHED = table(
    "w/ with, w/o without, c/o care of, b/c because, n/a N. A., y/o year old, and/or and or"
)
# These stand before what they introduce, so a capital after them starts no sentence.
_LEADING = word_set("vs cf viz approx incl excl attn aka esp avg")

NOT_PLAIN = frozenset(
    {*TITLES, *STREETS, *_DAYS, *_BEFORE_NUMBERS, *_ALWAYS, *_WITH_PERIOD, *"efghijklmnoqrstuvwxyz"}
    | {"ii", "iii", "iv", "vi", "vii", "viii", "ix"}
    | {short for short, name in MONTHS.items() if short != name}
) - {"i"}
"""Words in lower case that a rule may read otherwise than as they stand."""


@rule("letter", r"(?i:(w/o|c/o|b/c|n/a|y/o|and/or)\b|(w/))")
def _slashed(match: Match) -> str:
    return _SLASHED[match[0].lower()]


@rule("letter", r"(?:[A-Za-z]\.|Ph\. ?(?=D)){1,8}(?:[A-Za-z]|Sc|Phil|Ed)\b(?![-'][a-z]{2})\.?")
def _dotted(match: Match) -> str:
    """Such as "e.g.", "U.S." and "Ph.D."."""
    if words := _DOTTED.get(match[0].lower().removesuffix(".")):
        return words
    return spell(match[0]) + full_stop(match, before_names=match[0].islower())


@rule("letter", r"[A-Z]\.(?= )")
def _initial(match: Match) -> str | None:
    previous, following = word_before(match), word_after(match)
    in_run = re.match(r" [A-Z]\. ", after(match)) or re.fullmatch(r"[A-Z]\.", previous)
    if not in_run and (previous.lower() in LABELS or (match[0] == "I." and not is_name(previous))):
        return None
    is_initial = in_run or is_name(following) or following.islower()
    return spell(match[0]) + full_stop(match) if is_initial else None


@rule("letter", r"([A-Za-z]{1,6})(?:\.(?![a-z.])|(?![\w']))")
def _abbreviation(match: Match) -> str | None:
    short = match[1].lower()
    if short not in NOT_PLAIN or before(match)[-1:].isdigit():
        return None
    return (
        _street(match, short)
        or _title(match, short)
        or _calendar(match, short)
        or _other(match, short)
    )


def _street(match: Match, short: str) -> str | None:
    if short not in STREETS:
        return None
    previous, following = word_before(match), word_after(match)
    is_numbered = re.fullmatch(r"\d+(?:st|nd|rd|th)", previous)
    if not is_numbered and not (is_name(previous) and match[1][0].isupper() and match[1] != "CT"):
        is_plain = (
            short in ("ave", "rd", "st")
            and previous.isalpha()
            and previous.lower() not in FUNCTION_WORDS
        )
        if not is_plain or (
            short == "st" and (is_name(following) or not re.search(r"\d|\bon ", before(match)))
        ):
            return None
    elif short in TITLES and is_name(following) and not is_numbered:
        # "Elm St. Louis waved" or "Visit St. Louis": a number or a preposition makes it a street.
        cue = r"(?:\d|\b(?i:on|down|along|onto|off)) (?:[A-Z][\w.]* ){1,3}$"
        if not re.search(cue, before(match)):
            return None
    goes_on = re.fullmatch("Apt|Suite|Ste|Unit|North|South|East|West|[NS]?[EW]?", following)
    return STREETS[short] + full_stop(match, before_names=not goes_on or following == "")


def _title(match: Match, short: str) -> str | None:
    if short not in TITLES:
        return None
    following, has_period = word_after(match), match[0].endswith(".")
    if (
        short in ("mr", "mrs", "dr", "prof")
        and (match[1] != "DR" or following.isupper())
        and (match[1] != "MR" or has_period or following.isupper())
    ):
        return TITLES[short] + (full_stop(match) if short == "dr" or not following else "")
    if match[1].islower():
        return "saint" if short == "st" and has_period and following else None
    if match[1].isupper() and not (has_period and following.isupper()):
        return None
    is_word = short in ("gen", "rep", "rev", "hon", "col", "brig", "sen") and not has_period
    names = following[:1].isupper() and (following not in SENTENCE_OPENERS or len(following) == 1)
    return TITLES[short] if names and not is_word else None


def _calendar(match: Match, short: str) -> str | None:
    if not (name := MONTHS.get(short) or _DAYS.get(short)):
        return None
    previous, rest = word_before(match), after(match)
    if short in _DAYS:
        neighbours = (
            re.split(r"\W+", rest + " ")[1:2] + re.split(r"\W+", " " + before(match))[-2:-1]
        )
        is_clear = (
            (
                short not in ("sat", "sun", "wed", "mon", "thu")
                or (short in ("wed", "mon") and match[0].endswith("."))
            )
            or any(
                word.lower() in _DAYS or word.lower() in MONTHS
                for word in neighbours
                if word.istitle()
            )
            or re.match(r",? \d", rest)
        ) and match[1][0].isupper()
    else:
        is_clear = (
            short not in ("jan", "mar", "jun", "sep")
            or re.match(r"[ -]'?\d", rest)
            or re.fullmatch(r"\d\d?(?:st|nd|rd|th)?|(?i:in|since|until)|.*-", previous)
            or re.match(r"[-–][A-Z][a-z]{2}\b", rest)
        )
    return name + full_stop(match) if is_clear else None


def _other(match: Match, short: str) -> str | None:
    has_period, rest = match[0].endswith("."), after(match)
    if short in _BEFORE_NUMBERS and re.match(r" ?#?\d| [IVX]{2,4}\b", rest):
        is_word = short in (
            "no",
            "art",
            "pop",
            "est",
            "max",
            "min",
            "chap",
            "sect",
            "op",
            "ref",
            "pt",
            "ca",
            "fl",
        )
        needs_period = is_word or len(short) == 1
        is_answer = short == "no" and (
            (match[1] == "no" and word_before(match) in ("said", "say", "says", "was", "or"))
            or (re.match(r" \d+ (?:people|of)\b", rest) and not word_before(match))
        )
        is_initial = len(short) == 1 and (
            match[1].isupper() or (short != "p" and not re.match(r" ?\d{3}", rest))
        )
        if (has_period or not needs_period) and not (is_answer or is_initial):
            return _BEFORE_NUMBERS[short]
    if (
        short == "v"
        and is_name(word_before(match))
        and word_after(match)[:1].isupper()
        and match[1] == "v"
    ):
        return "versus"
    if short in _ALWAYS and (match[1] not in ("SR", "KM", "CF", "BTW") and not match[1] == "Ui"):
        if short in _LEADING:
            return _ALWAYS[short]
        is_word = "." in _ALWAYS[short] or short in ("ok", "mph", "kg", "km")
        stop = (
            " ." * has_period
            if is_word
            else full_stop(match, before_names=short not in ("bros", "dept"))
        )
        return _ALWAYS[short] + stop
    if short == "co" and not has_period:
        return "company" if match[1] == "Co" and word_before(match) in ("&", "and") else None
    if (
        short in _WITH_PERIOD
        and has_period
        and not (match[1] in ("Ed", "Al", "Oz") or match[1].isupper())
    ):
        return _WITH_PERIOD[short] + (
            "" if short in _LEADING else full_stop(match, before_names=True)
        )
    return None
