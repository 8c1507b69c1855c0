"""Text into sentences."""

import re
from collections.abc import Iterator

from avtts_frontend.dictionary import entries
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.records import Phrase, Sentence, Word
from avtts_frontend.tagging import tag

_TOKEN = re.compile(r"[A-Za-z]+(?:['’][A-Za-z]+)*|\d{1,12}|[.?!,;:]|--")
_FIRST = {"and": 1, "for": 1, "to": 0}
_MORE = {"z": (("Z", "EH1", "D"),), "with": (("W", "IH1", "DH"),), "a": (("EY1",),)}


def read(text: str, lexicon: Lexicon | None = None) -> Iterator[Sentence]:
    """The sentences of a text, one at a time."""
    tokens: list[tuple[str, tuple[int, int]]] = []
    for match in _TOKEN.finditer(text):
        if match[0].isdigit():
            from num2words import num2words

            tokens += [(w, match.span()) for w in re.findall("[a-z]+", num2words(int(match[0])))]
        else:
            tokens.append((match[0].replace("’", "'"), match.span()))
        if match[0] in ".?!" or len(tokens) > 60:
            yield from _sentence(tokens, lexicon)
            tokens = []
    if tokens:
        yield from _sentence(tokens, lexicon)


def _sentence(
    tokens: list[tuple[str, tuple[int, int]]], lexicon: Lexicon | None
) -> Iterator[Sentence]:
    phrases, words = [], []
    written = [w for w, _ in tokens] + ["."]
    for i, ((w, span), pos) in enumerate(zip(tokens, tag(written[:-1]), strict=True)):
        if not w[0].isalpha():
            if words:
                phrases.append(
                    Phrase(
                        tuple(words),
                        {".": "statement", "?": "question", "!": "exclamation"}.get(
                            w, "continuation"
                        ),
                    )
                )
            words = []
            continue
        low = w.lower()
        found = entries(low)
        if lexicon and low in lexicon.entries:
            ways = [lexicon.entries[low]]
        elif low == "a" and (
            (w == "A" and i)
            or written[i + 1] in "zero one two three four five six seven eight nine .".split()
        ):
            ways, pos = [("EY1",)], "NN"
        elif not found:
            from avtts_frontend.letter_to_sound import guess

            ways = [guess(low.replace("'", "")) or ("AH0",)]
        else:
            role = next((r for r in (pos, pos[:2]) if any(r == e[1] for e in found)), found[0][1])
            ways = [p for p, r in found if r == role] + list(_MORE.get(low, ()))
            ways.insert(
                0,
                ways.pop(1 if low == "the" and written[i + 1][0] in "aeio" else _FIRST.get(low, 0)),
            )
        words.append(Word(low, span, ways[0], pos, tuple(ways[1:])))
    if words:
        phrases.append(Phrase(tuple(words)))
    if phrases:
        yield Sentence(tuple(phrases), (tokens[0][1][0], tokens[-1][1][1]))
