"""Text normalisation: what is said for numbers, abbreviations, symbols and the like.

Rules are tried in the order of their modules here, and in each in the order they are written.
"""

from functools import cache
from importlib import import_module

from avtts_frontend.normalise.abbreviations import NOT_PLAIN
from avtts_frontend.normalise.rules import RULES, Rule

__all__ = ["NOT_PLAIN", "read_at"]

_MODULES = {
    "digit": ("web", "codes", "dates", "times", "money", "places", "measures", "numbers"),
    "letter": ("web", "codes", "money", "places", "abbreviations", "roman", "words"),
    "sign": ("codes", "dates", "money", "measures", "numbers", "symbols", "punctuation"),
}
_ENDS_WORD = ' .,;:!?")'


@cache
def _rules(start: str) -> list[Rule]:
    """The rules for one kind of first character. Plain prose never needs most of them."""
    names = [import_module(f"{__name__}.{module}").__name__ for module in _MODULES[start]]
    return [rule for name in names for rule in RULES[name] if start in rule.starts]


@cache
def _punctuation_rules() -> list[Rule]:
    return RULES[import_module(f"{__name__}.punctuation").__name__]


def read_at(text: str, start: int, stop: int) -> tuple[int, str]:
    """Read what stands at `start` of a folded text: where it ends, and what is said for it."""
    first = text[start]
    if first in _ENDS_WORD and text[start + 1 : start + 2] in _ENDS_WORD:
        rules = _punctuation_rules()
    else:
        rules = _rules("digit" if first.isdecimal() else "letter" if first.isalpha() else "sign")
    for rule in rules:
        if (match := rule.pattern.match(text, start, stop)) and (
            spoken := rule.read(match)
        ) is not None:
            return match.end(), spoken
    return start + 1, ""
