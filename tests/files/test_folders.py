"""Folders that the user names."""

import hashlib
import json
import os
import time

import pytest

from avtts import AvttsError
from avtts.files import OutputFolder, folders, output_folder
from avtts.files.folders import RECORD
from avtts.lab.perception.mcgurk.analyse import analyse
from avtts.lab.perception.simulation import Plan
from avtts.lab.study.answered import replacing_set
from avtts.lab.study.design import open_study
from avtts.lab.study.store import open_store
from tests.small_builds import contents
from tests.study_sets import write_mcgurk

PAGE = '<!doctype html>\n<title>McGurk effect</title>\n<link rel="icon" href="data:,">'


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make(folder, files, kind="a fit", inputs=()):
    with output_folder(folder, kind, inputs) as draft:
        fill(draft, files)


def shown(folder):
    return {name: text.decode() for name, text in contents(folder).items() if name != RECORD}


@pytest.fixture
def out(tmp_path):
    make(tmp_path / "out", {"a.csv": "1", "old/b.csv": "1"})
    return tmp_path / "out"


def test_a_run_takes_the_place_of_the_last_and_other_files_stay(out):
    (out / "notes.txt").write_text("mine")
    make(out, {"a.csv": "2", "c.csv": "2"})
    assert shown(out) == {"a.csv": "2", "c.csv": "2", "notes.txt": "mine"}
    assert not (out / "old").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda out: (out / "a.csv").write_text("3"), "a.csv has changed"),
        (lambda out: (out / "old/b.csv").write_text("3"), "b.csv has changed"),
        (lambda out: (out / "c.csv").write_text("mine"), "did not write"),
        (lambda out: (out / "c.csv").symlink_to("nowhere"), "did not write"),
        (lambda out: (out / "a.csv").chmod(0o444), "read-only"),
        (lambda out: (out / RECORD).write_text("{damaged\n[]"), "did not write"),
        (lambda out: (out / RECORD).unlink(), "holds something else"),
    ],
)
def test_a_refusal_changes_nothing(out, change, message):
    change(out)
    before = contents(out.parent)
    with pytest.raises(AvttsError, match=message):
        make(out, {"a.csv": "2", "c.csv": "2"})
    assert contents(out.parent) == before


def test_an_earlier_output_that_is_now_an_input_stays(out):
    for given in (out / "a.csv", out / "old"):
        with pytest.raises(AvttsError, match="is an input"):
            make(out, {"c.csv": "2"}, inputs=[given])
    make(out, {"c.csv": "2"}, inputs=[out.parent, str(out)])  # As in --method paper -o paper.


def test_a_record_reaches_no_file_outside_its_folder(out):
    (out.parent / "mine").write_text("")
    entry = {"name": "../mine", "kind": "a fit", "sha256": hashlib.sha256().hexdigest()}
    with (out / RECORD).open("a") as record:
        record.write(json.dumps(entry))
    make(out, {"a.csv": "2"})
    assert (out.parent / "mine").exists()


def test_a_run_that_is_stopped_leaves_files_that_are_still_ours(out, monkeypatch):
    (draft := out.parent / "draft").write_text("2")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(folders, "put_in_place", lambda *_: 1 / 0)
        OutputFolder(out, "a fit").place(draft, "a.csv", "second")
    assert not OutputFolder(out, "a fit").is_made_by("a.csv", "second")
    make(out, {"a.csv": "2"})


def test_fits_of_different_kinds_never_mix(tmp_path):
    fill(tmp_path / "mine", {"fits.csv": "mine"})
    with pytest.raises(AvttsError, match="holds something else"):
        analyse(Plan(1), tmp_path / "mine")
    for kind in ("a ventriloquism fit of simulated observers", "a McGurk fit"):
        with output_folder(tmp_path / kind, kind) as draft:
            fill(draft, {"fits.csv": ""})
        with pytest.raises(AvttsError, match=f"holds {kind}.*, not a McGurk fit of simulated"):
            analyse(Plan(1), tmp_path / kind)


@pytest.mark.parametrize("answers", ["set/results", "set/pilot/day1", "elsewhere"])
def test_a_set_is_made_again_only_until_somebody_begins(tmp_path, answers):
    def remake():
        with replacing_set(tmp_path / "set", "a set", "stimuli.json", []) as draft:
            write_mcgurk(draft)

    remake()
    study = open_study(tmp_path / "set")
    with open_store(study, tmp_path / answers):
        if answers.startswith("set"):
            with pytest.raises(AvttsError, match="being served"):
                remake()
    remake()
    with open_store(study, tmp_path / answers) as store:
        store.enrol({})
    with pytest.raises(AvttsError, match=f"begun to answer.*{answers}"):
        remake()


def as_released(folder, files):
    """Files that were written in this order, some time ago, and moved since."""
    fill(folder, files)
    for age, name in enumerate(reversed(files), 100):
        os.utime(folder / name, (time.time() - age,) * 2)


RECEIPT = ".avtts/" + hashlib.sha256(b"'a.wav'").hexdigest()[:32]


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        ("a batch", {"a.wav": "", RECEIPT: ""}),
        ("a McGurk fit", {"fits.csv": "", "report.html": PAGE}),
        (
            "a McGurk fit of simulated observers",
            {"fits.csv": "", "simulated-recovery.csv": "", "report.html": PAGE},
        ),
        (
            "a set of stimuli",
            {"v/a.mp4": "", "conditions.csv": "file\nv/a.mp4", "stimuli.json": ""},
        ),
        (
            "a test set",
            {"O/a.json": "", "O/a.mp4": "", "manifest.csv": "path\nO/a.mp4", "testset.json": ""},
        ),
    ],
)
def test_folders_of_the_first_release_are_earlier_outputs(tmp_path, kind, files):
    as_released(tmp_path, {"v/mine.mp4": ""} | files)
    folder, first = OutputFolder(tmp_path, kind), next(iter(files))
    assert set(folder.earlier()) == set(files) - {RECEIPT}
    for name in folder.earlier():
        folder.check(name)
    (tmp_path / first).write_text("edited")
    with pytest.raises(AvttsError, match="has changed"):
        OutputFolder(tmp_path, kind).check(first)
