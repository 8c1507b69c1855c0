"""A text without its markup, whether that is SSML or Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from avtts_frontend.errors import TextError
from avtts_frontend.markdown import markdown_passages
from avtts_frontend.passages import Passage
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


def passages(text: str) -> Iterator[Passage]:
    """The passages of a text, lazily."""
    if text.startswith(("{\\rtf1", "%PDF-")):
        raise TextError("This is an RTF or PDF document. Save it as plain text.")
    if ssml := _SSML.match(text):
        from avtts_frontend.ssml import ssml_passages

        return ssml_passages(text, ssml.end())
    return markdown_passages(text)


def written_words(text: str) -> Iterator[WrittenWord]:
    """A text as it should be shown, as in subtitles."""
    for passage in passages(text):
        found = list(re.finditer(r"[^\s\0-\x1f]+", passage.text))
        closed = any(token.ends_block for token in passage.directions)
        for match in found:
            yield WrittenWord(match[0], passage.span(*match.span()), closed and match is found[-1])
