"""Files that the user names."""

import os
import shutil

import pytest

from avtts import AvttsError, Voice
from avtts.files import check_outputs, output_files
from avtts.lab.recognition.train import train_recogniser
from tests.small_builds import TINY_VOICE, contents

SRT = "1\n00:00:00,000 --> 00:00:01,000\nYes.\n"


def write(*paths, inputs=()):
    with output_files(paths, inputs) as drafts:
        for draft in filter(None, drafts):
            draft.write_text(SRT.replace("Yes", "New"))


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "a.srt").write_text(SRT)
    return tmp_path / "a.srt"


def test_an_earlier_output_or_an_empty_file_is_replaced_and_stays_private(earlier, tmp_path):
    earlier.chmod(0o600)
    (tmp_path / "empty.srt").touch()
    write(earlier, None, tmp_path / "empty.srt", inputs=["balanced", "", "\0", 1.5, None])
    assert [b"New" in text for text in contents(tmp_path).values()] == [True, True]
    assert earlier.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("alias", [os.symlink, os.link])
def test_an_input_is_known_under_any_name(earlier, tmp_path, alias):
    alias(earlier, other := tmp_path / "b.srt")
    for inputs in ([str(earlier)], [other]):
        with pytest.raises(AvttsError, match="is an input"):
            write(other, inputs=inputs)
    assert earlier.read_text() == SRT


@pytest.mark.parametrize("ending", ["json", "html"])
@pytest.mark.parametrize("content", ["My thesis", '{"join": 2}', "<!doctype html><p>My page"])
def test_a_file_of_another_kind_stays(tmp_path, ending, content):
    (path := tmp_path / f"mine.{ending}").write_text(content)
    with pytest.raises(AvttsError, match="will not be replaced"):
        write(tmp_path / "other.srt", path)
    assert contents(tmp_path) == {path.name: content.encode()}


def test_no_file_of_a_voice_can_be_an_output(tmp_path):
    voice = shutil.copytree(TINY_VOICE, tmp_path / "voice")
    for path in voice.rglob("*.json"):
        with pytest.raises(AvttsError, match="will not be replaced"):
            check_outputs([path])
    (tmp_path / "link.wav").symlink_to(next(voice.rglob("*.bin")))
    with pytest.raises(AvttsError, match=r"not a \.wav file"):
        check_outputs([tmp_path / "link.wav"])


def test_a_recogniser_replaces_no_table(tmp_path):
    (table := tmp_path / "transcripts.tsv").write_text("a\tone\n")
    with pytest.raises(AvttsError, match="is not a recogniser"):
        train_recogniser(tmp_path, ["one", "two"], table)
    assert contents(tmp_path) == {table.name: b"a\tone\n"}


def test_a_read_only_file_stays(earlier):
    earlier.chmod(0o444)
    with pytest.raises(AvttsError, match="read-only"):
        write(earlier)


def test_a_link_is_written_through_unless_it_leads_to_no_file(earlier, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, target in {"b": earlier, "c": "unmade.srt", "d": "pipe", "e": "e.srt"}.items():
        (tmp_path / f"{name}.srt").symlink_to(target)
    write(tmp_path / "b.srt", tmp_path / "c.srt")
    assert (tmp_path / "b.srt").is_symlink() and (tmp_path / "c.srt").is_symlink()
    assert "New" in earlier.read_text() and "New" in (tmp_path / "unmade.srt").read_text()
    for name in ("d.srt", "e.srt"):
        with pytest.raises(AvttsError, match="not an ordinary file"):
            write(tmp_path / name)


def test_two_outputs_cannot_be_one_file(earlier, tmp_path):
    (tmp_path / "link.srt").symlink_to(earlier)
    for other in ("a.srt", "A.SRT", "link.srt"):
        with pytest.raises(AvttsError, match="would be one file"):
            write(earlier, tmp_path / other)


@pytest.mark.parametrize(
    "arguments",
    [
        "say -f a.srt --subtitles a.srt -o out.wav",
        "say - --subtitles a.srt -o out.wav",
        "say Yes --weights w.json --marks w.json -o out.wav",
        "dub a.mp4 -f a.srt --subtitles a.srt -o out.mp4",
        "dub a.mp4 Yes -o a.mp4",
    ],
)
def test_no_command_replaces_what_it_reads(cli, earlier, tmp_path, arguments):
    (tmp_path / "w.json").write_text("{}")
    (tmp_path / "a.mp4").write_text("A recording")
    before = contents(tmp_path)
    with earlier.open() as piped:
        result = cli(*arguments.split(), "--voice", TINY_VOICE, cwd=tmp_path, stdin=piped)
    assert (result.returncode, "is an input" in result.stderr) == (1, True)
    assert contents(tmp_path) == before


def test_speech_replaces_its_own_earlier_files_and_no_others(tmp_path):
    speech = Voice.load(TINY_VOICE).say("Yes.", approximate=True)
    others = {"subtitles": "a.vtt", "marks": "a.json", "explain": "a.html"}
    speech.save(tmp_path / "a.wav", **{key: tmp_path / name for key, name in others.items()})
    check_outputs(tmp_path.iterdir())
    (tmp_path / "a.json").write_text("[]")
    with pytest.raises(AvttsError, match="not a file of marks"):
        speech.save(tmp_path / "a.wav", marks=tmp_path / "a.json")
