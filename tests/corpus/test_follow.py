import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.aligner.follow import follow
from avtts.aligner.recogniser import Token
from avtts.aligner.script import read_script

LINES = [
    "we found the old red boat",
    "we found the old blue car",
    "we lost the new red car",
    "stop there",
    "they sold my green hat today",
]


def passages(script, spoken):
    """The text of each passage. In `spoken`, a bar is a pause and a ? is an unknown word."""
    names = {entry.word.text: entry.name for entry in script.entries}
    tokens, time = [], 0.0
    for word in spoken.split():
        if word != "|":
            tokens.append(Token(names.get(word, ()), time, time + 0.4))
        time += 1.0 if word == "|" else 0.4
    found = follow(tokens, script)
    assert [token for passage in found for token in passage.tokens] == list(range(len(tokens)))
    return [
        script.excerpt(p.words.start, p.words.stop)[0].strip(".") if p.words else None
        for p in found
    ]


@pytest.fixture(scope="module")
def script():
    return read_script(".\n".join(LINES), None)


@pytest.mark.parametrize(
    ("spoken", "wanted"),
    [
        ("{0} | {1} | {2} | {3} | {4}", [0, 1, 2, 3, 4]),
        ("{1} | {2}", [1, 2]),
        ("{0} | {2} | {4}", [0, 2, 4]),
        ("{0} | {1} | {1} | {2}", [0, 1, 1, 2]),
        ("{0} | we found the | {1}", [0, None, 1]),
        ("{0} | ? ? the ? ? | {1}", [0, None, 1]),
        ("{0} | ? found the ? blue car | {2}", [0, 1, 2]),
        ("{0} | we found the old blue hat | {1}", [0, None, 1]),
        ("{0} | we found ? ? the old blue car | {1} | {2}", [0, None, 1, 2]),
        ("{0} | ? ? ? ? car | {2}", [0, 1, 2]),
    ],
    ids=[
        "plain",
        "late start",
        "skips",
        "retake",
        "false start",
        "chatter",
        "misheard",
        "slip",
        "aside",
        "garbled",
    ],
)
def test_the_reader_is_followed(script, spoken, wanted):
    found = passages(script, spoken.format(*LINES))
    assert found == [None if line is None else LINES[line] for line in wanted]


def test_a_reader_may_jump_far():
    words = sorted({word for line in LINES for word in line.split()})
    pick = random.Random(0)
    lines = [" ".join(pick.sample(words, 7)) for _ in range(200)]
    said = lines[150:155] + lines[20:25] + lines[100:105]
    assert passages(read_script(".\n".join(lines), None), " | ".join(said)) == said


@given(st.lists(st.sampled_from([*" ".join(LINES).split(), "|", "|", "?"]), max_size=40))
def test_whatever_is_heard_gives_parts_of_the_script(script, words):
    assert all(text in script.text for text in passages(script, " ".join(words)) if text)


def test_lines_without_full_stops_are_sentences():
    assert read_script("\n".join(LINES), None).excerpt(0, 6)[1][-1].kind == "statement"


def test_part_of_a_sentence_does_not_end_like_one():
    script = read_script("Did they sell my\ngreen hat today?", None)
    assert script.excerpt(0, 4)[1][-1].kind == "continuation"
    text, phrases = script.excerpt(4, 7)
    assert (text, phrases[-1].kind) == ("green hat today?", "question")
