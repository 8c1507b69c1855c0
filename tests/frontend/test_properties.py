import re
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avtts_frontend import TextError, read, written_words
from avtts_frontend.normalise.numerals import cardinal
from avtts_frontend.notation import from_arpabet
from avtts_frontend.phrasing import MAX_SENTENCE

CASES = Path(__file__).with_name("readings.txt").read_text("utf-8").replace("\\n", "\n")
PIECES = sorted(set(re.findall(r"\w+|\W", CASES)))
TAGS = ["<s>", "</s>", "<break/>", '<mark name="a"/>', '<sub alias="1">x</sub>', "&amp;", "&", "'s"]


def joined(pieces, size=12):
    return st.lists(st.sampled_from(pieces), max_size=size).map("".join)


@settings(max_examples=600)
@given(
    st.text(st.characters(), max_size=8)
    | joined(PIECES)
    | joined(list("00125..,,:/-- $%'\"asmxIV°²#+()"))
    | joined(TAGS * 50 + PIECES, 6).map("<speak>{}</speak>".format)
)
def test_any_text_is_read_or_refused(text):
    with suppress(TextError):
        sentences = list(read(text))
        words = [word for sentence in sentences for word in sentence.words]
        assert all(0 < len(sentence.words) <= MAX_SENTENCE for sentence in sentences)
        assert all(
            word.text and word.phones == from_arpabet(" ".join(word.phones)) for word in words
        )
        assert all(0 <= word.span[0] < word.span[1] <= len(text) for word in words)
        assert [word.span[0] for word in words] == sorted(word.span[0] for word in words)
        assert all(0 <= word.span[0] < word.span[1] <= len(text) for word in written_words(text))


@settings(max_examples=300)
@given(joined([piece for piece in PIECES if piece not in "<[]`:;="] + [" "] * 200))
def test_no_word_vanishes(text):
    with suppress(TextError):
        spoken = {i for s in read(f"So {text}") for w in s.words for i in range(*w.span)}
        assert {match.start() for match in re.finditer(r"[A-Za-z0-9]", f"So {text}")} <= spoken


@given(st.integers(0, 10**21 - 1))
def test_cardinals_add_up(number):
    values = {cardinal(n): n for n in [*range(20), *range(20, 100, 10)]}
    scales = {cardinal(1000**n).split()[1]: 1000**n for n in range(1, 7)}
    total = group = 0
    for word in cardinal(number).replace(" and ", " ").split():
        if word in scales:
            total, group = total + group * scales[word], 0
        else:
            group = group * 100 if word == "hundred" else group + values[word]
    assert total + group == number


def calls(text):
    """The work of reading, as the count of calls made."""
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        list(read(text))
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "unit", ["so ", "9", "a.", "*so ", "[", "'s", "ox(s)", "- so\n", "\n", "q", "é", "😀"]
)
def test_work_grows_with_the_text(unit):
    small, large = (unit * (size // len(unit)) for size in (2000, 6000))
    list(read(small))
    assert calls(large) < 3.5 * calls(small)
