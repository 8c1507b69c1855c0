"""Words in other scripts: transliterated, passed over as glosses, or found unreadable."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from avtts_frontend.excerpts import Edit, Excerpt
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import table

_BRACKETS = re.compile(r"[(\[（【](?:[^()\[\]（）]|[(\[][^()\[\]]{0,100}+[)\]]){1,300}+[)\]）】]")
_IPA = re.compile(
    r"(?<!\w)(?:/(?=[^/\d]{0,60}[ɐ-ʯˈˌː])[^/\d]{1,60}/|\[(?=[^]\d]{0,60}[ɐ-ʯˈˌː])[^]\d]{1,60}\])"
)
_LABEL = re.compile(r"(?:\b[A-Za-z]+ ){0,2}\b[A-Za-z]+: ?$")
_ALPHABETIC = re.compile(
    r"[Ѐ-ԯ][Ѐ-ԯ\u0300-\u036f'’]*+(?<!['’])|[Ѐ-ԯ]+"
    r"|(?=[Α-ω]{0,2}[Ά-ΐά-ΰςϊ-ώἀ-ῼ]|[Α-ω]{1,2}[\u0300\u0301]|[Α-ω]{3})[Ά-ώἀ-ῼ][Ά-ώἀ-ῼ\u0300-\u036f]*+"
)
_CURRENCIES = table("円 yen, 元 yuan, 원 won")
_CURRENCY = re.compile(rf"(?<=\d) ?([{''.join(_CURRENCIES)}])(?![^\W\d])")
_SHRUG = re.compile(r"\(ツ\)")


def romanised(excerpt: Excerpt, is_readable: Callable[[str], bool]) -> Excerpt:
    """An excerpt with only the letters that `is_readable` accepts, outside what is muted."""
    excerpt = excerpt.edited(
        (*match.span(), f" {_CURRENCIES[match[1]]} ")
        for match in _CURRENCY.finditer(excerpt.masked(" "))
    )
    text = _SHRUG.sub("   ", excerpt.masked(" "))
    unreadable = list(_unreadable(text, is_readable))
    foreign = sorted([*unreadable, *(match.span() for match in _ALPHABETIC.finditer(text))])
    glosses = _glosses(text, foreign)
    edits: list[Edit] = []
    tokens = []
    for start, end in sorted([*glosses, *foreign], key=lambda span: (span[0], -span[1])):
        if edits and start < edits[-1][1]:
            continue
        if (start, end) in glosses or not _ALPHABETIC.match(text, start):
            kind = Token("gloss" if (start, end) in glosses else "unreadable", "", (0, 0))
            tokens.append(kind._replace(text=text[start:end], span=excerpt.span(start, end)))
            edits.append((start, end, " "))
        else:
            edits.append((start, end, _transliterated(text[start:end])))
    return excerpt.directed(tokens).edited(edits)


def _unreadable(text: str, is_readable: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Each run of letters and their marks that starts with one that cannot be read."""
    end = 0
    for match in re.finditer(r"[^\0-\x7fЀ-ԯΆ-ώἀ-ῼ]", text):
        if match.start() >= end and not is_readable(match[0]):
            start, end = match.span()
            while match[0].isalpha() and end < len(text) and not text[end].isascii():
                if unicodedata.category(text[end])[0] not in "LM":
                    break
                end += 1
            yield start, end


def _glosses(text: str, foreign: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """Pronunciations, and foreign words in brackets, with any label such as "Japanese:"."""
    spans = {match.span() for match in _IPA.finditer(text)}
    for brackets in _BRACKETS.finditer(text):
        first, last = brackets.span()
        inside = sorted(
            s
            for s in [*foreign, *spans]
            if first <= s[0] and s[1] <= last and "\ufffd" not in text[s[0] : s[1]]
        )
        if not inside or not text[:first].strip():
            continue
        found = [
            (label.start() if (label := _LABEL.search(text, first, start)) else start, end)
            for start, end in inside
        ]
        rest = (text[at] for at in range(first, last) if not any(a <= at < b for a, b in found))
        spans |= set(found) if any(map(str.isalnum, rest)) else {(first, last)}
    return spans


def _transliterated(word: str) -> str:
    from anyascii import anyascii

    letters = re.sub("[^A-Za-z]", "", anyascii(word))
    return letters.capitalize() if word[0].isupper() else letters.lower()
