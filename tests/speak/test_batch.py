import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts import AvttsError, Voice
from avtts.speak.batch import speak_batch
from avtts.speak.items import read_items
from avtts.store.blocking import block
from avtts.tables import write_table
from tests.small_builds import TINY_VOICE, contents


@pytest.fixture
def run(tmp_path):
    """Speak rows of name and text into tmp_path/out."""

    def run(rows, **options):
        write_table(tmp_path / "list.csv", ["name", "text"], rows)
        options = {"voice": TINY_VOICE, "format": "wav", "jobs": 1, "approximate": True, **options}
        return speak_batch(tmp_path / "list.csv", tmp_path / "out", **options)

    return run


def names(items):
    return [item.name for item in items]


def shown(folder):
    return sorted(name for name in contents(folder) if not name.startswith("."))


def test_documents_are_read_and_other_files_are_named(tmp_path, caplog):
    for name in ("a.html", "b.pdf", "c.txt", "c.html"):
        (tmp_path / name).write_text("<p>Yes</p>")
    for out in (tmp_path, tmp_path / "out"):
        speak_batch(tmp_path, out, voice=TINY_VOICE, format="mp3", subtitles="srt", jobs=1)
    caplog.clear()
    items = read_items(tmp_path)
    assert [(item.name, item.problem) for item in items] == [("a", ""), ("c", "")]
    assert caplog.messages == ["Not reading b.pdf, c.html."]
    assert read_items(tmp_path / "a.html") == items[:1]


def test_the_command_writes_what_say_would_and_lists_the_failures(cli, tmp_path):
    (texts := tmp_path / "texts" / "week 1").mkdir(parents=True)
    (texts / "intro.v2.MD").write_text("# Hello\n\nIs it *possible*?")
    (texts / "._intro.txt").write_bytes(b"\0\5")
    (texts / "empty.txt").write_text("\n")
    (texts.parent / "end.txt").write_text("The end.", encoding="utf-16")
    options = [
        "--voice",
        TINY_VOICE,
        "--rate",
        1.2,
        "--approximate",
        "--subtitles",
        "vtt",
        "--marks",
    ]
    result = cli("batch", texts.parent, "-o", tmp_path / "out", "--jobs", 2, *options)
    assert result.returncode == 1
    assert "2 made, 0 skipped as up to date, 1 failed" in result.stdout
    assert "empty.txt): There is nothing to say" in result.stderr.splitlines()[-1]
    stems, suffixes = ["end", "week 1/intro.v2"], ["json", "mp4", "vtt"]
    assert shown(tmp_path / "out") == [f"{stem}.{end}" for stem in stems for end in suffixes]
    marks, video, subtitles = paths = [tmp_path / f"end.{suffix}" for suffix in suffixes]
    voice = Voice.load(TINY_VOICE)
    voice.write("The end.", video, marks=marks, subtitles=subtitles, rate=1.2, approximate=True)
    for path in paths:
        assert path.read_bytes() == (tmp_path / "out" / path.name).read_bytes()


def test_only_what_would_come_out_the_same_is_skipped(run, tmp_path):
    voice = shutil.copytree(TINY_VOICE, tmp_path / "voice")
    rows = [("a", "One."), ("b", "Two."), ("c", "Three."), ("d", "Four.")]
    assert len(run(rows).made) == 4
    assert len(run(rows, voice=voice).skipped) == 4
    (tmp_path / "out/b.wav").unlink()
    assert names(run([("a", "Won't."), *rows[1:]]).made) == ["a", "b"]

    first = Voice.load(voice).media.recordings[0]
    block(voice, first, 0.5, 0.6)
    (lexicon := tmp_path / "lexicon.txt").write_text("four F AO1\n")
    changes = [{"rate": 1.1}, {"preset": "best-audio"}, {"method": "paper"}, {"exclude": first}]
    options = {}
    for change in [*changes, {"voice": voice}, {"marks": True}, {"lexicon": lexicon}]:
        options |= change
        assert run(rows[3:], **options).made, change
        assert run(rows[3:], **options).skipped, change
    lexicon.write_text("four F AO1 R\n")
    assert run(rows[3:], **options).made


def test_recordings_beside_their_texts_are_not_replaced(tmp_path):
    for name in ("real", "new"):
        (tmp_path / f"{name}.txt").write_text("Yes.")
    Voice.load(TINY_VOICE).write("No.", tmp_path / "real.wav", approximate=True)
    before = (tmp_path / "real.wav").read_bytes()
    for made in (["new"], []):
        result = speak_batch(tmp_path, tmp_path, voice=TINY_VOICE, format="wav", jobs=1)
        assert (names(result.made), names(result.failed)) == (made, ["real"])
        assert "did not write" in result.failed[0].problem
    assert (tmp_path / "real.wav").read_bytes() == before


def test_subtitles_corrected_by_hand_stay(run, tmp_path, caplog):
    run([("a", "One.")], subtitles="srt")
    subtitles, sound = tmp_path / "out/a.srt", tmp_path / "out/a.wav"
    subtitles.write_text(corrected := subtitles.read_text().replace("One", "Won"))
    assert run([("a", "One.")], subtitles="srt").skipped
    assert "a.srt, which has been edited" in caplog.text
    first = sound.read_bytes()
    sound.unlink()
    assert run([("a", "One.")], subtitles="srt").made
    shutil.rmtree(tmp_path / "out/.avtts")
    assert run([("a", "One.")], subtitles="srt").made
    (failed,) = run([("a", "Two.")], subtitles="srt").failed
    assert "a.srt has changed" in failed.problem
    assert (subtitles.read_text(), sound.read_bytes()) == (corrected, first)


def test_every_item_is_checked_first_and_a_failure_stops_no_other(run, tmp_path, monkeypatch):
    write, stages = Voice.write_checked, []

    def write_or_fail(voice, text, *others):
        write(voice, text, *others)
        if text == "Unlucky.":
            raise ZeroDivisionError

    monkeypatch.setattr(Voice, "write_checked", write_or_fail)
    rows = [("a", "Unlucky."), ("b", "Fine."), ("c", "...")]
    result = run(rows, progress=lambda stage, done, _: done and stages.append(stage))
    assert stages == ["Checking"] * 3 + ["Speaking"] * 2
    assert (names(result.made), names(result.failed)) == (["b"], ["a", "c"])
    assert shown(tmp_path / "out") == ["b.wav"]
    assert len(contents(tmp_path / "out")) == 2


def test_names_cannot_collide_or_leave_the_folder(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    bad = [
        "CAFE\u0301",
        "café.wav",
        "../up",
        f"{tmp_path}/abs",
        "a\\b",
        "C:/b",
        "link/x",
        ".avtts/x",
    ]
    bad += ["", "a//b", "a\nb", "x" * 300, "D:intro", "con", "a/Nul.x", "Is it?", "10:30", "a./b"]
    result = run([(name, "Yes.") for name in ["café", "console", "1.5", "1.6", *bad]])
    assert len(result.failed) == len(bad)
    assert "line 2 has the same name" in result.failed[0].problem
    made = ["list.csv", "out/1.5.wav", "out/1.6.wav", "out/café.wav", "out/console.wav"]
    assert [name for name in shown(tmp_path) if ".avtts" not in name] == made


@given(st.lists(st.text("aA./\\: ", min_size=1, max_size=5), min_size=1, max_size=8))
def test_accepted_names_are_distinct_files_within_the_folder(tmp_path_factory, typed):
    folder = tmp_path_factory.mktemp("names").resolve()
    write_table(folder / "list.csv", ["name", "text"], [(name, "Yes.") for name in typed])
    accepted = [item.name for item in read_items(folder / "list.csv") if not item.problem]
    paths = [(folder / f"{name}.wav").resolve() for name in accepted]
    assert all(path.is_relative_to(folder) for path in paths)
    assert len({str(path).lower() for path in paths}) == len(paths)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("One, two.\r\n\r\n  Three.\r\n", [("0001", "One, two."), ("0002", "Three.")]),
        ("Name\tText\r\nintro\tOne, two.\r\n", [("intro", "One, two.")]),
    ],
)
def test_a_text_file_is_a_list_unless_it_has_the_header(tmp_path, content, expected):
    (tmp_path / "list.txt").write_bytes(content.encode("utf-16"))
    assert [(item.name, item.text) for item in read_items(tmp_path / "list.txt")] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "avi"}, "Choose from mp4"),
        ({"exclude": "nothing"}, "no recording named"),
        ({"jobs": 0}, "at least 1"),
    ],
)
def test_a_wrong_option_is_one_error_and_writes_nothing(run, tmp_path, options, message):
    with pytest.raises(AvttsError, match=message):
        run([("a", "Yes.")], **options)
    assert not (tmp_path / "out").exists()
