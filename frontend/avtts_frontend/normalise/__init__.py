"""Text normalisation: what is said for numbers, abbreviations, symbols and the like.

Rules are tried in the order of their modules here, and in each in the order they are written.
Modules are imported, and patterns compiled, on first use: plain prose needs few of them.
"""

import re
from functools import cache
from importlib import import_module

from avtts_frontend.normalise.rules import RULES, Rule

_MODULES = {
    "digit": ("web", "verses", "codes", "dates", "times", "money", "places", "measures", "numbers"),
    "letter": (
        *("web", "verses", "codes", "money", "places", "measures", "dialogue", "abbreviations"),
        *("roman", "words"),
    ),
    "sign": ("codes", "dates", "money", "measures", "numbers", "symbols", "punctuation"),
    "symbol": ("symbols", "punctuation"),
    "punctuation": ("punctuation",),
}
# What stands at a place. A "sign" has a digit close after it, and a "symbol" has none.
_START = re.compile(
    r"""(?P<digit>\d)|(?P<letter>[^\W_¹²³⁰-⁹])"""
    r"""|(?P<punctuation>(?!(?<=\d)\.\.\.)[.,;:!?")](?![^ ".])|"[A-Za-z])"""
    r"|(?P<sign>.[ .a-fA-F-]{0,5}\d)|(?P<symbol>.)"
)


@cache
def _rules(start: str) -> list[Rule]:
    names = [import_module(f"{__name__}.{module}").__name__ for module in _MODULES[start]]
    wanted = start if start in ("digit", "letter") else "sign"
    return [rule for name in names for rule in RULES[name] if wanted in rule.starts]


def read_at(text: str, start: int, stop: int) -> tuple[int, str]:
    """Read what stands at `start` of a folded text: where it ends, and what is said for it."""
    kind = _START.match(text, start, stop)
    for rule in _rules(kind.lastgroup) if kind and kind.lastgroup else ():
        match = rule.pattern.match(text, start, stop)
        if match and (spoken := rule.read(match)) is not None:
            return match.end(), spoken
    return start + 1, ""
