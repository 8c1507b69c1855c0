"""Spell our phones in Kokoro's symbols, so that it says what the front end expects.

The model learned from misaki's American transcriptions. They write a diphthong or an affricate as
one symbol, put the stress mark just before the vowel, and mark flaps and syllabic consonants.
"""

import re

from avtts_frontend import Sentence, Word
from avtts_frontend.phones import bare
from tools.default_voice.intonation import RISE

_TABLE = """
    AA ɑ  AE æ  AH ʌ  AH0 ə  AO ɔ  AW W  AY I  EH ɛ  ER ɜɹ  ER0 əɹ  EY A  IH ɪ  IY i  OW O  OY Y
    UH ʊ  UW u  CH ʧ  DH ð  G ɡ  HH h  JH ʤ  NG ŋ  R ɹ  SH ʃ  TH θ  Y j  ZH ʒ
"""
SYMBOLS = dict(zip(_TABLE.split()[::2], _TABLE.split()[1::2], strict=True))
"""Consonants that are not listed are their own letter."""
PUNCTUATION = {
    "statement": ".",
    "continuation": ",",
    "question": "?",
    "wh-question": "?",
    "exclamation": "!",
}
_UNSTRESSED = """a am an and are as at be been by can could for from had has have he her his if in
is it its my of or our shall she than that the their them there they this to us was we were will
with would you your"""
_HALF_STRESSED = "but him how i me not on should what when where which"
FUNCTION_WORD_MARKS = {
    **dict.fromkeys(_UNSTRESSED.split(), ""),
    **dict.fromkeys(_HALF_STRESSED.split(), "ˌ"),
}
"""What stands for the main stress of a function word, unless it is a phrase by itself."""
WEAK_FORMS = {"ə": "ɐ", "ən": "ɐn"}
"""The articles have a vowel symbol of their own."""
_VOWEL = "[AIOWYiuæɑɔəɛɜɪʊʌ]"
ALLOPHONES = (
    (re.compile(r"(?<=[tdszfv])ən(?=[dzt]?s?$)"), "ᵊn"),
    (re.compile(r"(?<=[^AIOWYiu])əl(?=[dz]?$)"), "ᵊl"),
    (re.compile(rf"(?:(?<={_VOWEL})|(?<=ɹ))t(?={_VOWEL}|ᵊl)"), "T"),
)
"""Within a word: syllabic n and l, then the flap before an unstressed vowel."""


def spell(sentence: Sentence) -> str:
    """A sentence in the symbols that Kokoro reads."""
    return " ".join(
        " ".join(_spell_word(word, alone=len(phrase.words) == 1) for word in phrase.words)
        + PUNCTUATION[phrase.kind]
        for phrase in sentence.phrases
    ) + (RISE if sentence.phrases[-1].kind == "question" else "")


def _spell_word(word: Word, alone: bool) -> str:
    marks = {"1": "ˈ" if alone else FUNCTION_WORD_MARKS.get(word.text, "ˈ"), "2": "ˌ"}
    symbols = "".join(marks.get(phone[-1], "") + _symbol(phone) for phone in word.phones)
    for pattern, allophone in ALLOPHONES:
        symbols = pattern.sub(allophone, symbols)
    return WEAK_FORMS.get(symbols, symbols)


def _symbol(phone: str) -> str:
    return SYMBOLS.get(phone) or SYMBOLS.get(bare(phone), phone.lower())
