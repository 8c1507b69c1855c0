import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from avtts import AvttsError
from avtts.deck.reading import read_deck
from avtts.deck.records import Easel


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marp")
    (folder / "deck").mkdir()
    for name in "deck/my pic.png", "outside.png":
        Image.new("RGB", (400, 200), "red").save(folder / name)

    def read(text, encoding="utf-8"):
        (folder / "deck/a.md").write_bytes(text.encode(encoding))
        return read_deck(folder / "deck/a.md", None, Easel(folder, (640, 360), covered=120))

    return read


def pixels(slide):
    return np.asarray(Image.open(slide.picture))


DECK = """---
marp: true
style: |
  h1 { color: red }
---
<!-- _class: lead -->
# The *first* `one`

<!--
    Say this.

    ---
    And this.
-->

---

Text <!-- Inline. --> here
```
---
<!-- Not a note. -->
```
<!-- paginate: true -->
<!-- Note: this is one. -->

***
<style scoped>p { color: blue }</style>

---
"""


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_rules_divide_slides_and_comments_are_notes(read, newline, encoding):
    slides = read(DECK.replace("\n", newline), encoding)
    assert [slide[1:3] for slide in slides] == [
        ("The first one", "Say this.\n\n---\nAnd this."),
        ("", "Inline.\n\nNote: this is one."),
        ("", ""),
    ]
    assert pixels(slides[0]).min() < 60 and pixels(slides[2]).min() == 255


@pytest.mark.parametrize("start", ["", "---\n", "---\n---\n", "---\n# Why\ntags:\n- a\n---\n"])
def test_front_matter_is_no_slide_and_takes_none(read, start):
    assert [slide.title for slide in read(f"{start}# A\n\n---\n# B\n\n---\n")] == ["A", "B"]


@pytest.mark.parametrize(
    "start", ["# A ", "# A\nText ", "# A\n- Item ", "# A\n- Item\n  ", "# A\n<div>\n", "# A\n> "]
)
def test_a_note_of_several_paragraphs_may_start_anywhere(read, start):
    [slide] = read(f"{start}<!-- One\n\n- two -->")
    shown = pixels(slide)
    assert slide[1:3] == ("A", "One\n\n- two")
    assert (shown == pixels(read(start)[0])).all()


def test_a_comment_in_code_is_shown_with_its_lines(read):
    def ink(code):
        [slide] = read(f"`<!--` opens one.\n\n```\n{code}\n```")
        assert not slide.notes
        return np.flatnonzero(pixels(slide).min(axis=(1, 2)) < 250)[-1]

    assert ink("<!--\na\n-->") == ink("a\nb\nc") > ink("a")


@pytest.mark.parametrize(
    ("comment", "notes"),
    [
        (" _class: lead\nSay: this. ", "Say: this."),
        ("\n  paginate: true\n  mine: 1\n\n  Say this.\n", "Say this."),
        (" style: |\n  h1 {\n    color: red\n  }\n", ""),
        (" _class: lead\n     _color: red ", ""),
    ],
)
def test_notes_may_follow_directives_in_their_comment(read, comment, notes):
    assert read(f"# A\n<!--{comment}-->")[0].notes == notes


def test_headings_divide_slides_if_asked(read):
    slides = read("<!-- headingDivider: 2 -->\n# A\n## B\n### C\n## D")
    assert [slide.title for slide in slides] == ["A", "B", "D"]


@pytest.mark.parametrize(
    "body",
    [
        "- A point that goes on for long enough to need a second line\n  - and one within\n" * 7,
        "```python\n"
        + "value = compute(first_argument, second_argument, third_argument)\n" * 14
        + "```",
        "| A | B |\n|---|--:|\n"
        + "| Some words that must wrap within their cell, twice over or more | 12 |\n" * 8,
        "Text above\n\n![w:2000](my%20pic.png)",
    ],
)
def test_a_full_slide_stays_within_its_margins_and_clear_of_the_presenter(read, body):
    inked = pixels(read(f"## Title\n\n{body}")[0]).min(axis=2) < 250
    rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
    assert 220 < rows[-1] < 310 and columns[0] > 30 and 300 < columns[-1] < 520


def test_a_background_picture_takes_its_side(read):
    slide = pixels(read("![bg left:25%](<my pic.png>)\n# Title")[0])
    assert (slide[:, :160] == (255, 0, 0)).all() and (slide[:, 160:190] == 255).all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("![](https://pictures.invalid/a.png)", "is not fetched"),
        ('<img src="../outside.png">', "outside the deck's folder"),
        ("![](gone.png)", "no picture gone.png"),
        ("<!-- Never closed\n\n---\n\n# Three", "never closed"),
        ("<!-- Never closed\n\n---\n\n# Three\n<!-- Closed. -->", "never closed"),
        ("Text <!-- Never closed", "never closed"),
        ("- Line\n" * 60, "more than fits"),
    ],
)
def test_a_fault_is_named_by_its_slide(read, body, message):
    with pytest.raises(AvttsError, match=rf'slide 2 \("Two"\).*{message}'):
        read(f"# One\n\n---\n\n# Two\n\n{body}")


PIECES = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "\n",
    "\n\n",
    "|a|b|\n|-|-|\n",
    "|",
    "```\n",
    "**",
    "~~",
    "`",
    "word ",
    "    ",
]
PIECES += [
    "![](my%20pic.png)",
    "![bg right:99% h:0](my%20pic.png)",
    "![w:0]()",
    "<br>",
    "<!--x-->",
    "<div>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markdown_is_drawn_or_refused(read, text):
    with contextlib.suppress(AvttsError):
        assert all(pixels(slide).shape == (360, 640, 3) for slide in read(f"x\n\n{text}"))
