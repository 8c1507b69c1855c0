"""Chapter and verse."""

import re

from avtts_frontend.normalise.numerals import cardinal, ordinal
from avtts_frontend.normalise.roman import roman_value
from avtts_frontend.normalise.rules import Match, followed, preceded, rule
from avtts_frontend.normalise.short_forms import BOOKS
from avtts_frontend.vocabulary import word_set

_FULL_NAMES = word_set("""Genesis Exodus Leviticus Numbers Deuteronomy Joshua Judges Ruth Samuel
    Kings Chronicles Ezra Nehemiah Esther Job Psalm Psalms Proverbs Ecclesiastes Solomon Songs
    Isaiah Jeremiah Lamentations Ezekiel Daniel Hosea Joel Amos Obadiah Jonah Micah Nahum Habakkuk
    Zephaniah Haggai Zechariah Malachi Matthew Mark Luke John Acts Romans Corinthians Galatians
    Ephesians Philippians Colossians Thessalonians Timothy Titus Philemon Hebrews James Peter Jude
    Revelation Maccabees Sirach Tobit Quran Qur'an Koran Surah Sura Gita Nephi Alma""")
_IN_PARTS = word_set("Samuel Kings Chronicles Corinthians Thessalonians Timothy Peter John Nephi")
_VERSES = (
    r"\d{1,3}(?:[-–]\d{1,3}(?::\d{1,3})?)?(?:, ?\d{1,3}(?:[-–]\d{1,3})?(?![\d:]| [A-Za-z])){0,6}"
)


@rule(
    "digit letter",
    rf"(?:([1-3]|I{{1,3}}) ?)?([A-Z][a-z']{{1,12}})(\.?) (\d{{1,3}})(?::({_VERSES}))?(?![\d:])",
)
def _reference(match: Match) -> str | None:
    part, written, period, chapter, verses = match.groups()
    book = BOOKS.get(written) or (written if written in _FULL_NAMES and not period else "")
    if not book or (part and book not in _IN_PARTS) or not (part or verses):
        return None
    if followed(match, r"(?i) ?[ap]\.?m\b"):
        return None
    number = ordinal(roman_value(part) or int(part)) + " | " if part else ""
    return f"{number}{book} | {cardinal(int(chapter))} {_verses(verses) if verses else ''}"


@rule("digit", rf"(\d{{1,3}}):({_VERSES})(?![\d:])")
def _further_reference(match: Match) -> str | None:
    """As in "John 3:16; 4:1" and "Surah Al-Baqarah 2:255"."""
    cue = (
        rf"\b(?:{'|'.join(_FULL_NAMES)})\.? (?:\d+:[\d,:;– -]+(?:; |, | and )"
        rf"|[A-Z][a-z]-[A-Za-z']+,? \(?)"
    )
    return f"{cardinal(int(match[1]))} {_verses(match[2])}" if preceded(match, cue) else None


def _verses(written: str) -> str:
    links = {"-": "to", "–": "to", ",": "and", ":": "verse"}
    words = (links.get(part) or cardinal(int(part)) for part in re.findall(r"\d+|[-–,:]", written))
    return f"{'verse' if written.isdigit() or ':' in written else 'verses'} {' '.join(words)}"
