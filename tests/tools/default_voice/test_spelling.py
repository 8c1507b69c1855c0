import pytest

from avtts_frontend import read
from tools.default_voice.spelling import spell


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Court.", "kˈɔːɹt."),
        ("The car, please!", "ðə kˈɑːɹ, plˈiːz!"),
        ("Is she happy?", "ɪz ʃiː hˈapi?"),
        ("I.", "ˈaɪ."),
    ],
)
def test_a_sentence_is_spelled_as_piper_reads_it(text, symbols):
    (sentence,) = read(text)
    assert spell(sentence) == symbols
