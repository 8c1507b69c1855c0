import pytest

from avtts_frontend import read
from tools.default_voice.spelling import spell


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Court.", "kˈɔɹt."),
        ("The car, please!", "ðə kˈɑɹ, plˈiz!"),
        ("Is she happy?", "ɪz ʃi hˈæpi?↗"),
        ("Where is Joyce?", "wˌɛɹ ɪz ʤˈYs?"),
        ("A little water.", "ɐ lˈɪTᵊl wˈɔTəɹ."),
        ("Button.", "bˈʌtᵊn."),
        ("Attack.", "ətˈæk."),
        ("I.", "ˈI."),
    ],
)
def test_a_sentence_is_spelled_as_kokoro_reads_it(text, symbols):
    (sentence,) = read(text)
    assert spell(sentence) == symbols
