import re
from itertools import count, pairwise

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.export.subtitles import MAX_LINE, MAX_SECONDS, subtitles
from avtts.timing import TimedWord
from avtts_frontend import read


def timed(text, pace=0.4):
    words = (word for sentence in read(text) for word in sentence.words)
    return (TimedWord(w.text, w.span, n * pace, (n + 1) * pace) for n, w in enumerate(words))


def cues(text, format="srt", pace=0.4):
    written = "".join(subtitles(text, timed(text, pace), format))
    found = re.findall(r"(?s)([\d:,.]+) --> ([\d:,.]+)\n(.*?)\n\n", written)
    return [(seconds(start), seconds(end), shown) for start, end, shown in found]


def seconds(stamp):
    hours, minutes, rest = map(float, stamp.replace(",", ".").split(":"))
    return 3600 * hours + 60 * minutes + rest


def shown(text, format="srt"):
    return [cue[2] for cue in cues(text, format)]


def test_files():
    text = "Dr. Lee paid $45. “Why so much?”"
    assert "".join(subtitles(text, timed(text), "srt")) == (
        "1\n00:00:00,000 --> 00:00:02,400\nDr. Lee paid $45.\n\n"
        "2\n00:00:02,400 --> 00:00:03,600\n“Why so much?”\n\n"
    )
    assert "".join(subtitles("Hi", [TimedWord("hi", (0, 2), 3599.9996, 3661.5)], "vtt")) == (
        "WEBVTT\n\n01:00:00.000 --> 01:01:01.500\nHi\n\n"
    )


def test_markup_is_not_shown():
    text = (
        "# The *Plan*\n\n- See [the map](http://a.com) — now 🎉\n\n★★★\n\n— So\xadft `code`, 2*3."
    )
    assert shown(text) == ["The Plan", "See the map — now 🎉", "— Soft code, 2*3."]
    text = '<speak><s><sub alias="big apple">NYC</sub>, R&amp;D<break/>too</s>Bye.</speak>'
    assert shown(text) == ["NYC, R&D too", "Bye."]


def test_brief_sentences_share_a_cue():
    assert shown("No. Not today, thanks. Good night then.") == [
        "No. Not today, thanks.",
        "Good night then.",
    ]


def test_long_sentences_break_at_punctuation_and_clauses():
    text = (
        "When the storm had finally passed over the hills, the farmers walked out into the fields "
        "because they wanted to see the damage."
    )
    assert shown(text) == [
        "When the storm had finally\npassed over the hills,",
        "the farmers walked out into the fields\nbecause they wanted to see the damage.",
    ]


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_a_player_shows_text_as_text(tmp_path, format):
    text, source = "Use <b>this</b> & --> a &amp; b < c", "Use `<b>this</b>` & --> a \\&amp; b < c"
    path = tmp_path / f"cues.{format}"
    path.write_text("".join(subtitles(source, timed(source, 0.2), format)), "utf-8")
    with av.open(path) as file:
        decoded = [cue.dialogue.decode() for packet in file.demux() for cue in packet.decode()]
    assert [line.replace("\u2060", "") for line in decoded] == [text]


@pytest.mark.parametrize("amount", ["60 fps", "25 kilograms", "3 million dollars", "9 PM"])
def test_a_number_stays_with_its_unit(amount):
    for length in range(25):
        text = f"{'So ' * length}we got {amount} when the whole team tried it out again"
        assert any(amount in cue for cue in shown(text))


def test_cells_are_parted_and_formulas_are_plain():
    assert shown("| Ann | 9 |\n|--|--|\n| Bo | 7 |") == ["Ann | 9", "Bo | 7"]
    assert shown(r"So $\frac{x^2}{2} \le \pi$.") == ["So (x²)/2 ≤ π."]
    assert shown(r"$\begin{matrix}1&2\end{matrix}, \binom{n}{k}$") == ["1 2 , C(n, k)"]


def test_hidden_text_is_not_shown():
    text = "---\nauthor: Ann\n---\nIt&#39;s <!-- so --> ~~bad~~ [pause] <b>good</b>."
    assert shown(text) == ["It's good."]


def test_cues_stream():
    text = "One more sentence here. " * 1000
    taken = count()
    next(subtitles(text, (word for word in timed(text) if next(taken) >= 0), "srt"))
    assert next(taken) < 30


WORDS = ["the", "and", "extraordinary", "$1,234.56", "5 kg", "end.", "so,", "—", "Dr. Lee", "why?"]


@given(st.lists(st.sampled_from(WORDS), max_size=120), st.sampled_from([0.1, 0.45]))
def test_cues_are_readable_and_hold_all_the_text(words, pace):
    text = " ".join(["So", *words]).replace("— —", "so so")
    found = cues(text, pace=pace)
    assert " ".join(cue[2] for cue in found).split() == text.split()
    assert all(start < end <= start + MAX_SECONDS + 0.002 for start, end, _ in found)
    assert all(a[1] <= b[0] for a, b in pairwise(found))
    lines = [cue[2].split("\n") for cue in found]
    assert all(len(cue) <= 2 and max(map(len, cue)) <= MAX_LINE for cue in lines)


def test_a_sentence_may_end_after_something_unspoken():
    assert shown("We all went home 😀. It was very late.") == [
        "We all went home 😀.",
        "It was very late.",
    ]
