"""A text without its markup, whether that is SSML or Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Excerpt
from avtts_frontend.markdown import markdown_excerpts
from avtts_frontend.records import Span

_SSML = re.compile(
    r"[\s\ufeff]*+(?=(?:<\?xml[^>]{0,200}>\s*+)?(?:<!--[^>]{0,2000}>\s*+){0,9}"
    r"<(?:speak(?![\w-])|!DOCTYPE\s+speak))",
    re.IGNORECASE,
)


class WrittenWord(NamedTuple):
    """What stands between two spaces, as a reader sees it: with punctuation, without markup."""

    text: str
    span: Span
    ends_block: bool
    """Whether it is the last of a paragraph, heading, list item or SSML sentence."""


def excerpts(text: str) -> Iterator[Excerpt]:
    """The excerpts of a text, lazily."""
    if text.startswith(("{\\rtf1", "%PDF-")):
        raise TextError("This is an RTF or PDF document. Save it as plain text.")
    if ssml := _SSML.match(text):
        from avtts_frontend.ssml import ssml_excerpts

        return ssml_excerpts(text, ssml.end())
    return markdown_excerpts(text)


def written_words(text: str) -> Iterator[WrittenWord]:
    """A text as it should be shown, as in subtitles."""
    for excerpt in excerpts(text):
        found = list(re.finditer(r"[^\s\0-\x1f]+", excerpt.text))
        closed = any(token.ends_block for token in excerpt.directions)
        for match in found:
            yield WrittenWord(match[0], excerpt.span(*match.span()), closed and match is found[-1])
