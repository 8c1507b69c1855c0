"""English text to words, phones and their symbolic features."""

from avtts_frontend.errors import TextError
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.markup import WrittenWord, written_words
from avtts_frontend.reading import read
from avtts_frontend.records import Mark, Phrase, Sentence, Word
from avtts_frontend.source import decode, place, read_text

__all__ = [
    "Lexicon",
    "Mark",
    "Phrase",
    "Sentence",
    "TextError",
    "Word",
    "WrittenWord",
    "decode",
    "place",
    "read",
    "read_text",
    "written_words",
]
