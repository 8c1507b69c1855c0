"""English text to words, phones and their symbolic features."""

from avtts_frontend.errors import TextError
from avtts_frontend.records import Mark, Phrase, Sentence, Word

__all__ = ["Mark", "Phrase", "Sentence", "TextError", "Word"]
