"""Speech as stories write it: stutters, and words with letters left out."""

import re

from avtts_frontend.normalise.rules import Match, rule
from avtts_frontend.vocabulary import table

_ELIDED = table("th the, t to, o of, an and, ol old, d do, y you, wi with")
_NO_STUTTERS = re.compile(
    r"(?i)t-(?:test|table|top|tube)|[bcdfgkmnprsvz]-(?:ball|cell|section|clamp|day|score|value)"
)


@rule("letter", r"(?i)((?:([b-df-hj-np-tv-z]{1,3})-)(?:\2-){0,4})(?=(\2[a-z']{1,20}))")
def _stutter(match: Match) -> str | None:
    """Each false start is marked with a hyphen, and is said as the start of the word after it."""
    if _NO_STUTTERS.match(match.string, match.start()):
        return None
    return f"{match[2].lower()}- " * match[1].count("-")


@rule(
    "letter",
    r"(?<![\w'])(?i:(th|t|o|an|ol|wi))'(?= (?!clock)[A-Za-z])|(?i:(th|t|d|y))'(?=[a-z]{3})"
    r"(?!all|know|you\b)",
)
def _elided(match: Match) -> str | None:
    opening = match.string.rfind("'", max(0, match.start() - 60), match.start())
    is_quoted = opening >= 0 and match.string[opening - 1 : opening] in " (" and match[1]
    return None if is_quoted else _ELIDED[(match[1] or match[2]).lower()]
