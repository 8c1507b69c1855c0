"""Order the prompts so that any first part of them makes a good corpus.

They are those that people read for their own voices, and more in `prompts.txt`, written by a
language model: lessons, technical terms, an assistant's replies, and short concrete words.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from pathlib import Path

from avtts.corpus.prompts import Context, Prompt, choose_prompts, pool
from avtts_frontend import read

EXTRA = Path(__file__).with_name("prompts.txt")
SHARES = {"question": 0.10, "long": 0.09, "short": 0.07, "other": 0.74}
"""Of the prompts, while each kind lasts. Coverage alone would put off long and short ones."""


def script() -> list[str]:
    """Every prompt, the most useful first, with each kind spread evenly through them."""
    prompts = [_with_wider_contexts(prompt) for prompt in (*pool(), *pool(EXTRA))]
    counts: Counter[str] = Counter()
    places = {}
    for prompt in choose_prompts(inf, among=prompts):
        kind = _kind(prompt.text)
        counts[kind] += 1
        places[prompt.text] = counts[kind] / SHARES[kind]
    return sorted(places, key=places.__getitem__)


def _kind(text: str) -> str:
    if text.endswith("?"):
        return "question"
    words = len(text.split())
    return "long" if words > 13 else "short" if words < 4 else "other"


def _with_wider_contexts(prompt: Prompt) -> Prompt:
    """A synthetic speaker never tires, so its script can go beyond diphones."""
    return replace(prompt, contexts=prompt.contexts.union(_wider_contexts(prompt.text)))


def _wider_contexts(text: str) -> Iterator[Context]:
    """Whole words, and triphones with their stress, in which a word's edge counts as a phone."""
    for sentence in read(text):
        yield from (("position", "word", word.text) for word in sentence.words)
        phones = ["#", *(phone for word in sentence.words for phone in (*word.phones, "#"))]
        yield from (("stress", *phones[first : first + 3]) for first in range(len(phones) - 2))
