"""Whether a question with "or" offers a choice, and so falls, or asks for yes or no."""

import re
from collections.abc import Sequence
from itertools import pairwise

_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_ABOUT = "|".join(f"{low} or {high}" for low, high in pairwise(_SMALL.split("|")))
_NUMBER = rf"(?:{_SMALL}|\w+teen|\w+ty|hundred|thousand)"
_NO_CHOICE = re.compile(
    r"\b(?:more or less(?= )|sooner or later|give or take|or (?:something|whatever|other\b(?! \w))"
    r"|or another$|or so\b"
    rf"|(?:{_ABOUT})(?= \w)|an? \w+ or two"
    rf"|{_NUMBER}(?: \w+){{0,2}} or (?:more|less|fewer|older|younger|over|under|above|below"
    r"|higher|lower|later|earlier|longer)(?= |$))"
)
"""An "or" that makes one vague thing of its two sides."""
_ANY_WILL_DO = re.compile(r"\b(?:any(?:one|body|thing|where)?|ever|either)\b|^\w+n't\b")
_SECOND_QUESTION = re.compile(
    r"\bor (?:not$|(?:am|is|are|was|were|do|does|did|have|has|can|could|shall|should|will|would)"
    r" (?:i|you|he|she|it|we|they|there|that|this)\b)"
)


def offers_choice(words: Sequence[str]) -> bool:
    """True of "Tea or coffee?", but not of "Any questions or comments?" or "In a day or two?"."""
    question = _NO_CHOICE.sub("", " ".join(words))
    if _SECOND_QUESTION.search(question):
        return True
    return "or" in question.split() and not _ANY_WILL_DO.search(question)
