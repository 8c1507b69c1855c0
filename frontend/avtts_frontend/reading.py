"""Text into sentences: the stages of the front end, joined."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from avtts_frontend.characters import unreadable
from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Excerpt
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.markup import excerpts
from avtts_frontend.phrasing import Draft, drafts, phrase_kind
from avtts_frontend.pronouncing import pronounce
from avtts_frontend.records import Notice, Phrase, Sentence
from avtts_frontend.scanning import prepared, scan
from avtts_frontend.source import place
from avtts_frontend.tokens import Token

Notify = Callable[[Notice], object]

# Prose that has none of these has no formula, and need not wait for the code that finds them.
_KINDS_OF_SIGN = {"Sm", "No", "Lm", "Mn"}
_SIGN_OF_FORMULA = re.compile(
    r"[-=<>^|+*·△(!/](?:(?<![-(!/])|(?<=\b[fghPOΘΩ]\()|(?<=['′nsg]\()|(?<=[\dn)]!)"
    r"|(?:(?<=\b[b-z] [-/])|(?<=[\d)Α-ω][a-z] [-/])|(?<=[)Α-ω] [-/])) |(?<=\d[a-z]-)\d|(?<=\bd./)d"
    r"|(?<=[\da] -) [b-z]\b|(?<=Δ./)|(?<=\)/)|(?<=/\())|[′‖⌊⌈]"
)
_FUNCTION = re.compile(r" (?:sin|cos|tan|log|ln) (?![a-z]{2})")


def read(
    text: str, lexicon: Lexicon | None = None, *, notify: Notify | None = None, skip: bool = False
) -> Iterator[Sentence]:
    """The sentences of plain text, Markdown, SSML, a web page or captions. There may be none.

    It works only a little ahead of what it has given, so the first sentence comes at once, and a
    `TextError` comes when reading nears the fault. With `skip`, an unreadable word is no fault.
    `notify` is told of such words, of the first gloss, and of markup that is not followed.
    """
    for draft in drafts(sayable(read_tokens(text, lexicon), text, notify, skip)):
        yield sentence_of(draft, lexicon)


def skim(
    text: str, lexicon: Lexicon | None = None, notify: Notify | None = None, skip: bool = False
) -> Iterator[Token]:
    """The tokens of a text's markup. It meets the faults and notices of `read`, far sooner."""
    found = (prepared(_with_formulas(excerpt, text), lexicon) for excerpt in excerpts(text))
    return sayable((token for each in found for token in each.directions), text, notify, skip)


def read_drafts(
    text: str, lexicon: Lexicon | None = None, notify: Notify | None = None
) -> Iterator[Draft]:
    """The sentences of a text as words, before they have phones."""
    return drafts(sayable(read_tokens(text, lexicon), text, notify, skip=False))


def read_tokens(text: str, lexicon: Lexicon | None, whole: bool = True) -> Iterator[Token]:
    for excerpt in excerpts(text, whole):
        yield from scan(_with_formulas(excerpt, text), lexicon)


def _may_hold_formulas(prose: str) -> bool:
    kinds = () if prose.isascii() else map(unicodedata.category, set(prose))
    has_function = _FUNCTION.search(f" {prose}")
    return bool(
        has_function or _KINDS_OF_SIGN.intersection(kinds) or _SIGN_OF_FORMULA.search(prose)
    )


def _with_formulas(excerpt: Excerpt, text: str) -> Excerpt:
    if not _may_hold_formulas(prose := excerpt.masked("\0")):
        return excerpt
    from avtts_frontend.markup.spans import formula_tokens
    from avtts_frontend.maths.formulas import formulas, with_signs

    tokens: list[Token] = []
    prose = with_signs(prose)
    for start, end in formulas(prose):
        formula = prose[start:end]
        if not re.search(r"[_^]\{", formula):  # Where they group nothing, braces hold a set.
            formula = formula.replace("{", "⦃").replace("}", "⦄")
        span = excerpt.span(start, end)
        try:
            tokens += formula_tokens(formula, span, excerpt.text[max(0, start - 30) : start])
        except TextError as error:
            raise TextError(f"At {place(text, span[0])}: {error}", span) from None
    return excerpt.directed(tokens)


def sayable(
    tokens: Iterable[Token], text: str, notify: Notify | None, skip: bool
) -> Iterator[Token]:
    """The tokens of a text, less those that are faults or notices."""
    has_gloss = False
    for token in tokens:
        if token.kind not in ("unreadable", "gloss", "notice", "mute"):
            yield token
        elif token.kind == "mute":
            continue
        elif token.kind == "unreadable" and not skip:
            raise unreadable(text, token)
        elif notify and not (has_gloss and token.kind == "gloss"):
            has_gloss |= token.kind == "gloss"
            notify(_notice(token))


def _notice(token: Token) -> Notice:
    if token.kind == "notice":
        return Notice("markup", token.text, token.span)
    if token.kind == "gloss":
        message = f'Glosses in other scripts are passed over, such as "{token.text[:40]}".'
        return Notice("gloss", message, token.span, token.text)
    message = f'Skipped "{token.text[:40]}", which cannot be read.'
    return Notice("skipped", message, token.span, token.text)


def sentence_of(draft: Draft, lexicon: Lexicon | None, first: int = 0) -> Sentence:
    """A draft with its phones, from its clause `first` on."""
    phrases = tuple(
        Phrase(words, phrase_kind(draft, number), draft.clauses[number].pause)
        for number, words in enumerate(pronounce(draft, lexicon))
    )[first:]
    span = (phrases[0].words[0].span[0], max(draft.end, phrases[-1].words[-1].span[1]))
    return Sentence(
        phrases,
        span,
        tuple(draft.marks),
        draft.pause_before,
        draft.ends_paragraph,
        draft.ends_text,
        draft.heading,
    )
