"""A user's own pronunciations."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from avtts_frontend.characters import fold_text, plain_letters
from avtts_frontend.dictionary import is_known
from avtts_frontend.errors import TextError
from avtts_frontend.notation import demoted, from_arpabet, from_ipa
from avtts_frontend.phones import VOWELS
from avtts_frontend.records import Pronunciation
from avtts_frontend.source import read_text
from avtts_frontend.unknown_words import letter_name, sound_out, with_ending
from avtts_frontend.vocabulary import TITLES, WORDS_OR_INITIALS, table

MAX_ENTRY = 500
"""Characters."""
_MAX_LINE = 10 * MAX_ENTRY
"""Characters that are looked at, with those of other columns."""

_WORD_COLUMN = r"(?i)\W*(word|term|spelling|written|grapheme)s?\W*"
_PHONES_COLUMN = r"(?i)\W*(pronunciation|phone|phoneme|arpabet|respelling|spoken|alias)s?\W*"
_MAX_TITLE = 10
"""Lines above a header."""
_ENTRY = (
    r'"([^"]+)"\s*[\t=,;:|\s]\s*(.+)',
    r"([^\t]+)\t(.+)",
    r"(.+?)\s*(?:->|=>|→|=|[,;:|](?!\d))(.+)",
    r"(.+?)\s+((?:[A-Z]{1,2}[012]?\s+)*[A-Z]{2}[012](?:\s+[A-Z]{1,2}[012]?)*)",
    r"(\S+)\s+(.+)",
)
# Syllables of respellings that the dictionary has as other words, or that the model misreads.
_SYLLABLES = table("""ay EY1, ee IY1, eye AY1, oh OW1, oo UW1, ow AW1, ih IH1, eh EH1, uh AH1,
    ah AA1, aw AO1, ur ER1, er ER1, air EH1 R, igh AY1, y AY1, oy OY1""")
_FIRST_PART = re.compile(r"\w+|.")
_BOUNDARY = re.compile(r"(?!\w|'(?![sS]\b)\w)")


@dataclass(frozen=True)
class Lexicon:
    """Words and phrases with the phones that a user wants for them."""

    entries: dict[str, Pronunciation]
    """Keyed as written."""

    @classmethod
    def load(cls, path: Path | str) -> "Lexicon":
        """Read a file with a word and its ARPAbet, /IPA/ or respelling on each line."""
        entries: dict[str, Pronunciation] = {}
        numbers: dict[str, int] = {}
        for number, line in _lines(unicodedata.normalize("NFC", read_text(Path(path)))):
            try:
                word, phones = _entry(line)
                if entries.setdefault(word, phones) != phones:
                    raise TextError(f'line {numbers[word]} gives "{word}" too. Remove one of them.')
            except TextError as error:
                raise TextError(f"{path}, line {number}: {error}") from None
            numbers[word] = number
        return cls(entries)

    @classmethod
    def of(cls, pronunciations: Mapping[str, str]) -> "Lexicon":
        """Words with their ARPAbet, /IPA/ or respelling."""
        try:
            return cls(dict(_entry(f"{word}\t{way}") for word, way in pronunciations.items()))
        except TextError as error:
            raise TextError(f"In the lexicon, {error}") from None

    @cached_property
    def digest(self) -> str:
        """A name for the content, whatever the layout of its file."""
        from hashlib import sha256

        return sha256(repr(sorted(self.entries.items())).encode()).hexdigest()

    @cached_property
    def _any_case(self) -> dict[str, Pronunciation]:
        """An entry in lower case, if there is one, serves for the cases that have none."""
        words = sorted(self.entries.keys() - WORDS_OR_INITIALS)
        return {word.lower(): self.entries[word] for word in words}

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        """The lengths of the entries that start with each word or sign, the longest first."""
        lengths: dict[str, set[int]] = {}
        for word in self.entries:
            lengths.setdefault(_FIRST_PART.findall(word)[0].lower(), set()).add(len(word))
        return {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def get(self, word: str) -> Pronunciation:
        """The phones of a word, or of its plural or possessive. Empty if it is not here."""
        lower = word.lower()
        if phones := self.entries.get(word) or self._any_case.get(lower):
            return phones
        stem = self._any_case.get(lower.removesuffix("s").removesuffix("'"))
        if stem and lower.endswith("s") and (len(lower) > 4 or not is_known(lower)):
            return with_ending(stem, "s")
        return ()

    def match(self, text: str, start: int, stop: int) -> tuple[int, Pronunciation] | None:
        """The end and the phones of the longest entry that stands at `start`."""
        first = _FIRST_PART.match(text, start, stop)
        for length in self._lengths.get(first[0].lower(), ()) if first else ():
            end = start + length
            word = text[start:end]
            if end <= stop and _BOUNDARY.match(text, end) and (phones := self.get(word)):
                is_title = word.lower() in TITLES and text.startswith(". ", end, stop)
                return end + is_title, phones
        return None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold entries, with their numbers. Under a header, only its two columns."""
    lines = re.split(r"\r*\n|\r", text)
    headers = ((number, _header(line)) for number, line in enumerate(lines[:_MAX_TITLE], 1))
    start, header = next((found for found in headers if found[1]), (0, None))
    for number, line in enumerate(lines[start:], start + 1):
        line = re.sub(r"^\s*(?:#|;;;|sep=).*|\s#\s.*", "", line[:_MAX_LINE])
        if header and header[0] in line:
            cells = dict(enumerate(next(csv.reader([line], delimiter=header[0]))))
            line = "\t".join(cells.get(column, "") for column in header[1:])
        if line := line.strip(" \t\xa0,;"):
            yield number, line


def _header(line: str) -> tuple[str, int, int] | None:
    """The separator, and the columns of the word and its pronunciation, if a line names them."""
    for separator in "\t,;| ":
        cells = line[:_MAX_LINE].split(separator)
        word, phones = (
            [column for column, cell in enumerate(cells) if re.fullmatch(pattern, cell)]
            for pattern in (_WORD_COLUMN, _PHONES_COLUMN)
        )
        if word and phones:
            return ("\t", 0, 1) if separator == " " else (separator, word[0], phones[0])
    return None


def _entry(line: str) -> tuple[str, Pronunciation]:
    if len(line) > MAX_ENTRY:
        raise TextError(f"an entry holds at most {MAX_ENTRY} characters.")
    match = next(filter(None, (re.fullmatch(pattern, line) for pattern in _ENTRY)), None)
    written = match[2].strip(' \t"=:') if match else ""
    if not match or not written:
        raise TextError(f'"{line}" has no pronunciation. Add ARPAbet or a respelling after it.')
    try:
        word = fold_text(match[1]).strip()
    except TextError:
        word = ""
    if not word:
        raise TextError(f'"{match[1]}" cannot be an entry. Write the word in Latin letters.')
    return word, _pronunciation(written)


def _pronunciation(written: str) -> Pronunciation:
    if written[0] in "/[" and not written.isupper():
        return from_ipa(written)
    parts = written.strip("/[]").split()
    in_capitals = written.isupper() and "-" not in written and max(map(len, parts), default=0) > 1
    if re.search(r"\d", written) or (in_capitals and (len(parts) > 1 or written in VOWELS)):
        return from_arpabet(" ".join(parts))
    respelling = " ".join(written.replace("’", "'").replace(".", " ").split())
    if not re.fullmatch(r"[a-z][a-z']*(?:[ -]+[a-z][a-z']*)*", plain_letters(respelling)):
        raise TextError(
            f'"{written}" is neither ARPAbet (T AH0 M AA1 T OW2), a respelling (tuh-MAH-toh), '
            "nor IPA between slashes."
        )
    words = respelling.split()
    return tuple(phone for word in words for phone in _respelled(word, len(words) == 1))


def _respelled(word: str, alone: bool) -> Pronunciation:
    """A word of a respelling. In "koo-ber-NET-eez", capitals mark the stressed syllable."""
    if len(word) == 1 and (word.isupper() or alone):
        return letter_name(plain_letters(word)[0])
    syllables = [syllable for syllable in word.split("-") if syllable]
    if len(syllables) == 1:
        return sound_out(syllables[0].lower())
    stress = next((i for i, syllable in enumerate(syllables) if syllable.isupper()), 0)
    phones: Pronunciation = ()
    for number, syllable in enumerate(syllables):
        sound = _syllable(syllable.lower())
        weak = "0" if {"AH1", "IH1", "ER1", "IY1"} & set(sound) else "2"
        phones += sound if number == stress else demoted(sound, weak)
    return phones


def _syllable(letters: str) -> Pronunciation:
    """A syllable that ends in a conventional vowel spelling has that vowel, as "tuh" has."""
    match = re.fullmatch("([^aeiou]*?)(" + "|".join(_SYLLABLES) + ")", letters)
    if not match or (match[2] in ("ow", "y") and is_known(letters)):
        return sound_out(letters)
    onset = sound_out(match[1] + "ab") if match[1] else ()
    consonants = next((i for i, phone in enumerate(onset) if phone[-1].isdigit()), 0)
    return (*onset[:consonants], *_SYLLABLES[match[2]].split())
