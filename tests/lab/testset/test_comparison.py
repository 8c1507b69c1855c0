"""Test sets of any texts and systems."""

import json

import numpy as np
import pytest

from avtts import AvttsError
from avtts.building.level import active_level
from avtts.lab.study.design import open_study
from avtts.lab.testset.comparison import _share, make_comparison
from avtts.media.decode_sound import read_sound
from avtts.media.pcm import write_wav
from avtts.media.probe import probe
from avtts.speak.batch import speak_batch
from avtts.tables import read_rows
from tests.small_builds import TINY_VOICE


@pytest.fixture
def make(tmp_path, monkeypatch):
    """In a folder with two texts, and another tool's quiet sounds of them."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text("Yes.\nNo.\n")
    (tmp_path / "other").mkdir()
    for name in ("1.wav", "0002.WAV"):
        with (tmp_path / "other" / name).open("wb") as file:
            write_wav(file, [0.01 * np.sin(np.arange(8000, dtype=np.float32) / 9)], 16000)

    def make(*systems, **options):
        options = {"voice": TINY_VOICE, "approximate": True} | options
        make_comparison("texts.txt", "set", systems, **options)
        return open_study(tmp_path / "set")

    return make


def test_sounds_of_any_system_are_equally_loud_and_rated_without_a_picture(make):
    study = make("Ours=best-audio", f"slow={TINY_VOICE},rate=0.6", "tool=other")
    trials = [trial for trial in study.plan(0, 0) if not trial.practice]
    assert {(t.task, t.block) for t in trials} == {("sound", 0)}
    assert sorted(t.cells["group"] for t in trials) == ["Ours"] * 2 + ["slow"] * 2 + ["tool"] * 2
    files = {
        t.cells["group"]: study.folder / t.file for t in trials if t.cells["sentence"] == "0001"
    }
    found = {group: probe(file) for group, file in files.items()}
    assert {(each.sample_rate, each.size) for each in found.values()} == {(48000, None)}
    assert found["slow"].duration > found["Ours"].duration
    levels = [active_level(read_sound(file, 48000), 48000) for file in files.values()]
    assert 20 * np.log10(max(levels) / min(levels)) < 0.5


def test_faces_are_rated_too_where_every_system_has_one(make):
    speak_batch("texts.txt", "videos", voice=TINY_VOICE, approximate=True, jobs=1)
    study = make("paper", "./videos/", names=["0002"])
    assert {sample.cells["group"] for sample in study.samples} == {"paper", "videos"}
    plan = study.plan(0, 0)
    assert [(t.task, t.block) for t in plan] == [("sound", 0)] * 4 + [("naturalness", 1)] * 4
    assert all((probe(study.folder / t.file).size is None) == (t.task == "sound") for t in plan)
    assert len(read_rows(study.folder / "manifest.csv", ["text"])) == 2
    (study.folder / "testset.json").write_text(json.dumps({"tasks": {"smell": 1}}))
    with pytest.raises(AvttsError, match="synchrony, naturalness, sound"):
        open_study(study.folder)


@pytest.mark.parametrize(("tasks", "systems", "seconds"), [(1, 2, 3), (2, 2, 5), (2, 4, 4)])
def test_a_session_takes_under_ten_minutes_and_over_five(tasks, systems, seconds):
    trials = _share(tasks, systems, seconds) * systems + min(systems, 3)
    assert 300 < 60 + tasks * (30 + trials * (seconds + 4)) <= 600


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        (["a=paper"], {}, "2 to 30 systems"),
        (["a=paper", "A=learned"], {}, "Two systems are called A"),
        (["a=paper", "../b=learned"], {}, "plain name"),
        (["a=paper", "b=rate=fast"], {}, "rate cannot be 'fast'"),
        (["a=paper", "b=head=wobbly"], {}, "head cannot be 'wobbly'"),
        (["a=paper", "b=mute=true"], {}, "cannot set mute"),
        (["a=paper", "b=speed=2"], {}, "no option 'speed'"),
        (["a=paper", "b=."], {}, r"no file such as 0001\.wav"),
        (["a=paper", "b=other"], {"tasks": ["synchrony"]}, "b has no face"),
        (["a=paper", "b=other"], {"sentences": 3}, "Ask for 1 to 2"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(make, tmp_path, systems, options, message):
    with pytest.raises(AvttsError, match=message):
        make(*systems, **options)
    assert not (tmp_path / "set").exists()
