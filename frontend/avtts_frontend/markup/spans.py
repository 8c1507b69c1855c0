"""Code and formulas: text that is shown one way, while other tokens speak for it."""

import re
from collections.abc import Iterator

from avtts_frontend.excerpts import Event, Piece
from avtts_frontend.records import Span
from avtts_frontend.scanning import checked_tokens
from avtts_frontend.tokens import Token

_LATEX_COMMENT = re.compile(
    r"(?<!\S)%(?! of\b)(?=[^\r\n%]{0,80}?(?<![\\A-Za-z])[A-Za-z]{3})[^\r\n]*+"
)


def code_events(code: str, span: Span) -> Iterator[Event]:
    """Where the code is as long as its span, each word keeps its own place."""
    from avtts_frontend.normalise.source_code import spoken_code

    exact = len(code) == span[1] - span[0]
    code = re.sub(r"\s", " ", code)
    yield Token("mute", "read", span)
    for start, end, spoken in spoken_code(code):
        yield from checked_tokens(spoken, (span[0] + start, span[0] + end) if exact else span)
    yield Piece(code, span)


def formula_tokens(formula: str, span: Span, before: str) -> list[Token]:
    from avtts_frontend.maths.speech import spoken_formula

    return [Token("mute", "read", span), *checked_tokens(spoken_formula(formula, before), span)]


def formula_events(
    formula: str, span: Span, displayed: bool = False, before: str = ""
) -> list[Event]:
    """A formula in LaTeX. One that is displayed on a line of its own ends a phrase."""
    from avtts_frontend.maths.latex import shown

    formula = _LATEX_COMMENT.sub("", formula)
    after = [Token("break", "", (span[1] - 1,) * 2)] if displayed else []
    return [*formula_tokens(formula, span, before), Piece(shown(formula) or " ", span), *after]
