from itertools import islice

import pytest

from avtts_frontend import TextError, read
from avtts_frontend.phrasing import MAX_SENTENCE
from avtts_frontend.reading import read_drafts
from tests.frontend.cases import CASES


def words(text):
    return [word for sentence in read(text) for word in sentence.words]


def reading(text):
    """A text's words in the notation of readings.txt."""

    def shown(word, token):
        is_letter = token.kind == "letter" or word.phones == ("EY1",)
        return word.text.capitalize() if is_letter else word.text

    return " || ".join(
        " | ".join(
            " ".join(map(shown, phrase.words, clause.words))
            for phrase, clause in zip(sentence.phrases, draft.clauses, strict=True)
        )
        for sentence, draft in zip(read(text), read_drafts(text), strict=True)
    )


@pytest.mark.parametrize(("text", "expected"), CASES, ids=range(len(CASES)))
def test_reading(text, expected):
    assert reading(text) == expected


@pytest.mark.parametrize("ending", ["\r\n", "\r", " \n"])
def test_line_endings_do_not_matter(ending):
    text = "# Title\n\nIt runs\non to Dr.\nLee.\n\n- one\n- two\n"
    assert reading(text.replace("\n", ending)) == "title || it runs on to doctor lee || one || two"


def test_emphasis_and_headings():
    text = "# A *big* day\nIt is **very, *very* good** now, 2*3*4."
    assert [sentence.heading for sentence in read(text)] == [True, False]
    assert [word.emphasis for word in words(text)[:10]] == [0, 1, 0, 0, 0, 1.5, 1.5, 1.5, 0, 0]


def test_terminal_colours_are_skipped():
    assert reading("\x1b[1;32mAll well\x1b[0m") == "all well"


def test_words_keep_their_spans():
    text = "\ufeff**Pay** $5 for 2\xa0kg of cafe\u0301’s so\xadap, Dr. Lee."
    assert [(word.text, text[slice(*word.span)]) for word in words(text)] == [
        ("pay", "Pay"),
        ("five", "$5"),
        ("dollars", "$5"),
        ("for", "for"),
        ("two", "2"),
        ("kilograms", "kg"),
        ("of", "of"),
        ("café's", "cafe\u0301’s"),
        ("soap", "so\xadap"),
        ("doctor", "Dr."),
        ("lee", "Lee"),
    ]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Well, it rained.", ["continuation", "statement"]),
        ("Did it rain?", ["question"]),
        ("So, where's the rain?", ["continuation", "wh-question"]),
        ("When you left, did it rain?", ["continuation", "question"]),
        ("Tea, coffee, or milk?", ["continuation", "continuation", "wh-question"]),
        ("Rain or shine, will you come?", ["continuation", "question"]),
        ("To whom did you speak?", ["wh-question"]),
        ('"Go!" he said', ["exclamation", "statement"]),
    ],
)
def test_phrase_kinds(text, kinds):
    assert [phrase.kind for phrase in next(read(text)).phrases] == kinds


@pytest.mark.parametrize(
    "text",
    [
        "Tea or coffee?",
        "Would you like to walk or take the bus?",
        "Is it red, or is it blue?",
        "Are you coming or not?",
        "Is the answer 2 or 3?",
        "Is it one or two?",
        "True or false?",
        "Should I add more or less?",
        "Did anyone call, or did you dream it?",
        "Or should we wait?",
    ],
)
def test_a_choice_falls(text):
    assert next(read(text)).phrases[-1].kind == "wh-question"


@pytest.mark.parametrize(
    "text",
    [
        "Any questions or comments?",
        "Have you ever been to Spain or Italy?",
        "Can you wait a day or two?",
        "Can you spare two or three minutes?",
        "Is it more or less done?",
        "Are you 18 or older?",
        "Was it an hour or so?",
        "Are you ill or something?",
        "Don't you read or write?",
    ],
)
def test_an_or_that_offers_no_choice_rises(text):
    assert next(read(text)).phrases[-1].kind == "question"


def test_paragraphs_and_sentence_spans():
    text = 'One. "Two!"\n\nThree'
    found = [(text[slice(*s.span)], s.ends_paragraph) for s in read(text)]
    assert found == [("One.", False), ('Two!"', True), ("Three", True)]


@pytest.mark.parametrize("text", ["", " \n", "... 🎉 ---", "<speak><break/></speak>"])
def test_nothing_to_say(text):
    assert list(read(text)) == []


@pytest.mark.parametrize("word", ["你好", "مرحبا", "नमस्ते"])
def test_other_scripts_are_named_with_their_place(word):
    text = f"Fine.\r\n\r\n**So** {word} there"
    with pytest.raises(TextError, match=f'"{word}" at line 3, column 8') as error:
        words(text)
    assert text[slice(*error.value.span)] == word


def test_damaged_characters_and_other_formats_are_refused():
    with pytest.raises(TextError, match="damaged character at line 1, column 4"):
        words("caf\ufffd")
    with pytest.raises(TextError, match="RTF"):
        words(r"{\rtf1\ansi Hello}")


@pytest.mark.parametrize("wrapping", ["{}", "<speak>{}</speak>"])
@pytest.mark.parametrize("unit", ["It rains. ", "rain ", "Rain\n\n", "7", "x"])
def test_reading_does_not_look_far_ahead(unit, wrapping):
    sentences = read(wrapping.format(unit * 20_000 + " 你好"))
    assert len(list(islice(sentences, 2))) == 2


def test_an_endless_sentence_comes_in_parts_and_loses_nothing():
    text = "the cat sat on the mat and " * 200
    sentences = list(read(text))
    assert [word.text for s in sentences for word in s.words] == text.split()
    assert max(len(sentence.words) for sentence in sentences) <= MAX_SENTENCE
    assert {s.phrases[-1].kind for s in sentences[:-1]} == {"continuation"}


def test_a_sentence_reads_the_same_anywhere_in_a_long_paragraph():
    sentence = "Dr. Lee read that it cost $5 million on May 5, 2021 and went to the U.S. Navy. "
    readings = {tuple(word.phones for word in s.words) for s in read(sentence * 200)}
    assert readings == {tuple(word.phones for word in words(sentence))}


def test_glosses_are_passed_over_with_one_notice():
    notices = []
    found = read("Tokyo (Japanese: 東京) and Paris (/ˈpærɪs/)", notify=notices.append)
    assert [word.text for sentence in found for word in sentence.words] == ["tokyo", "and", "paris"]
    assert [(notice.kind, notice.text) for notice in notices] == [("gloss", "(Japanese: 東京)")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hi\n<!-- a note", "line 2, column 1: this comment is never closed"),
        ("Hi [pause 2 weeks]", 'column 4: a pause cannot last "2 weeks"'),
        ("So $" + "{" * 50 + "x$", "nested at most"),
        ("Type `東京`", "東京"),
    ],
)
def test_faults_of_markup_are_named(text, message):
    with pytest.raises(TextError, match=message):
        words(text)
