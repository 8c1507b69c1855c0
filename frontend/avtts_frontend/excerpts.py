"""Excerpts: short runs of text without markup, in which each character knows where it came from."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from avtts_frontend.records import Span
from avtts_frontend.tokens import Token

MAX_EXCERPT = 2000
"""Characters. Working on this much at a time is what keeps reading lazy and linear."""

# Where to cut, best first. A cut ends no sentence, but rules cannot see across it.
_CUTS = (
    r"(?s).* [a-z]{7,20}[.?!] +(?=[A-Z][a-z])",
    r"(?s).* [a-z]{1,20} [a-z]{1,20}[,.]? +(?=[A-Za-z][a-z]{0,20} [a-z]{1,20} )",
    r"(?s).*\s",
)

Edit = tuple[int, int, str]
"""A range of an excerpt's characters, and what takes their place."""


class Piece(NamedTuple):
    """Text that a reader sees. Where it is not as long as its span, it stands for all of it."""

    text: str
    span: Span


Event = Piece | Token


class Excerpt(NamedTuple):
    text: str
    starts: list[int]
    """For each character, where it starts in the input."""
    ends: list[int]
    directions: tuple[Token, ...] = ()
    """The tokens that markup adds, in order."""

    @classmethod
    def plain(cls, text: str) -> "Excerpt":
        return cls(text, list(range(len(text))), list(range(1, len(text) + 1)))

    def span(self, start: int, end: int) -> Span:
        """Where some of the excerpt's characters are in the input."""
        return self.starts[start], self.ends[end - 1]

    def edited(self, edits: Iterable[Edit]) -> "Excerpt":
        """The excerpt after some edits, which come in order and do not overlap."""
        parts, starts, ends, done = [], [], [], 0
        for start, end, new in edits:
            parts += [self.text[done:start], new]
            starts += self.starts[done:start] + [self.starts[start]] * len(new)
            ends += self.ends[done:start] + [self.ends[end - 1]] * len(new)
            done = end
        if not parts:
            return self
        text = "".join(parts) + self.text[done:]
        return Excerpt(text, starts + self.starts[done:], ends + self.ends[done:], self.directions)

    def muted(self) -> Iterator[tuple[int, int]]:
        """The ranges of its characters that other tokens speak for."""
        for token in self.directions:
            if token.kind == "mute":
                yield (
                    bisect_left(self.starts, token.span[0]),
                    bisect_left(self.starts, token.span[1]),
                )

    def masked(self, filler: str) -> str:
        """Its text, with a filler for each muted character."""
        parts, done = [], 0
        for start, end in self.muted():
            parts += [self.text[done:start], filler * (end - max(start, done))]
            done = max(end, done)
        return "".join(parts) + self.text[done:]

    def directed(self, tokens: Iterable[Token]) -> "Excerpt":
        """The excerpt with more directions."""
        directions = sorted([*tokens, *self.directions], key=lambda token: token.span[0])
        return self._replace(directions=tuple(directions))


def cell_edge(at: int) -> list[Event]:
    """What parts two cells of a table. Its character is a space that no rule reads across."""
    return [Token("cell", "", (at, at)), Piece("\x1f", (at, at + 1))]


def gather(events: Iterable[Event]) -> Iterator[Excerpt]:
    """Join pieces into excerpts, which end with their block or when they grow long."""
    text = ""
    starts: list[int] = []
    ends: list[int] = []
    directions: list[Token] = []
    for event in events:
        if isinstance(event, Token):
            # A "mute" stays with the tokens and the pieces that follow it.
            is_crowded = len(directions) > MAX_EXCERPT and event.kind in ("mute", "mark", "style")
            if event.ends_block:
                directions.append(event)
            if event.ends_block or is_crowded:
                yield Excerpt(text, starts, ends, tuple(directions))
                text, starts, ends, directions = "", [], [], []
            if not event.ends_block:
                directions.append(event)
            continue
        start, end = event.span
        text += event.text
        exact = len(event.text) == end - start
        starts += range(start, end) if exact else [start] * len(event.text)
        ends += range(start + 1, end + 1) if exact else [end] * len(event.text)
        while len(text) > MAX_EXCERPT:
            cuts = (re.match(pattern, text[:MAX_EXCERPT]) for pattern in _CUTS)
            cut = next((m.end() for m in cuts if m and m.end() > MAX_EXCERPT // 4), MAX_EXCERPT)
            count = bisect_left(directions, starts[cut], key=lambda token: token.span[0])
            yield Excerpt(text[:cut], starts[:cut], ends[:cut], tuple(directions[:count]))
            text, starts, ends = text[cut:], starts[cut:], ends[cut:]
            directions[:count] = [
                token
                for token in directions[:count]
                if token.kind == "mute" and token.span[1] > starts[0]
            ]
    yield Excerpt(text, starts, ends, tuple(directions))
