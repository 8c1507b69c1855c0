"""Punctuation: where phrases and sentences end."""

import re

from avtts_frontend.normalise.rules import Match, after, before, rule

_CLOSERS = r"""["')\]]*+"""


@rule("sign", rf"\.(?: ?\.)++(?![?!]){_CLOSERS}")
def _ellipsis(match: Match) -> str:
    return "." if re.match(r""" ?$| ["'(]?(?!I\b)[A-Z]""", after(match)) else "-,"


@rule("sign", rf"[.?!]++{_CLOSERS}")
def _stop(match: Match) -> str:
    mark = "?" if "?" in match[0] else "!" if "!" in match[0] else "."
    if re.fullmatch(r"\d{1,3}|[IVX]{1,4}", before(match)):
        return ","  # The number of an item in a list.
    # The sentence goes on in: "Why?" he asked.
    goes_on = re.match(r"[,;]| [a-z]", after(match)) and (
        match[0][-1] in "\"')]" or after(match)[0] != " "
    )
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
