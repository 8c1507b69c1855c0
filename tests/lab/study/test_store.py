import sqlite3
from contextlib import closing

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
