"""Punctuation: where phrases and sentences end."""

import re

from avtts_frontend.dictionary import is_known
from avtts_frontend.normalise.rules import Match, after, before, followed, rule

_CLOSERS = r"""["')\]]*+"""
_SPEAKER = (
    r" (?:[A-Z][a-z]*\.? ){1,3}(?:said|says|asked|asks|cried|shouted|yelled|whispered|replied"
    r"|called|exclaimed|demanded|wondered)(?:[.,;]| [a-z]+ly[.,])"
)


@rule("sign", rf"\.(?: ?\.)++(?![?!]){_CLOSERS}")
def _ellipsis(match: Match) -> str:
    return "." if re.match(r""" ?$| ["'(]?(?!I\b)[A-Z]""", after(match)) else "-,"


@rule("sign", r"(?<=[A-Za-z])\.(?= [a-z]+\b)")
def _unlisted_abbreviation(match: Match) -> str | None:
    """Where sentences start with capitals, a short form with lower case after it ends none."""
    short = re.search(r"(?<= )[A-Za-z]{1,5}$", before(match))
    if not short or before(match).islower():
        return None
    if not is_known(short[0]):
        return ""
    return "," if short[0].istitle() else None


@rule("sign", rf"[.?!]++{_CLOSERS}")
def _stop(match: Match) -> str:
    mark = "?" if "?" in match[0] else "!" if "!" in match[0] else "."
    if re.fullmatch(r"\d{1,3}|[IVX]{1,4}", before(match)):
        return ","  # The number of an item in a list.
    # The sentence goes on in: "Why?" he asked.
    goes_on = re.match(r"[,;]| [a-z]", after(match)) and (
        match[0][-1] in "\"')]" or after(match)[0] != " "
    )
    goes_on = goes_on or (mark != "." and match[0][-1] in "\"'" and followed(match, _SPEAKER))
    return mark.replace(".", "") + "," if goes_on else mark


@rule("sign", r"[,;:]")
def _comma(match: Match) -> str:
    return match[0] + ","


@rule("sign", r"[-–—]{2,}|—|(?<![^ ])[-–]|[-–](?![^ \"])|[()[\]{}|]")
def _dash_or_bracket(match: Match) -> str:
    is_suspended = (
        match[0] == "-"
        and before(match)[-1:].isalnum()
        and re.match(" (?:and|or|to) ", after(match))
    )
    is_option = match[0] in ("-", "--") and before(match)[-1:] in " " and after(match)[:1].isalpha()
    is_call = match[0] in "([" and before(match)[-1:].isalnum() and not after(match)[:1].isupper()
    return "" if is_suspended or is_option or is_call else "-,"
