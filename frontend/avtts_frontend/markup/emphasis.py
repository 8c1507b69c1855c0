"""Markdown's asterisks and underscores. Paired ones ask for emphasis, and unpaired ones stay."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from avtts_frontend.excerpts import Excerpt
from avtts_frontend.tokens import Token

_MARKS = re.compile(r"\*++|_++")


class _Pair(NamedTuple):
    opener: int
    closer: int
    size: int


def emphasised(excerpt: Excerpt, may_go_on: bool) -> Excerpt:
    """An excerpt with directions in place of its marks of emphasis."""
    if not _MARKS.search(excerpt.text):
        return excerpt
    text = excerpt.masked("x")
    opened: dict[str, list[tuple[int, int]]] = {"*": [], "_": []}
    pairs = [
        pair
        for match in _MARKS.finditer(text)
        if excerpt.ends[match.start()] - excerpt.starts[match.start()] == 1  # Else it is escaped.
        for pair in _paired(text, *match.span(), opened[match[0][0]])
    ]
    waiting = [excerpt.starts[start] for runs in opened.values() for start, _ in runs if may_go_on]
    directions = [*_styles(excerpt, pairs), *(Token("open", "", (at, at)) for at in waiting)]
    edits = sorted((at, at + size, "") for *places, size in pairs for at in places)
    return excerpt.directed(directions).edited(edits)


def _paired(text: str, start: int, end: int, opened: list[tuple[int, int]]) -> Iterator[_Pair]:
    """Pair a run of marks with those that are open, or open it."""
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    if before.isalnum() and after.isalnum() and (text[start] == "_" or end - start == 1):
        return
    closes = not before.isspace() and (before.isalnum() or not after.isalnum())
    while closes and opened and start < end:
        first, last = opened.pop()
        count = min(last - first, end - start)
        yield _Pair(last - count, start, count)
        start += count
        if last - count > first:
            opened.append((first, last - count))
    if start < end and not after.isspace():
        opened.append((start, end))


def _styles(excerpt: Excerpt, pairs: list[_Pair]) -> Iterator[Token]:
    depths = [0, 0]
    edges = ((at, step, size > 1) for a, b, size in pairs for at, step in ((a, 1), (b, -1)))
    for at, step, strong in sorted(edges):
        depths[strong] += step
        span = (excerpt.starts[at],) * 2
        yield Token("style", "emphasis", span, value=1.5 if depths[1] else float(depths[0] > 0))
