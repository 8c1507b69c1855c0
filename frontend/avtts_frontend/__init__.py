"""English text to words, phones and their symbolic features."""

from avtts_frontend.documents import read_document
from avtts_frontend.errors import TextError
from avtts_frontend.incremental import Reader
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.markup import WrittenWord, written_words
from avtts_frontend.reading import read
from avtts_frontend.records import Mark, Notice, Phrase, Sentence, Word
from avtts_frontend.source import decode, place, read_text

__all__ = [
    "Lexicon",
    "Mark",
    "Notice",
    "Phrase",
    "Reader",
    "Sentence",
    "TextError",
    "Word",
    "WrittenWord",
    "decode",
    "place",
    "read",
    "read_document",
    "read_text",
    "written_words",
]
