"""What a text is read as, set out for people and for programs."""

import json
import re
from collections.abc import Iterable, Iterator

from avtts_frontend.errors import TextError
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.reading import Notify, read, read_drafts
from avtts_frontend.records import Sentence
from avtts_frontend.unknown_words import is_guessed, sound_out

_WORD_COLUMN = 16


def transcribe(
    text: str,
    lexicon: Lexicon | None = None,
    *,
    as_json: bool = False,
    by_line: bool = False,
    notify: Notify | None = None,
) -> Iterator[str]:
    """A table of words and phones, or one JSON object. `by_line` reads each line as a text."""
    if not by_line:
        sentences = list(read(text, lexicon, notify=notify))
        if not sentences:
            raise TextError("The text has no words to say.")
        yield _json(text, sentences) if as_json else _table(sentences)
        return
    for number, line in enumerate(
        re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")), 1
    ):
        try:
            sentences = list(read(line, lexicon, notify=notify))
        except TextError as error:
            message = str(error).replace("line 1, column", f"line {number}, column")
            raise TextError(message) from None
        yield _json(line, sentences) if as_json else _one_line(sentences)


def guessed(text: str, lexicon: Lexicon | None = None, notify: Notify | None = None) -> list[str]:
    """The words whose sound is guessed, once each, as the lines of a lexicon."""
    lines: dict[str, str] = {}
    for draft in read_drafts(text, lexicon, notify):
        for token in (token for clause in draft.clauses for token in clause.words):
            word = token.text.lower()
            is_given = token.phones or (lexicon and lexicon.get(token.text))
            if token.kind == "word" and not is_given and is_guessed(word):
                written, word = token.text.removesuffix("'s"), word.removesuffix("'s")
                lines.setdefault(word, f"{written}\t{' '.join(sound_out(word))}")
    return list(lines.values())


def _json(text: str, sentences: Iterable[Sentence]) -> str:
    words = [
        {"word": word.text, "span": word.span, "phones": word.phones}
        for sentence in sentences
        for word in sentence.words
    ]
    return json.dumps({"text": text, "words": words})


def _table(sentences: Iterable[Sentence]) -> str:
    """A word on each line, with | after a phrase and an empty line after a sentence."""
    return "\n\n".join(
        "\n|\n".join(
            "\n".join(
                f"{word.text:{_WORD_COLUMN}} {' '.join(word.phones)}" for word in phrase.words
            )
            for phrase in sentence.phrases
        )
        for sentence in sentences
    )


def _one_line(sentences: Iterable[Sentence]) -> str:
    return " | ".join(
        " ".join(f"{word.text} [{' '.join(word.phones)}]" for word in phrase.words)
        for sentence in sentences
        for phrase in sentence.phrases
    )
