"""A text without its markup, whether it is Markdown, SSML, a web page or captions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Excerpt
from avtts_frontend.markup.markdown import markdown_excerpts, markdown_reopening
from avtts_frontend.records import Span

_ROOT = re.compile(
    r"(?is)[\s\ufeff]*+(?=(?:<\?[^>]{0,200}>\s*+|<!--.*?-->\s*+){0,99}+"
    r"<(?:!DOCTYPE\s+)?(?:(?P<ssml>(?:\w+:)?speak)|html|head|body)(?![\w:-]))"
)
CAPTIONS = re.compile(r"[\s\ufeff]*+(?:WEBVTT\b|(?:\d++\s++)?\[?\d\d?:\d\d[\d:.,]*+ *+-->)")

Format = Literal["markdown", "ssml", "html", "captions"]


class WrittenWord(NamedTuple):
    """What stands between two spaces, as a reader sees it: with punctuation, without markup."""

    text: str
    span: Span
    ends_block: bool
    """Whether it is the last of a paragraph, heading, list item or SSML sentence."""
    ends_cell: bool = False
    """Whether it is the last of a table's cell."""


def format_of(text: str) -> Format:
    """Plain text counts as Markdown."""
    if root := _ROOT.match(text):
        return "ssml" if root["ssml"] else "html"
    return "captions" if CAPTIONS.match(text) else "markdown"


def excerpts(text: str, whole: bool = True) -> Iterator[Excerpt]:
    """The excerpts of a text, lazily. Unless it is `whole`, they show what is still open."""
    if text.startswith(("{\\rtf1", "%PDF-")):
        raise TextError("This is an RTF or PDF document. Save it as plain text.")
    match format_of(text):
        case "ssml":
            from avtts_frontend.markup.ssml import ssml_excerpts

            return ssml_excerpts(text, text.index("<"), whole)
        case "html":
            from avtts_frontend.markup.pages import page_excerpts

            return page_excerpts(text)
        case "captions":
            from avtts_frontend.markup.pages import flowing_excerpts
            from avtts_frontend.markup.transcripts import without_cues

            return flowing_excerpts(without_cues(text))
    return markdown_excerpts(text, whole)


def reopening(text: str) -> str:
    """A short text without words that leaves open the same markup as Markdown or SSML does."""
    if format_of(text) != "ssml":
        return markdown_reopening(text)
    from avtts_frontend.markup.ssml import ssml_reopening

    return ssml_reopening(text)


def written_words(text: str, whole: bool = True) -> Iterator[WrittenWord]:
    """A text as it should be shown, as in subtitles."""
    for excerpt in excerpts(text, whole):
        spans = [
            (match[0], excerpt.span(*match.span()))
            for match in re.finditer(r"[^\s\0-\x1f]+", excerpt.text)
        ]
        closed = any(token.ends_block for token in excerpt.directions)
        cells = [token.span[0] for token in excerpt.directions if token.kind == "cell"]
        for number, (word, span) in enumerate(spans, 1):
            is_last = number == len(spans)
            ends_cell = not is_last and any(span[1] <= at < spans[number][1][0] for at in cells)
            yield WrittenWord(word, span, closed and is_last, ends_cell)
