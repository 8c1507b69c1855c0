import io
import json

import pytest

from avtts.cli import main


@pytest.fixture
def run(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main(["phonemes", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_json(cli):
    assert json.loads(cli("phonemes", "Pay $5.", "--json").stdout) == {
        "text": "Pay $5.",
        "words": [
            {"word": "pay", "span": [0, 3], "phones": ["P", "EY1"]},
            {"word": "five", "span": [4, 6], "phones": ["F", "AY1", "V"]},
            {"word": "dollars", "span": [4, 6], "phones": ["D", "AA1", "L", "ER0", "Z"]},
        ],
    }


def test_table(run):
    _, out, _ = run("Hi, you. Go.")
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert rows == ["hi HH AY1", "|", "you Y UW1", "", "go G OW1"]


def test_lines_from_standard_input(run):
    _, out, _ = run("-", "--lines", "--json", stdin="It’s\r\n\r\n£1\r\n".encode("cp1252"))
    found = [json.loads(line) for line in out.splitlines()]
    assert [(line["text"], len(line["words"])) for line in found] == [
        ("It’s", 1),
        ("", 0),
        ("£1", 2),
    ]


def test_file_and_lexicon(run, tmp_path):
    (tmp_path / "text.txt").write_text("Go, Zog", "utf-16")
    (tmp_path / "words.txt").write_text("zog Z UW1")
    _, out, _ = run("-f", tmp_path / "text.txt", "--lexicon", tmp_path / "words.txt", "--lines")
    assert out == "go [G OW1] | zog [Z UW1]\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no text"),
        (["🎉"], "no words"),
        (["Hi", "-f", "a.txt"], "not both"),
        (["-f", "missing.txt"], "missing.txt"),
        (["Hi\n你好", "--lines"], "line 2, column 1"),
    ],
)
def test_faults(run, arguments, message):
    code, _, error = run(*arguments)
    assert code == 1
    assert message in error


def test_guessed_words_are_listed_as_a_lexicon(cli, tmp_path):
    text = "Zorblat's cats met Zorblat and a snarfle."
    listed = cli("phonemes", "--guessed", text).stdout
    assert [line.split("\t")[0] for line in listed.splitlines()] == ["Zorblat", "snarfle"]
    (lexicon := tmp_path / "words.txt").write_text(listed)
    assert cli("phonemes", "--guessed", text, "--lexicon", lexicon).stdout == ""
    assert cli("phonemes", text, "--lexicon", lexicon).stdout == cli("phonemes", text).stdout


def test_a_files_name_is_not_taken_for_its_text(cli, tmp_path):
    (tmp_path / "lesson.md").write_text("Hello.")
    refused = cli("phonemes", "lesson.md", cwd=tmp_path)
    assert refused.returncode == 1 and "put -f before it" in refused.stderr
    assert "dot" in cli("phonemes", "-", input="lesson.md", cwd=tmp_path).stdout
    assert "dot" in cli("phonemes", "See " * 99 + "other.md", cwd=tmp_path).stdout
