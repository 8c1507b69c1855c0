"""Text into sentences: the stages of the front end, joined."""

from collections.abc import Iterator

from avtts_frontend.lexicon import Lexicon
from avtts_frontend.markup import excerpts
from avtts_frontend.phrasing import Draft, drafts, phrase_kind
from avtts_frontend.pronouncing import pronounce
from avtts_frontend.records import Phrase, Sentence
from avtts_frontend.scanning import scan


def read(text: str, lexicon: Lexicon | None = None) -> Iterator[Sentence]:
    """The sentences of plain text, Markdown or SSML. Text with nothing to say has none.

    It works only a little ahead of what it has given, so the first sentence comes at once, and a
    `TextError` comes when reading nears the fault.
    """
    for draft in read_drafts(text, lexicon):
        phrases = tuple(
            Phrase(words, phrase_kind(draft, number), draft.clauses[number].pause)
            for number, words in enumerate(pronounce(draft, lexicon))
        )
        span = (phrases[0].words[0].span[0], max(draft.end, phrases[-1].words[-1].span[1]))
        yield Sentence(
            phrases,
            span,
            tuple(draft.marks),
            draft.pause_before,
            draft.ends_paragraph,
            draft.ends_text,
            draft.heading,
        )


def read_drafts(text: str, lexicon: Lexicon | None = None) -> Iterator[Draft]:
    """The sentences of a text as words, before they have phones."""
    return drafts(token for excerpt in excerpts(text) for token in scan(excerpt, text, lexicon))
