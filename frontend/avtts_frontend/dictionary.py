"""The pronouncing dictionary, in ARPAbet.

Our own corrections come first, then what `tools/make_lexicon.py` took from misaki, and then gruut's
American English lexicon.
"""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from mmap import ACCESS_READ, mmap
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from avtts_frontend.notation import IPA
from avtts_frontend.phones import VOWELS
from avtts_frontend.records import Pronunciation

DATA = Path(__file__).parent / "data"
LEXICON = DATA / "lexicon.txt"

_PHONES = {
    mark + symbol: phone + stress * (phone in VOWELS)
    for symbol, phone in IPA.items()
    for mark, stress in (("", "0"), ("ˈ", "1"), ("ˌ", "2"))
}
# The table has no index, but its rows are in order of their words, save for a few neighbours.
# So a binary search of every `_STRIDE`th row finds the few rows to scan.
_STRIDE, _MARGIN = 50, 10
_BLOCK = 2048
"""Bytes of lexicon.txt, which is searched in the same way."""
_LOCK = Lock()


class Entry(NamedTuple):
    phones: Pronunciation
    role: str
    """The part of speech that it is for, such as "VB", or "" for any."""


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, found without importing the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent / name


def from_gruut(symbols: Iterable[str]) -> Pronunciation:
    """ARPAbet for the IPA symbols of gruut's models, where a vowel's symbol holds its stress."""
    return tuple(_PHONES[symbol] for symbol in symbols)


@cache
def _database() -> tuple[sqlite3.Connection, range]:
    address = package_file("gruut_lang_en", "lexicon.db").as_uri() + "?immutable=1"
    database = sqlite3.connect(address, uri=True, check_same_thread=False)
    (rows,) = database.execute("SELECT max(id) FROM word_phonemes").fetchone()
    return database, range(1, rows + 1, _STRIDE)


@cache
def _word_in_row(row: int) -> str:
    query = "SELECT word FROM word_phonemes WHERE id = ?"
    return str(_database()[0].execute(query, (row,)).fetchone()[0])


@cache
def _corrections() -> dict[str, str]:
    lines = (DATA / "pronunciations.txt").read_text("utf-8").splitlines()
    return dict(line.split(maxsplit=1) for line in lines if line and line[0] != "#")


@cache
def _lexicon() -> mmap:
    with LEXICON.open("rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ)


@cache
def _word_in_block(block: int) -> bytes:
    """The word of the first whole line in a block of the lexicon."""
    text = _lexicon()
    start = text.find(b"\n", block * _BLOCK) + 1
    return text[start : text.find(b" ", start)]


def _added(word: str) -> str:
    """A word's ways in lexicon.txt, whose lines are in order."""
    text, key = _lexicon(), word.encode(errors="replace")
    block = bisect_left(range(len(text) // _BLOCK), key, key=_word_in_block)
    start = text.find(b"\n" + key + b" ", max(0, block - 1) * _BLOCK, (block + 1) * _BLOCK)
    return text[start + len(key) + 2 : text.find(b"\n", start + 1)].decode() if start >= 0 else ""


@lru_cache(maxsize=1 << 16)
def entries(word: str) -> tuple[Entry, ...]:
    """The ways to say a word in lower case, the usual one first. Empty if it is unknown."""
    if ways := _corrections().get(word) or _added(word):
        return tuple(Entry(tuple(way.split()), "") for way in ways.split(","))
    found = gruut_entries(word)
    others = (e for e in found[1:] if e.role or _is_free_variant(e.phones, found[0].phones))
    return (*found[:1], *others)


def gruut_entries(word: str) -> list[Entry]:
    with _LOCK:
        database, probes = _database()
        row = _STRIDE * bisect_left(probes, word, key=_word_in_row)
        rows = database.execute(
            "SELECT phonemes, role FROM word_phonemes WHERE id BETWEEN ? AND ? AND word = ?",
            (row - _STRIDE - _MARGIN, row + _MARGIN, word),
        ).fetchall()
    return [Entry(from_gruut(ipa.split()), role.removeprefix("gruut:")) for ipa, role in rows]


def _is_free_variant(other: Pronunciation, usual: Pronunciation) -> bool:
    """Whether an entry is the same word, carefully said: same consonants, same stressed vowel."""
    consonants = [[p for p in way if p[-1].isalpha() and p != "Y"] for way in (other, usual)]
    stressed = [{p.replace("AO", "AA") for p in way if p[-1] == "1"} for way in (other, usual)]
    return consonants[0] == consonants[1] and (
        not all(stressed) or not stressed[0].isdisjoint(stressed[1])
    )


def is_known(word: str) -> bool:
    """Whether the dictionary has a word, in any case."""
    return bool(entries(word.lower()))
