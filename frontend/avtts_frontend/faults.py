"""Passing over faulty markup. A chat's reply may speak of a tag, or hold half of a pair."""

import re

from avtts_frontend.errors import TextError
from avtts_frontend.markup import format_of
from avtts_frontend.records import Notice, Span

MOST_FAULTS = 50
"""That are passed over in one text, or in one piece of it. Each has it read again."""
_OPENER = re.compile(r"<!--|<[^<>]*>?|\[[^][]*\]")


def fault_notice(text: str, error: TextError) -> Notice:
    """What to skip, so that an error is gone. SSML must be right, so its errors are raised."""
    if not error.span or format_of(text) == "ssml":
        raise error
    opener = _OPENER.match(text, error.span[0])
    span = opener.span() if opener else error.span
    written = text[slice(*span)]
    return Notice("fault", f'Skipped "{written[:40]}", which is faulty markup.', span, written)


def blanked(text: str, span: Span) -> str:
    """A text with spaces in a span, so that the rest keeps its places."""
    return text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]
