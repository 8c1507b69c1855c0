"""Phones as people write them: ARPAbet and the International Phonetic Alphabet."""

import re
import unicodedata

from avtts_frontend.errors import TextError
from avtts_frontend.phones import PHONE_NUMBERS, SILENCE, VOWELS, bare
from avtts_frontend.records import Pronunciation
from avtts_frontend.vocabulary import table

IPA = table("""ɑ AA, æ AE, ə AH, ʌ AH, ɔ AO, aʊ AW, aɪ AY, ɛ EH, ɚ ER, eɪ EY, ɪ IH, i IY, oʊ OW,
    ɔɪ OY, ʊ UH, u UW, b B, t͡ʃ CH, d D, ð DH, f F, ɡ G, h HH, d͡ʒ JH, k K, l L, m M, n N, ŋ NG,
    p P, ɹ R, s S, ʃ SH, t T, θ TH, v V, w W, j Y, z Z, ʒ ZH""")
"""One symbol for each phone of General American."""

_ANY_IPA = IPA | table("""tʃ CH, ʧ CH, dʒ JH, ʤ JH, g G, r R, ɾ T, ʔ T, ɫ L, ʍ W, x K, ʁ R, ɲ N Y,
    a AA, ɒ AA, ɐ AH, e EY, o OW, y UW, ø ER, œ ER, ɨ IH, ᵻ IH, ᵊ AH, ɝ ER, ɜ ER, ɜr ER, ɜɹ ER,
    ɝr ER, əʊ OW, ou OW, ei EY, ai AY, au AW, ɔi OY, oɪ OY, ɑɪ AY, eə EH R, ɛə EH R, eər EH R,
    ɛər EH R, ɪər IH R, ʊər UH R, l̩ AH L, m̩ AH M, n̩ AH N, ɹ̩ ER, ə˞ ER, ɜ˞ ER""")
_SAMPA = table(r"""A ɑ, { æ, @ ə, V ʌ, O ɔ, E ɛ, I ɪ, U ʊ, Q ɒ, 3 ɜ, @` ɚ, 3` ɝ, 6 ɐ, D ð, T θ, S ʃ,
    Z ʒ, N ŋ, r\ ɹ, 4 ɾ, 5 ɫ, ? ʔ, W ʍ, J ɲ, R ʁ, " ˈ, % ˌ, = ̩, _ ., $ .""")
_STRESS_MARKS = {"ˈ": "1", "'": "1", "’": "1", "ˌ": "2", ",": "2"}
_IGNORED_IPA = "[ːˑ:ʰʲʷ‿/\\[\\]\u0300-\u0328\u032a-\u036f]"


def from_arpabet(written: str) -> Pronunciation:
    """Phones from ARPAbet in either case. Stress digits may be left out."""
    phones = written.upper().replace("AXR", "ER").replace("AX", "AH").split()
    for phone in phones:
        name = phone[:-1] if phone[-1] in "012" and phone[:-1] in VOWELS else phone
        if name not in PHONE_NUMBERS or name == SILENCE:
            raise TextError(
                f'"{phone}" is not an ARPAbet phone. Write phones with spaces between them, '
                "and 0, 1 or 2 after vowels only, as in T AH0 M EY1 T OW2."
            )
    return stressed(phones)


def from_ipa(written: str) -> Pronunciation:
    """The nearest phones to an IPA transcription, American or British."""
    symbols = "|".join(sorted(_ANY_IPA, key=len, reverse=True))
    plain = re.sub(_IGNORED_IPA, "", unicodedata.normalize("NFD", written))
    phones, stress = [], ""
    for symbol in re.findall(rf"ə[rɹ](?![aeiouæɑɒɔəɛɪʊʌ])|{symbols}|[^\s.-]", plain):
        if symbol in _STRESS_MARKS:
            stress = _STRESS_MARKS[symbol]
            continue
        if symbol not in _ANY_IPA and len(symbol) == 1:
            raise TextError(f'"{symbol}" is not an IPA symbol of English. Use the nearest that is.')
        for phone in _ANY_IPA.get(symbol, "ER").split():
            if phone in VOWELS:
                phone, stress = phone + (stress or "0" * (symbol[0] in "əɚ" and symbol != "əʊ")), ""
            phones.append(phone)
    if not phones:
        raise TextError(f'"{written}" holds no phones.')
    return stressed(phones)


def from_sampa(written: str) -> Pronunciation:
    """The same for X-SAMPA."""
    symbols = "|".join(map(re.escape, sorted(_SAMPA, key=len, reverse=True)))
    return from_ipa(re.sub(symbols, lambda match: _SAMPA[match[0]], written))


def from_sapi(written: str) -> Pronunciation:
    """Phones from Microsoft's alphabet, where a digit follows a stressed syllable or vowel."""
    phones: list[str] = []
    for symbol in re.findall(r"[A-Z]+|[12]", written.upper()):
        vowels = [place for place, phone in enumerate(phones) if phone in VOWELS]
        if symbol.isalpha():
            phones.append({"H": "HH", "AX": "AH"}.get(symbol, symbol))
        elif vowels:
            phones[vowels[-1]] += symbol
    if not phones:
        raise TextError(f'"{written}" holds no phones.')
    return from_arpabet(" ".join(phones))


def stressed(phones: list[str]) -> Pronunciation:
    """Give each vowel that has no stress digit one: primary to the first, if no other has it."""
    needs_primary = not any(phone.endswith("1") for phone in phones)
    marked = []
    for phone in phones:
        if phone in VOWELS:
            phone, needs_primary = phone + "01"[needs_primary], False
        marked.append(phone)
    return tuple(marked)


def demoted(phones: Pronunciation, stress: str = "2") -> Pronunciation:
    """Phones whose primary stress has become a lesser one."""
    return tuple(bare(phone) + stress if phone.endswith("1") else phone for phone in phones)
