"""Written text into tokens: plain words as they stand, and everything else by rule."""

import re
from collections.abc import Iterator
from heapq import merge

from avtts_frontend.characters import folded
from avtts_frontend.excerpts import Excerpt
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.normalise import read_at
from avtts_frontend.normalise.short_forms import NOT_PLAIN
from avtts_frontend.records import Span
from avtts_frontend.tokens import Token

_NEXT = re.compile(
    r""" ?(?:([A-Z]?[a-z]++(?:'[a-z]++)?+)(?=[ ,;!?")]|[.:](?![^ "])|$)(?!\.? \d++:\d)|(?=[^ ]))""",
)
_ENDING = re.compile(r"'[sS]\b")
_IS_PLAIN = re.compile(r"[A-Za-z][A-Za-z']{0,40}").fullmatch
_MAX_PLAIN = 40


def scan(excerpt: Excerpt, lexicon: Lexicon | None = None) -> Iterator[Token]:
    """The tokens of an excerpt, with those of its markup among them."""
    excerpt = prepared(excerpt, lexicon)
    tokens: list[Token] = []
    start = 0
    for first, last in excerpt.muted():
        tokens += _scan(excerpt, start, first, lexicon)
        start = last
    tokens += _scan(excerpt, start, len(excerpt.text), lexicon)
    directions = list(excerpt.directions)
    if not tokens or not directions or directions[0].span[0] > tokens[-1].span[0]:
        return iter(tokens + directions)
    return merge(directions, tokens, key=lambda token: token.span[0])


def prepared(excerpt: Excerpt, lexicon: Lexicon | None) -> Excerpt:
    """An excerpt with all its directions. The rules can read whatever those leave."""
    return folded(_with_entries(excerpt, lexicon) if lexicon else excerpt)


def _with_entries(excerpt: Excerpt, lexicon: Lexicon) -> Excerpt:
    """An entry for a whole formula or piece of code comes before our own reading of it."""
    directions: list[Token] = []
    ranges, done = excerpt.muted(), 0
    for token in excerpt.directions:
        if token.kind == "mute":
            written = excerpt.text[slice(*next(ranges))]
            if token.text and (phones := lexicon.get(written)):
                directions += [token, Token("word", written, token.span, phones)]
                done = token.span[1]
        if token.span[0] >= done:
            directions.append(token)
    return excerpt._replace(directions=tuple(directions))


def scan_text(text: str) -> Iterator[Token]:
    """The tokens of a short text that has no markup."""
    return scan(Excerpt.plain(text))


def spoken_text(text: str) -> str:
    """What is said for such a text, in the notation of rules. Unreadable words stay as they are."""
    forms = {"word": "{}", "unreadable": "{}", "letter": "{}.", "ending": "'s", "break": ","}
    return " ".join(forms.get(token.kind, "").format(token.text) for token in scan_text(text))


def checked_tokens(spoken: str, span: Span) -> list[Token]:
    """As `spoken_tokens`, for words that may hold any character."""
    return [
        part._replace(span=span)
        for token in spoken_tokens(spoken, span)
        for part in (
            [token]
            if _IS_PLAIN(token.text) or token.kind in ("break", "stop", "ending")
            else scan_text(token.text)
        )
    ]


def spoken_tokens(spoken: str, span: Span) -> list[Token]:
    """Tokens for what a rule gave, in the notation that `normalise.rules` describes."""
    tokens = []
    for word in spoken.split():
        if word in (".", "?", "!"):
            tokens.append(Token("stop", word, span))
        elif word.endswith(","):
            tokens.append(Token("break", word[0], span))
        elif word in ("'s", "-s"):
            tokens.append(Token("ending", word.lstrip("-"), span))
        elif word.endswith("-"):
            tokens.append(Token("stutter", word[:-1], span))
        else:
            tokens.append(Token("letter" if word[-1] == "." else "word", word.rstrip("."), span))
    return tokens


def _scan(excerpt: Excerpt, at: int, stop: int, lexicon: Lexicon | None) -> list[Token]:
    text, starts, ends, _ = excerpt
    tokens = []
    while match := _NEXT.match(text, at, stop):
        word, end = match[1], match.end()
        at = end - len(word or "")
        if lexicon and (entry := lexicon.match(text, at, stop)):
            end, phones = entry
            tokens.append(Token("word", text[at:end], excerpt.span(at, end), phones))
        elif word and len(word) <= _MAX_PLAIN and word.lower() not in NOT_PLAIN:
            tokens.append(Token("word", word, (starts[at], ends[end - 1])))
        elif (
            at
            and (text[at - 1].isalnum() or text[at - 1] in ".+#" or not tokens)
            and _ENDING.match(text, at, stop)
        ):
            end = at + 2
            tokens.append(Token("ending", "'s", excerpt.span(at, end)))
        else:
            end, spoken = read_at(text, at, stop)
            parts, written = spoken.split("|"), text[at:end].split(" ")
            if len(parts) != len(written) or not all(written):
                parts, written = [" ".join(parts)], [text[at:end]]
            for part, characters in zip(parts, written, strict=True):
                tokens += spoken_tokens(part, excerpt.span(at, at + len(characters)))
                at += len(characters) + 1
        at = end
    return tokens
