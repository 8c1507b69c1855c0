"""Phones for any spelling, from two models that fail in different ways.

gruut's conditional random field gives each letter its phones, so it stays true to the spelling,
but it may stress several syllables or none. g2p_en's recurrent model stresses better, but drops
and invents consonants in unusual words. The second settles what the first leaves open.
"""

from base64 import b64decode, b64encode
from string import ascii_lowercase
from threading import Lock

from avtts_frontend.crf import tagger
from avtts_frontend.dictionary import from_gruut
from avtts_frontend.notation import demoted
from avtts_frontend.phones import bare
from avtts_frontend.records import Pronunciation

_CONTEXT = 3
"""Letters on each side that the random field sees."""
_LONG = 9
"""Letters. From this length the random field's stress is too often wrong to go unchecked."""
_ENCODED = {letter: b64encode(letter.encode()).decode() for letter in ascii_lowercase}
_LOCK = Lock()


def guess(letters: str) -> Pronunciation:
    """Phones with one primary stress for letters from a to z, or none if no vowel comes of them."""
    phones = _letter_by_letter(letters)
    if letters[0] == "h" and phones and phones[0][-1].isdigit():
        phones = ("HH", *phones)  # The words with a silent "h" are in the dictionary.
    if _has_one_stress(phones) and len(letters) < _LONG:
        return phones
    from avtts_frontend.recurrent_model import predict

    other = predict(letters)
    agrees = _has_one_stress(other) and _consonants(other) == _consonants(phones)
    return other if agrees else _with_one_stress(phones)


def _letter_by_letter(letters: str) -> Pronunciation:
    items = [
        ["bias"]
        + [
            f"grapheme{f'{other - place:+}' * (other != place)}:{_ENCODED[letters[other]]}"
            for other in range(max(0, place - _CONTEXT), min(len(letters), place + _CONTEXT + 1))
        ]
        for place in range(len(letters))
    ]
    with _LOCK:
        labels = tagger("g2p").tag(items)
    symbols = (symbol for label in labels for symbol in b64decode(label).decode().split("|"))
    return from_gruut(symbol for symbol in symbols if symbol != "_")


def _has_one_stress(phones: Pronunciation) -> bool:
    return sum(phone.endswith("1") for phone in phones) == 1


def _consonants(phones: Pronunciation) -> list[str]:
    return [phone for phone in ("R" if "ER" in p else p for p in phones) if phone.isalpha()]


def _with_one_stress(phones: Pronunciation) -> Pronunciation:
    """Stress the last of the strongest vowels, but the final one only if it has no rival."""
    vowels = [place for place, phone in enumerate(phones) if phone[-1].isdigit()]
    if not vowels:
        return ()
    place = max(vowels, key=lambda at: ("021".index(phones[at][-1]), at != vowels[-1], at))
    return (*demoted(phones[:place]), bare(phones[place]) + "1", *demoted(phones[place + 1 :]))
