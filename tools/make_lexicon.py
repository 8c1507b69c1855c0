"""Make the front end's lexicon.txt: what misaki's lexicon adds to gruut's, or has more right.

python tools/make_lexicon.py FOLDER

FOLDER is `misaki/data` of misaki 0.9.4. Each lexicon has faults, so where they differ, a third
decides: the phones that gruut-lang-en lists for its eSpeak voices.
"""

import json
import re
import sqlite3
from difflib import SequenceMatcher
from pathlib import Path

import typer

from avtts_frontend import TextError
from avtts_frontend.dictionary import LEXICON, entries, gruut_entries, package_file
from avtts_frontend.notation import demoted, from_ipa
from avtts_frontend.records import Pronunciation
from avtts_frontend.unknown_words import inflected
from avtts_frontend.vocabulary import word_set

_SYMBOLS = str.maketrans({"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "ᵊ": "ə"})
# From misaki's habits of transcription to gruut's.
_HABITS = (
    (r"ʔn", "tən"),
    (r"(?<![ˈˌ])əɹ", "ɚ"),
    (r"(?<=O)w(?=[ɪə])|h(?=w)", ""),
    (r"([lmnɹstdfkp])\1", r"\1"),
    (r"Y(?=ŋ)", "ɔ ɪ"),
    (r"[əɪ]k[əᵊ]?li$", "ɪkli"),
)
_KEPT = word_set("""yeah really association associated louis iran somewhat worldwide islamic
    luxury outdoor outdoors excess anxious nevada entrepreneur han guru thereof temperature detail
    inquiry oriented caribbean beijing qatar via exit exile bengal tiki taoism herbicide prohibition
    bankruptcy photoshop dumbledore temptation renaissance researcher theorem drawing inside
    entirety pascal pascals""")
"""Common words that the vote would change, though gruut has the usual American way."""
_MIN_LIKENESS = 0.65
_MIN_NEW = 4
"""Letters. Shorter words that gruut lacks are mostly abbreviations, which rules spell."""


def from_misaki(word: str, symbols: str) -> Pronunciation:
    for pattern, replacement in _HABITS:
        symbols = re.sub(pattern, replacement, symbols)
    if "w" not in word:
        symbols = re.sub("(?<=.)əw", "u", symbols)
    if re.search("n[cst]i[aeo]", word):
        symbols = symbols.replace("nʧ", "nʃ")
    phones = from_ipa(symbols.translate(_SYMBOLS))
    if word.endswith(("ed", "es")) and phones[-2:-1] == ("AH0",) and phones[-1] in "DZ":
        phones = (*phones[:-2], "IH0", phones[-1])
    last = max((i for i, phone in enumerate(phones) if phone[-1] == "1"), default=0)
    return (*demoted(phones[:last]), *phones[last:])


def outline(phones: Pronunciation) -> list[str]:
    """What a listener would call wrong: consonants, stressed vowels, and where the others are."""
    text = re.sub(r"\bER[02]( R)?", "* R", " ".join(phones))
    text = re.sub(r"\bY (?=\w+0)|\b(?<=[NDT] )Y (?=U)", "", re.sub(r"IY0 (?=\w+0)", "", text))
    text = re.sub(r"\w+[02]", "*", text).replace("AO1", "AA1").replace("NG", "N")
    text = text.replace("ER1 R", "ER1").replace("IY1 R", "IH1 R").replace("AE1 R", "EH1 R")
    return text.split()


def _likeness(first: Pronunciation, second: Pronunciation) -> float:
    return SequenceMatcher(None, outline(first), outline(second)).ratio()


def _misaki(folder: Path, name: str) -> dict[str, Pronunciation]:
    """Words in lower case. A name serves where no common word is spelled like it."""
    found = {}
    for word, symbols in sorted(json.loads((folder / name).read_text("utf-8")).items()):
        symbols = symbols["DEFAULT"] if isinstance(symbols, dict) else symbols
        if re.fullmatch("[A-Za-z][a-z]{2,}", word) and "ˈ" in (symbols or ""):
            try:
                found[word.lower()] = from_misaki(word.lower(), symbols)
            except TextError:
                continue
    return found


def _third_opinions() -> dict[str, Pronunciation]:
    database = sqlite3.connect(package_file("gruut_lang_en", "espeak/lexicon.db"))
    found = {}
    for word, symbols in database.execute("SELECT word, phonemes FROM word_phonemes"):
        try:
            found.setdefault(word, from_ipa(symbols.replace(" ", "").replace("ɐ", "ə")))
        except TextError:
            continue
    return found


def _ways(word: str, new: Pronunciation, third: Pronunciation) -> list[Pronunciation]:
    """What to list for a word that gruut has: nothing if gruut's way stands."""
    old, *others = gruut_entries(word)
    if word in _KEPT or any(entry.role for entry in (old, *others)):
        return []
    if _skeleton(new) == _skeleton(old.phones) and bool(_stress(new)) == bool(_stress(old.phones)):
        return []
    likeness = _likeness(new, third)
    if likeness <= _likeness(old.phones, third) or likeness < _MIN_LIKENESS:
        return []
    # Where gruut has both ways, and they are stressed alike, both are real.
    has_both = any(outline(entry.phones) == outline(new) for entry in others)
    return [new, old.phones] if has_both and _stress(new) == _stress(old.phones) else [new]


def _skeleton(phones: Pronunciation) -> list[str]:
    """Weak vowels come and go in speech, as in "national"."""
    return [phone for phone in outline(phones) if phone != "*"]


def _stress(phones: Pronunciation) -> int:
    """How many syllables come before the stressed one."""
    return "".join(phone[-1] for phone in phones if phone[-1].isdigit()).find("1")


def main(folder: Path) -> None:
    gold, silver = _misaki(folder, "us_gold.json"), _misaki(folder, "us_silver.json")
    third, listed = _third_opinions(), {}
    for word, phones in gold.items():
        if gruut_entries(word):
            listed[word] = _ways(word, phones, third.get(word, ()))
        elif len(word) >= _MIN_NEW:
            listed[word] = [phones]
    # The silver list is made by machine, so it only carries a correction over to inflections.
    for word in sorted(silver.keys() - gold.keys()):
        stem = re.sub("(?:s|ed|ing|ly)$", "", word)
        if gruut_entries(word) and any(
            listed.get(s) and gruut_entries(s) for s in (stem, stem + "e")
        ):
            listed[word] = _ways(word, silver[word], third.get(word, ()))
    _write(listed)
    # And it adds the words that the rules cannot make from those so far.
    for word, phones in silver.items():
        if len(word) > _MIN_NEW and not entries(word) and not inflected(word):
            listed[word] = [phones]
    _write(listed)


def _write(listed: dict[str, list[Pronunciation]]) -> None:
    lines = (
        f"{word} {','.join(' '.join(way) for way in ways)}\n"
        for word, ways in sorted(listed.items())
        if ways
    )
    LEXICON.write_bytes("".join(["# Made by tools/make_lexicon.py.\n", *lines]).encode())


if __name__ == "__main__":
    typer.run(main)
