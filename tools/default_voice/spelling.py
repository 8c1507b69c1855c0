"""Spell our phones in Piper's symbols, so that it says what the front end expects.

The model has an American voice, but it learned from eSpeak's British transcriptions, which write
"caught" and "court" alike. So each phone gets the symbol that this voice says that way, and every
R is written out.
"""

from avtts_frontend import Sentence, Word
from avtts_frontend.phones import VOWELS, bare

_TABLE = """
    AA ɒ  AE a  AH ʌ  AH0 ə  AO ɔː  AW aʊ  AY aɪ  EH ɛ  ER ɜːɹ  ER0 əɹ  EY eɪ  IH ɪ  IY iː  IY0 i
    OW əʊ  OY ɔɪ  UH ʊ  UW uː  CH tʃ  DH ð  G ɡ  HH h  JH dʒ  NG ŋ  R ɹ  SH ʃ  TH θ  Y j  ZH ʒ
"""
SYMBOLS = dict(zip(_TABLE.split()[::2], _TABLE.split()[1::2], strict=True))
"""Consonants that are not listed are their own letter."""
BEFORE_R = {"AA": "ɑː", "EH": "eə", "IH": "iə", "IY": "iə", "UH": "ʊə"}
SHORT_AO_BEFORE = frozenset({"F", "S", "TH", "NG", "G", "N"})
PUNCTUATION = {
    "statement": ".",
    "continuation": ",",
    "question": "?",
    "wh-question": "?",
    "exclamation": "!",
}
_UNACCENTED = """a am an and are as at be been but by can for from had has have he her him his i if
in is it its me my of on or our shall she than that the their them there they to us was we were will
with would you your"""
UNACCENTED = frozenset(_UNACCENTED.split())


def spell(sentence: Sentence) -> str:
    """A sentence in the symbols that Piper reads."""
    return " ".join(
        " ".join(_spell_word(word, alone=len(phrase.words) == 1) for word in phrase.words)
        + PUNCTUATION[phrase.kind]
        for phrase in sentence.phrases
    )


def _spell_word(word: Word, alone: bool) -> str:
    accents = {"1": "ˈ", "2": "ˌ"} if alone or word.text not in UNACCENTED else {}
    following = [*map(bare, word.phones[1:]), "", ""]
    return "".join(
        accents.get(phone[-1], "") + _symbol(phone, place == 0, *following[place : place + 2])
        for place, phone in enumerate(word.phones)
    )


def _symbol(phone: str, first: bool, following: str, after_that: str) -> str:
    name = bare(phone)
    if following == "R" and after_that not in VOWELS and name in BEFORE_R:
        return BEFORE_R[name]
    if name == "AA" and not following:
        return "ɑː"
    if name == "AO" and following in SHORT_AO_BEFORE:
        return "ɒ"
    if phone == "AH0" and first:
        return "ɐ"
    return SYMBOLS.get(phone) or SYMBOLS.get(name, name.lower())
