import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from avtts.errors import AvttsError
from avtts.lab.study.design import open_study
from avtts.lab.study.ratings import read_ratings
from avtts.lab.study.statistics import analyse
from avtts.lab.study.store import DATABASE, open_store
from tests.study_sets import write_clip, write_mcgurk, write_test_set


def answer(store, count):
    for _ in range(count):
        store.record("R001", store.next_step("R001"), "4", 1000, 1)


@pytest.fixture
def begun(tmp_path):
    """A study in which one rater has done the practice and rated two samples."""
    study, results = open_study(write_test_set(tmp_path, 2)), tmp_path / "results"
    with open_store(study, results, seed=1) as store:
        store.enrol({"expert": "no"})
        answer(store, 5)
    return study, results


def test_a_table_cut_short_by_a_crash_is_made_whole(begun):
    table = begun[1] / "ratings.csv"
    whole = table.read_bytes()
    table.write_bytes(whole[:-30])
    with open_store(*begun) as store:
        assert store.next_step("R001").number == 3
        assert store.headcount() == (1, 0)
    assert table.read_bytes() == whole
    assert list(begun[1].glob("*.csv")) == [table]


def test_an_edited_table_is_kept_aside(begun):
    table = begun[1] / "ratings.csv"
    with open_store(*begun) as store:
        table.write_text("my notes")
        answer(store, 2)
    assert (begun[1] / "ratings-edited-1.csv").read_text() == "my notes"
    assert len(table.read_text().splitlines()) == 1 + 4


def test_unfinished_trials_are_missing_ratings(begun):
    with open_store(*begun):
        (analysis,) = analyse(read_ratings(begun[0].folder))
    assert (analysis.raters[0].n, len(analysis.missing)) == (2, 6)


def test_studies_never_mix(begun):
    study, results = begun
    with open_store(*begun), pytest.raises(AvttsError, match="Another server"), open_store(*begun):
        pass
    with pytest.raises(AvttsError, match="began with the seed 1"), open_store(*begun, seed=2):
        pass
    write_clip(study.folder / "MUL" / "take0.mp4", grey=0)
    with pytest.raises(AvttsError, match="other samples"), open_store(study, results):
        pass


def test_unreadable_stores_are_named(begun):
    path = begun[1] / DATABASE
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(AvttsError, match="newer avtts"):
        read_ratings(path)
    path.write_bytes(b"damaged" * 99)
    with pytest.raises(AvttsError, match="restore it"):
        read_ratings(path)


def test_forced_choices_are_sent_to_fit(tmp_path):
    study = open_study(write_mcgurk(tmp_path))
    with open_store(study, tmp_path / "results"), pytest.raises(AvttsError, match="avtts fit"):
        read_ratings(tmp_path)


def test_a_table_of_the_users_is_not_taken_over(tmp_path):
    study = open_study(write_test_set(tmp_path / "set", 1))
    (tmp_path / "ratings.csv").write_text("mine")
    with pytest.raises(AvttsError, match="belongs to no study"), open_store(study, tmp_path):
        pass


@pytest.fixture
def released(tmp_path):
    """Studies of format 1, in which one person has finished and another has begun."""
    return shutil.copytree(Path(__file__).parents[2] / "data/study-1", tmp_path / "released")


def test_studies_of_the_first_release_open_whole(released, capsys):
    codes = json.loads((released / "codes.json").read_text())
    for name, headcount in (("listening", (2, 1)), ("mcgurk", (2, 2))):
        study = open_study(released / name)
        table = study.folder / "results" / study.layout.name
        before = table.read_text().splitlines()
        with open_store(study, table.parent) as store:
            assert store.headcount() == headcount
            people = [person for person in codes if person[0] == study.layout.person[0].upper()]
            assert [store.holder(codes[person]) for person in people] == people
            after = table.read_text().splitlines()
            assert all(new.startswith(old) for old, new in zip(before, after, strict=True))
            if name == "listening":
                store.record("R002", store.next_step("R002"), "4", 900, 1)
    assert not capsys.readouterr().err
    ratings = read_ratings(released / "listening")
    assert ratings.warnings == ("Incomplete, and counted as far as they went: R002 (3 of 18).",)
    assert [group.mean for group in analyse(ratings)[1].summary] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("kept", [slice(-2), slice(None, None, 2)])
def test_an_analysis_says_that_edits_are_ignored_and_whom_it_excludes(released, cli, kept):
    table = released / "listening/results/ratings.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[kept]))
    result = cli("study", "analyse", "listening", "--exclude", "r001", cwd=released)
    assert "synchrony: ratings 2, raters 1" in result.stdout
    for said in (result.stderr, (released / "analysis/report.html").read_text(encoding="utf-8")):
        assert "ratings.csv are ignored" in said and "Left out by --exclude: R001." in said
    with pytest.raises(AvttsError, match="nobody called 'R9'"):
        read_ratings(table, ["R001,R9"])
