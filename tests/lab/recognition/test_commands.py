"""`avtts recognise` on ten real clips of two digits."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from avtts.building.cache import Cache
from avtts.cli.recognise import app
from avtts.errors import AvttsError
from avtts.lab.recognition import samples, sweep, train
from avtts.lab.recognition.model import load_model
from avtts.lab.recognition.report import report_on
from avtts.lab.recognition.run import name_word
from avtts.lab.recognition.sweep import read_tokens
from avtts.lab.recognition.train import train_recogniser
from avtts.tables import write_table
from tests.picture_clips import write_clip

DIGITS = {"2": "two", "5": "five"}


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def table(path, **options):
    return list(csv.DictReader(path.read_text().splitlines(), **options))


@pytest.fixture(scope="module")
def said(shared):
    """The clips' words, with GRID's own times."""
    words = {}
    for row in table(shared / "data/grid/words.tsv", delimiter="\t"):
        words.setdefault(row.pop("clip"), []).append(row)
    names = [sorted(name for name in words if name[4] == digit)[::15][:5] for digit in DIGITS]
    return {name: words[name] for some in names for name in some}


@pytest.fixture(scope="module")
def folder(shared, said, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recognise")
    (folder / "corpus").mkdir()
    for name, words in said.items():
        shutil.copyfile(shared / f"data/grid/clips/{name}.mp4", folder / f"corpus/{name}.mp4")
        (folder / f"corpus/{name}.txt").write_text(" ".join(word["word"] for word in words))
    result = cli("recognise", "train", "corpus", "--words=2,Five", "-omodel", "-j1", cwd=folder)
    assert "trained on 6 clips and tuned on 2, with 2 held back" in result.stdout, result.stderr
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return load_model(folder / "model")


def make_set(path, folder, said, names, source):
    """Each group is the clip itself, and MUL and SAV claim to be made from `source`."""
    rows = [(n, group, f"{group}/{n}.mp4") for n in names for group in ("ORI", "MUL", "SAV")]
    for name, group, file in rows:
        (path / group).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / f"corpus/{name}.mp4", path / file)
        marks = {"words": said[name], "units": [{"recording": source}] * (group != "ORI")}
        (path / file).with_suffix(".json").write_text(json.dumps(marks))
    write_table(path / "manifest.csv", ["name", "group", "path"], rows)
    (path / "testset.json").write_text("{}")
    return path


def test_a_test_on_the_training_corpus_uses_only_what_was_held_back(folder):
    printed = invoke("test", folder / "model", folder / "corpus", "-o", folder / "results", "-j1")
    assert "2 words." in printed
    rows = {(r["method"], r["snr"]): r for r in table(folder / "results/accuracy.csv")}
    assert len(rows) == 5 * 8
    assert (rows["product", "inf"]["accuracy"], rows["early", "-15.0"]["words"]) == ("1.0", "2")
    assert float(rows["product", "inf"]["low"]) == pytest.approx(0.158, abs=0.001)  # Two of two.
    assert sum(int(row["count"]) for row in table(folder / "results/confusions.csv")) == 2 * 40
    assert (folder / "results/report.html").read_text().count("<img") == 2


def test_a_renamed_copy_of_a_training_clip_is_not_tested(folder, model, tmp_path):
    for suffix in (".mp4", ".txt"):
        shutil.copyfile(folder / f"corpus/{min(model.recordings)}{suffix}", tmp_path / f"a{suffix}")
    with pytest.raises(AvttsError, match="besides those on which it was trained"):
        read_tokens(tmp_path, model, Cache.of_voice(folder / "model"), jobs=1)


def test_takes_of_one_name_in_several_folders_are_not_copies(folder, said, tmp_path, monkeypatch):
    monkeypatch.setenv("AVTTS_CACHE", str(folder / "model.cache"))
    found = train.find_sources

    def as_takes(*given):
        """Each clip as if it were `NAME/two.mp4` or `NAME/five.mp4`, and held that word alone."""
        sources, left_out = found(*given)
        words = [tuple(w for w in s.words if w.word in DIGITS.values()) for s in sources]
        pairs = zip(sources, words, strict=True)
        return [replace(s, name=f"{s.name}/{w[0].word}", words=w) for s, w in pairs], left_out

    for module in (train, sweep):
        monkeypatch.setattr(module, "find_sources", as_takes)
    model = train_recogniser(folder / "corpus", ["2", "5"], tmp_path / "model", jobs=1).model
    groups, _ = read_tokens(folder / "corpus", model, Cache.of_voice(tmp_path / "model"), jobs=1)
    tested = {token.clip.partition("/")[0] for token in groups["ORI"]}
    assert tested == said.keys() - model.recordings


def test_a_set_is_tested_by_group_and_each_film_is_tracked_once(
    folder, model, said, tmp_path, monkeypatch
):
    names = [*said.keys() - model.recordings, min(model.recordings)]
    watched, watch = [], samples.watch
    monkeypatch.setattr(samples, "watch", lambda *given: watched.append(1) or watch(*given))
    test_set = make_set(tmp_path / "set", folder, said, names, "another")
    tested = report_on(folder / "model", test_set, tmp_path / "results", jobs=1)
    assert len(watched) == len(tested.sweep.labels) == 2
    assert [part.name for part in tested.left_out] == names[-1:]
    gains = table(tmp_path / "results/gain.csv")
    by_group = [[row["gain"] for row in gains if row["group"] == g] for g in ("ORI", "MUL", "SAV")]
    assert by_group[0] == by_group[1] == by_group[2]
    assert len(by_group[0]) == 3 * 8


def test_a_voice_must_not_share_clips_with_the_recogniser(folder, model, said, tmp_path):
    names = said.keys() - model.recordings
    test_set = make_set(tmp_path / "set", folder, said, names, min(model.recordings))
    with pytest.raises(AvttsError, match="speaks from 1 of the recordings"):
        report_on(folder / "model", test_set, tmp_path / "results", jobs=1)
    with pytest.raises(AvttsError, match="is a test set"):
        train_recogniser(test_set, ["two", "five"], tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_run_names_the_word_of_a_clip(folder, model, said):
    first, second = sorted(said.keys() - model.recordings)
    assert (
        invoke("run", folder / "model", folder / f"corpus/{first}.mp4") == f"{DIGITS[first[4]]}\n"
    )
    assert name_word(model, folder / f"corpus/{second}.mp4") == DIGITS[second[4]]


def test_a_clip_without_a_face_is_refused(model, tmp_path):
    images = np.full((12, 64, 64, 3), 128, np.uint8)
    with pytest.raises(AvttsError, match="no face was found"):
        name_word(model, write_clip(tmp_path / "wall.mkv", images, sound_start=0.0))


def test_too_few_examples_leave_the_earlier_model_as_it_was(folder):
    before = (folder / "model").read_bytes()
    with pytest.raises(AvttsError, match=r'Too few examples of "nine" \(0\)'):
        train_recogniser(folder / "corpus", ["two", "nine"], folder / "model", jobs=1)
    assert (folder / "model").read_bytes() == before
