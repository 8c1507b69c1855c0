import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts import tables
from avtts.errors import AvttsError
from avtts.tables import read_rows, write_table


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('take_name,text,score\na,"Café, please",1.5\nb,Yes,-2\n', "utf-8"),
        ("Take Name;TEXT;Score\r\na;Café, please;1,5\r\nb;Yes;−2\r\n", "utf-8-sig"),
        ("score\ttext\ttake-name\n1.50\tCafé, please\ta\n-2\tYes\tb", "utf-16"),
        ("sep=;\ntake_name;text;score\na;Café, please;1,5\nb;Yes;-2\n", "utf-8"),
        ("take_name|text|score\ra|Café, please|15e-1\rb|Yes|-2\r", "utf-8"),
        (
            "Scores, by take, for May, June;;;\n;;;\n;take_name;text;score;\n\n"
            '; a ; "Café, please";1,5;\n;;;\n;take_name;text;score;\n;b;Yes;-2;;;\n',
            "utf-8",
        ),
    ],
)
def test_saved_forms_read_alike(saved, text, encoding):
    rows = read_rows(saved(text, encoding), ["take_name", "text", "score"])
    assert [(r["take_name"], r["text"], r.number("score")) for r in rows] == [
        ("a", "Café, please", 1.5),
        ("b", "Yes", -2),
    ]


def test_rows_know_their_lines(saved):
    rows = read_rows(saved('sep=,\nTitle\n\na,b\n1,"two\nlines"\n\n3,x\n'), ["a", "b"])
    assert [row.line for row in rows] == [5, 8]
    with pytest.raises(AvttsError, match=r"line 8: b is 'x'"):
        rows[1].number("b")


def test_optional_columns_and_aliases(saved):
    path = saved("File,text,rate\nx,Hello\n")
    (row,) = read_rows(path, ["name", "text"], ["rate", "preset"], aliases={"name": ["file"]})
    assert (row["name"], row["rate"], row["preset"]) == ("x", "", "")
    assert "rate" in row and "preset" not in row and row.missing("rate")


def test_one_column_keeps_its_commas(saved):
    rows = read_rows(saved('text\nOne, two; three\n"Four, five"\n'), ["text"], ["name"])
    assert [row["text"] for row in rows] == ["One, two; three", "Four, five"]


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize("texts", [['"Go, he', "said", 'now"'], ['"Go," he said', "b, c", "d"]])
def test_plain_lists_keep_quotation_marks(saved, separator, texts):
    path = saved("".join(f"n{i}{separator}{text}\n" for i, text in enumerate(texts)))
    assert [row["text"] for row in read_rows(path, ["name", "text"], headerless=True)] == texts


@pytest.mark.parametrize(
    ("cells", "value"),
    [("1.234;2", 1.234), ("1,234;0,5", 1.234), ("0,125;2", 0.125), ("1,234;2", None),
     ("1.234;0,5", None), ("1,234;0.5", None), ("nan;2", None), ("1e999;2", None), (";2", None)],
)  # fmt: skip
def test_numbers_are_never_guessed(saved, cells, value):
    (row,) = read_rows(saved(f"a;b\n{cells}\n"), ["a"])
    if value is None:
        with pytest.raises(AvttsError, match="line 2: a is"):
            row.number("a")
    else:
        assert row.number("a") == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "is empty"),
        ("name,words\na,b\n", "no column named 'text'.*name, words"),
        ("name,text,Text\na,b,c\n", "'text' and 'Text'"),
        ("name,text\na,One, two\n", "line 2: there are more cells"),
        ('name,text\na,ok\nb,"open\nc,lost\n', "line 3: a quotation mark"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(AvttsError, match=message):
        read_rows(saved(text), ["name", "text"])


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 10)
    with pytest.raises(AvttsError, match="limit"):
        read_rows(saved("a,b\n" + "1,2\n" * 20), ["a"])


def test_formulas_are_disarmed_and_numbers_are_not(tmp_path):
    path = tmp_path / "out.csv"
    write_table(path, "abcd", [["=1+1", -9, "-9", math.nan], {"a": "@x", "d": math.inf}])
    assert path.read_text().splitlines() == ["a,b,c,d", "'=1+1,-9,-9,", "'@x,,,inf"]


@given(st.lists(st.text("ab'\"=+-@,;|\t\n é1", max_size=8).map(str.strip), min_size=1, max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ["number", "text"], enumerate(texts))
    assert [row["text"] for row in read_rows(path, ["number", "text"])] == texts
