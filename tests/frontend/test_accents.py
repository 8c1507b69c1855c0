import pytest

from avtts_frontend import read
from avtts_frontend.accents import NUCLEAR, PLAIN, accents


def shown(text):
    """Accented words in title case, and those that carry their phrase in capitals."""
    (sentence,) = read(text)
    return " ".join(
        word.text.upper()
        if level >= NUCLEAR
        else word.text.title()
        if level >= PLAIN
        else word.text
        for word, level in zip(sentence.words, accents(sentence.phrases), strict=True)
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("For the twentieth time that evening.", "for the Twentieth Time that EVENING"),
        ("She broke the coffee cup.", "she Broke the COFFEE cup"),
        ("He lives in New York.", "he Lives in New YORK"),
        ("I did not see it.", "i did Not SEE it"),
        ("Take the red pen, and the blue pen.", "take the Red PEN and the BLUE pen"),
        ("I want tea, not coffee.", "i Want TEA Not COFFEE"),
        ("I want *her* to read the book.", "i Want HER to read the book"),
        ("It is.", "it IS"),
    ],
)
def test_accents_fall_on_what_is_new(text, wanted):
    assert shown(text) == wanted


def test_strong_emphasis_outweighs_moderate_and_that_outweighs_none():
    levels = [accents(next(read(f"A {w} day.")).phrases)[1] for w in ("hot", "*hot*", "**hot**")]
    assert levels[0] < levels[1] < levels[2]
