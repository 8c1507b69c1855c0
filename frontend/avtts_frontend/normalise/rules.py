"""What a rule is, and how it looks around it.

A rule is a pattern and a function. Given a match, the function returns None to decline, or else
what is said, as items with spaces between them:

    word    a word                    A.      the name of a letter
    's -s   an ending for the last    |       parts that go with the match's own spaces
    . ? !   the end of a sentence     , ;, ?, the end of a phrase, with its mark
    b-      a false start of the next word
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from avtts_frontend.vocabulary import FUNCTION_WORDS, SENTENCE_OPENERS, word_set

Match = re.Match[str]
Reader = Callable[[Match], str | None]

_WINDOW = 60
"""Characters that a rule looks at on either side."""
_WORD_AFTER = re.compile(r" ?([A-Za-z][A-Za-z']{0,30})")
_NEXT_SENTENCE = re.compile(r"""["')\]]*+(?: ?$| ["']*+([A-Z][A-Za-z']{0,30})(\.?))""")
_ARTICLES = "a|an|the|its|their|his|her|my|our|your|this|each|every"
_NAME_ENDINGS = word_set("Co Corp Inc Ltd Day Boulevard Blvd Avenue Ave Journal")
_ADVERBS = word_set("""yesterday today tomorrow tonight last next back again ago away earlier later
    now then instead too already up down off out""")
_GIVING = "gave|gives?|given|paid|pays?|owe[ds]?|sen[dt]s?|costs?|len[dt]s?|offered|charged|left"
_PLURALS = word_set("people men women children feet teeth staff personnel police cattle sheep fish")


@dataclass(frozen=True)
class Rule:
    source: str
    starts: str
    read: Reader

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)


RULES: defaultdict[str, list[Rule]] = defaultdict(list)
"""The rules of each module that has been imported."""


def rule(starts: str, pattern: str) -> Callable[[Reader], Reader]:
    """Make a function a rule, tried where the text has a "digit", a "letter" or a "sign"."""

    def register(read: Reader) -> Reader:
        RULES[read.__module__].append(Rule(pattern, starts, read))
        return read

    return register


def before(match: Match) -> str:
    """The text just before a match."""
    return match.string[max(0, match.start() - _WINDOW) : match.start()]


def after(match: Match) -> str:
    """The text just after a match."""
    return match.string[match.end() : match.end() + _WINDOW]


def preceded(match: Match, pattern: str) -> bool:
    """Whether the text before a match ends with a pattern."""
    return bool(re.search(f"(?:{pattern})$", before(match)))


def followed(match: Match, pattern: str) -> bool:
    """Whether the text after a match starts with a pattern."""
    return bool(re.match(pattern, after(match)))


def word_before(match: Match, distance: int = 1) -> str:
    """An earlier word as written, with any punctuation that follows it."""
    words = before(match).rsplit(None, distance)
    return words[-distance].lstrip("\"'([") if len(words) >= distance else ""


def word_after(match: Match) -> str:
    """The next word as written, unless punctuation or a number comes first."""
    found = _WORD_AFTER.match(match.string, match.end())
    return found[1] if found else ""


def is_name(word: str) -> bool:
    """Whether a word is capitalised, and not just for starting a sentence."""
    return word[:1].isupper() and word[-1].isalpha() and word not in SENTENCE_OPENERS


def is_plural(word: str) -> bool:
    """Whether a word looks like a plural noun."""
    looks = word.islower() and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))
    return word in _PLURALS or (looks and word not in FUNCTION_WORDS)


def is_attribute(match: Match) -> bool:
    """Whether an amount describes the noun after it, as in "a $5 bill", and so is singular."""
    noun = word_after(match)
    if followed(match, "-[a-z]"):
        return True
    return (
        preceded(match, rf"\b(?i:{_ARTICLES}) (?:[\d.]+ ?[x×–-] ?)?")
        and bool(noun)
        and noun.lower() not in FUNCTION_WORDS
        and noun not in _ADVERBS
        and not noun.endswith("ed")
        and not (noun.endswith("ly") and preceded(match, r"\b[Tt]he "))
        and not preceded(match, rf"\b(?:{_GIVING}) her ")
    )


def full_stop(match: Match, before_names: bool = False) -> str:
    """A stop, if the period that ends a match also ends its sentence.

    It does before a word that is seldom a name, and with `before_names` before any capital.
    """
    following = match[0].endswith(".") and _NEXT_SENTENCE.match(match.string, match.end())
    if not following:
        return ""
    word = following[1]
    if word is None:
        return " ."
    is_initial = len(word) == 1 and following[2]
    may_open = before_names and word.partition("'")[0].istitle() and word not in _NAME_ENDINGS
    opens = word in SENTENCE_OPENERS or may_open
    return " ." * (opens and not is_initial)


def spell(letters: str) -> str:
    """Letters by their names."""
    return " ".join(f"{letter.upper()}." for letter in letters if letter.isalpha())
