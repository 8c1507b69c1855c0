"""A script as a row of words, any run of which can stand as an utterance of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from avtts_frontend import Lexicon, TextError, read
from avtts_frontend.phones import bare
from avtts_frontend.records import Phrase, PhraseKind, Pronunciation, Word

Phones = tuple[str, ...]
"""Without their stress, to which the aligner is deaf."""
Name = tuple[Phones, ...]
"""What the recogniser knows a word by: the ways to say it."""

_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*){0,200}")
_LINE = re.compile(r"\S.*")
_CLOSING_MARKS = re.compile(r"[^\w\s]{0,5}")


@dataclass(frozen=True, slots=True)
class Entry:
    """One word of a script."""

    word: Word
    name: Name
    phrase: int
    kind: PhraseKind
    line: int
    """Counts sentences, and also lines, which people often write without full stops."""


@dataclass(frozen=True)
class Script:
    text: str
    entries: tuple[Entry, ...]

    def starts_line(self, place: int) -> bool:
        """Whether a line, a sentence or the whole script starts or ends before this word."""
        entries = self.entries
        return not 0 < place < len(entries) or entries[place - 1].line != entries[place].line

    def excerpt(self, first: int, stop: int) -> tuple[str, list[Phrase]]:
        """The text and phrases of a range of words. The words' spans refer to that text."""
        entries = self.entries[first:stop]
        start = entries[0].word.span[0]
        closing = _CLOSING_MARKS.match(self.text, entries[-1].word.span[1])
        assert closing is not None
        phrases = phrases_of(entries, -start)
        if stop < len(self.entries) and self.entries[stop].phrase == entries[-1].phrase:
            phrases[-1] = replace(phrases[-1], kind="continuation")
        return self.text[start : closing.end()].replace("\n", " "), phrases


def ways_to_say(word: Word) -> dict[Phones, Pronunciation]:
    """The pronunciations of a word that the aligner can tell apart."""
    distinct: dict[Phones, Pronunciation] = {}
    for phones in (word.phones, *word.variants):
        distinct.setdefault(tuple(map(bare, phones)), phones)
    return distinct


def name_of(word: Word) -> Name:
    return tuple(sorted(ways_to_say(word)))


def entries_of(phrases: Sequence[Phrase]) -> tuple[Entry, ...]:
    """The words of some phrases, each of which is a line."""
    return tuple(
        Entry(word, name_of(word), number, phrase.kind, number)
        for number, phrase in enumerate(phrases)
        for word in phrase.words
    )


def phrases_of(entries: Sequence[Entry], offset: int = 0) -> list[Phrase]:
    """Some words in their phrases, with their spans moved by `offset`."""
    return [
        Phrase(tuple(_shifted(entry.word, offset) for entry in group), kind)
        for (_, kind), group in groupby(entries, lambda entry: (entry.phrase, entry.kind))
    ]


_latest: dict[object, Script] = {}  # Many recordings may share one script.


def read_script(text: str, lexicon: Lexicon | None) -> Script:
    """Read a script. A line that cannot be read aloud is passed over, like a skipped one."""
    key = (text, lexicon and lexicon.digest)
    if key not in _latest:
        _latest.clear()
        _latest[key] = _read("\n".join(text.splitlines()), lexicon)
    return _latest[key]


def _read(text: str, lexicon: Lexicon | None) -> Script:
    has_stops = 4 * sum(map(text.count, ".?!")) >= len(_LINE.findall(text))
    entries: list[Entry] = []
    line, end, unit = 0, 0, _PARAGRAPH if has_stops else _LINE
    for number, (offset, phrase) in enumerate(_phrases(text, lexicon, unit, 0)):
        for word in (_shifted(word, offset) for word in phrase.words):
            line += "\n" in text[end : word.span[0]]
            entries.append(Entry(word, name_of(word), number, phrase.kind, line))
            end = word.span[1]
        line += phrase.kind != "continuation"
    return Script(text, tuple(entries))


def _phrases(
    text: str, lexicon: Lexicon | None, unit: re.Pattern[str], offset: int
) -> Iterator[tuple[int, Phrase]]:
    for part in unit.finditer(text):
        try:
            sentences = list(read(part[0], lexicon))
        except TextError:
            if unit is _PARAGRAPH:
                yield from _phrases(part[0], lexicon, _LINE, part.start())
            continue
        for sentence in sentences:
            yield from ((offset + part.start(), phrase) for phrase in sentence.phrases)


def _shifted(word: Word, offset: int) -> Word:
    return replace(word, span=(word.span[0] + offset, word.span[1] + offset))
