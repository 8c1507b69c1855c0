"""Comments that Markdown hides as links that nothing uses: `[//]: # (a comment)`."""

import re
from itertools import takewhile

from avtts_frontend.errors import TextError
from avtts_frontend.source import place

_MAX_LENGTH = 20_000
"""Characters in one comment."""
_MAX_LINES = 50
"""Of one whose brackets or quotes do not pair up."""
_LINK = re.compile(
    r"\[(?:(?!\n[ \t\r]*+\n)[^][])*+\]:[ \t]*+(?:<>|#(?![^\s(\"'])|(?P<cut>\s*+\Z))[ \t]*+"
)
_TITLE = re.compile(
    r"(?:\r?\n[ \t>]*+)?(?:\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|\"(?:[^\"\\]|\\.)*+\")"
    r"[ \t]*+(?![^\r\n])"
)
"""Its brackets or quotes pair up, so it may hold an empty line."""
_CLOSERS = {"(": ")", '"': '"', "'": "'"}


class UndecidedError(Exception):
    """Only more text can tell where the comment ends."""


def comment_end(text: str, at: int, whole: bool) -> int | None:
    """The end of the last line of a comment that starts at `at`, if one does."""
    ahead = text[at : at + _MAX_LENGTH]
    link = _LINK.match(ahead)
    if not link or (whole and link["cut"] is not None):
        return None
    rest = ahead[link.end() :]
    title = _TITLE.match(rest)
    may_grow = not whole and len(ahead) < _MAX_LENGTH
    if may_grow and (title.end() == len(rest) if title else rest.lstrip()[:1] in "(\"'"):
        raise UndecidedError
    length = title.end() if title else _loose_title(rest)
    if length is None:
        raise TextError(
            f"At {place(text, at)}: this comment is never closed. "
            f"End it with {_CLOSERS[rest[0]]}, or put it in backticks.",
            (at, at + link.end()),
        )
    return at + link.end() + length


def _loose_title(text: str) -> int | None:
    """Its length to the first line of the paragraph that closes it, whatever it holds."""
    closer = _CLOSERS.get(text[:1], "")
    lines = list(takewhile(str.strip, text.split("\n", _MAX_LINES)[:_MAX_LINES])) or [""]
    for count, line in enumerate([lines[0][1:], *lines[1:]], 1):
        if line.rstrip().endswith(closer):
            return len("\n".join(lines[:count]).rstrip())
    return len(lines[0].rstrip()) if closer in lines[0][1:] else None
