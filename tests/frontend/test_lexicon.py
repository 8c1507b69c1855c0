import pickle
import unicodedata

import pytest

from avtts_frontend import Lexicon, TextError, read


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "words.txt").write_bytes(text.encode(encoding))
        return Lexicon.load(tmp_path / "words.txt")

    return load


def said(text, lexicon):
    return [" ".join(word.phones) for sentence in read(text, lexicon) for word in sentence.words]


@pytest.mark.parametrize(
    "text",
    [
        "tomato T AH0 M AA1 T OW0",
        "# Mine\r\n\r\nTOMATO  t ah0 m aa1 t ow0  # as at home\r\n",
        "tomato\tT AH0 M AA1 T OW0\t\n",
        "tomato = T AH M AA1 T OW",
        "tomato: /təˈmɑːtoʊ/",
        'My words;\nWord;Pronunciation\n;\n"tomato";"T AH0 M AA1 T OW0"\n',
        'Phones,Note,Word\nT AH0 M AA1 T OW0,"red, round",tomato',
        "word   pronunciation\ntomato T AH0 M AA1 T OW0",
        "tomato,T AH0 M AA1 T OW0\ntomato,T AH0 M AA1 T OW0",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_layouts(load, text, encoding):
    assert said("Tomato", load(text, encoding)) == ["T AH0 M AA1 T OW0"]


@pytest.mark.parametrize(
    ("respelling", "expected"),
    [
        ("engine x", "EH1 N JH AH0 N EH1 K S"),
        ("S Q L", "EH1 S K Y UW1 EH1 L"),
        ("tuh-MAH-toh", "T AH0 M AA1 T OW2"),
        ("shiv-AWN", "SH IH0 V AO1 N"),
    ],
)
def test_respellings(load, respelling, expected):
    assert said("thing", load(f"thing {respelling}")) == [expected]


def test_entries_come_before_every_rule(load):
    lexicon = load("C++ = see\nread R EH1 D\nSt = ess\nNew York = gotham\nzero = nought\nZ Z EH1 D")
    assert said("Read C++, St. New York 0", lexicon) == [
        "R EH1 D",
        "S IY1",
        "EH1 S",
        "G AA1 TH AH0 M",
        "N AO1 T",
    ]
    assert next(read("z", lexicon)).words[0].variants == ()


def test_endings_and_case(load):
    lexicon = load("gif JH IH1 F\nUS = you ess\nnice N AY1 Z\nNice N IY1 S")
    assert said("gif's GIFs gift", lexicon) == ["JH IH1 F S", "JH IH1 F S", "G IH1 F T"]
    assert said("us nice Nice", lexicon) == ["AH1 S", "N AY1 Z", "N IY1 S"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lonely", "no pronunciation"),
        ("word W XX1 D", '"XX1" is not'),
        ("word W ER D1", '"D1" is not'),
        ("word QQ ZZ", '"QQ" is not'),
        ("word = ???", "neither"),
        ("cat K AA1 T", 'line 2 gives "cat" too'),
        ("言葉 = word", "Latin"),
    ],
)
def test_a_bad_line_is_named(load, line, message):
    with pytest.raises(TextError, match=f"words.txt, line 4: .*{message}"):
        load(f"# Mine\ncat K AE1 T\n\n{line}\n")


def test_digest_and_pickling(load):
    lexicon = load("a1 EY1\nb2 B IY1")
    assert lexicon.digest == load("b2\tB IY1\r\na1 = EY1").digest != load("a1 EY1").digest
    assert said("b2", pickle.loads(pickle.dumps(lexicon))) == ["B IY1"]


def test_accents_may_be_saved_apart_from_their_letters(tmp_path):
    found = []
    for form in ("NFC", "NFD"):
        text = unicodedata.normalize(form, "Renée = ruh-né\nNúñez = núñez\n")
        (tmp_path / form).write_text(text, "utf-8")
        found.append(Lexicon.load(tmp_path / form))
    assert found[0] == found[1]
