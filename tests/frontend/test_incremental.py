import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avtts_frontend import Lexicon, Reader, TextError, read
from tests.frontend.cases import CASES

TEXTS = [text for text, _ in CASES]
SSML = [
    "<s>It costs $3.50, Dr. Lee.</s>",
    '<prosody rate="slow" pitch="+2st">Take it slowly, and breathe. Then rest.</prosody>',
    'Wait. <break time="1s"/> <sub alias="and so on, and so forth">etc</sub> <!-- no, not it. -->',
    "<p>Tom &amp; Ann left on May 5, 2021, in the rain.</p>",
]


def said(sentences):
    return [(w.text, w.span, w.rate, w.pitch) for s in sentences for w in s.words]


def in_pieces(text, size, **options):
    reader = Reader(**options)
    pieces = (text[at : at + size] for at in range(0, len(text), size))
    return [*(sentence for piece in pieces for sentence in reader.feed(piece)), *reader.flush()]


def texts(sentences):
    return [" ".join(word.text for word in sentence.words) for sentence in sentences]


def test_every_case_reads_the_same_a_character_at_a_time():
    for text in TEXTS:
        assert said(in_pieces(text, 1)) == said(read(text)), text


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(TEXTS), st.sampled_from([" ", ". ", "\n", "\n\n"])), max_size=25
    ).map(lambda parts: "So " + "".join(map("".join, parts)))
    | st.lists(st.sampled_from(SSML), max_size=20).map(
        lambda parts: f"<speak>{' '.join(parts)}</speak>"
    ),
    st.integers(1, 40),
)
def test_pieces_read_as_the_whole(text, size):
    assert said(in_pieces(text, size, skip=True)) == said(read(text, skip=True))


@pytest.mark.parametrize(
    ("fed", "given"),
    [
        ("Hello, ", ["hello"]),
        ("Hello there. How", ["hello there"]),
        ("It costs $3.50. ", ["it costs three dollars and fifty cents"]),
        ("It costs $3.", []),
        ("Ask Dr. ", []),
        ("On May 5, ", []),
        ("Yes, **very, very ", ["yes"]),
        ("Yes. <!-- No, never. ", ["yes"]),
        ("Yes. ~~No, never. ", ["yes"]),
        ("So, $f(x, y), ", ["so"]),
        ("# A title\n\n", ["a title"]),
        ("<speak><s>One thing</s>", ["one thing"]),
    ],
)
def test_a_phrase_comes_once_it_is_certain(fed, given):
    assert texts(Reader().feed(fed)) == given


def test_parts_of_a_sentence_keep_its_tune_and_pauses():
    found = in_pieces("## What, then?\n\nWho, in **truth**, knows? [pause 2s] Nobody.", 1)
    kinds = [
        "continuation",
        "wh-question",
        "continuation",
        "continuation",
        "wh-question",
        "statement",
    ]
    assert [phrase.kind for sentence in found for phrase in sentence.phrases] == kinds
    assert [sentence.heading for sentence in found[:3]] == [True, True, False]
    assert [w.text for s in found for w in s.words if w.emphasis] == ["truth"]
    assert (found[-1].pause_before, found[-1].ends_text) == (2, True)


def test_tags_stay_open_while_the_text_goes_on():
    inner = 'Pay <say-as interpret-as="currency">$4</say-as> now. ' + "It rains, so we wait. " * 40
    text = f'So <prosody rate="slow">{inner}</prosody> then go.'
    assert said(in_pieces(text, 5)) == said(read(text))


def test_unreadable_words_are_skipped_and_told():
    notices, text = [], "Say 你好 now. " * 80
    assert texts(in_pieces(text, 3, skip=True, notify=notices.append)) == ["say now"] * 80
    assert [notice.span for notice in notices] == [m.span() for m in re.finditer("你好", text)]


def test_a_reader_goes_on_after_a_fault_a_drop_and_a_flush():
    reader = Reader(Lexicon({"Yahoo! Mail": ("Y", "EY1")}))
    with pytest.raises(TextError, match="你好"):
        reader.feed("Say 你好 now.\n\nSo ")
    reader.feed("Never ")
    reader.drop()
    assert reader.feed("Yahoo! ") == reader.feed("Mail") == []
    assert said(reader.flush()) == [("yahoo! mail", (22, 33), 1, 0)]
    assert reader.flush() == []


@pytest.mark.parametrize("opening", ["", "```python\n", '<speak><prosody rate="50%">', "**"])
@pytest.mark.parametrize("unit", ["It rains, so we stay in. ", "rain ", "12 ", "- a list\n"])
def test_what_is_kept_stays_short(opening, unit):
    reader, spans = Reader(), []
    reader.feed(opening)
    for _ in range(20):
        spans += [w.span for s in reader.feed(unit * (400 // len(unit))) for w in s.words]
    assert len(reader._text) < 4500
    assert spans and all(a[0] <= b[0] for a, b in pairwise(spans))
