import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.errors import AvttsError
from avtts.lab.study.design import open_study
from avtts.lab.study.forced_choice import MAX_BLOCK
from avtts.lab.study.listening import share_of
from tests.study_sets import write_test_set, write_ventriloquism


@given(st.integers(1, 30), st.integers(1, 6), st.text(max_size=3))
def test_sentences_stay_balanced(sentences, count, seed):
    uses = Counter(dict.fromkeys(map(str, range(sentences)), 0))
    for rater in range(40):
        share = share_of(list(uses), count, rater, seed)
        assert len(set(share)) == min(count, sentences)
        uses.update(share)
        assert max(uses.values()) - min(uses.values()) <= 1


def test_raters_get_the_papers_design(tmp_path):
    study = open_study(write_test_set(tmp_path, 15))
    plans = [study.plan(7, rater) for rater in range(11)]
    for plan in plans:
        rated = [trial.cells for trial in plan if not trial.practice]
        assert len({tuple(cells.values()) for cells in rated}) == len(rated) == 40
        assert Counter(c["group"] for c in rated[:20]) == {"ORI": 5, "MUL": 5, "SAV": 5, "SVO": 5}
        assert list(Counter(c["sentence"] for c in rated[:20]).values()) == [4] * 5
        assert list(Counter(c["sentence"] for c in rated[20:]).values()) == [5] * 4
        practised = {trial.cells["sentence"] for trial in plan if trial.practice}
        assert practised and practised.isdisjoint(c["sentence"] for c in rated)
    assert len({tuple(trial.cells["group"] for trial in plan) for plan in plans}) == 11
    assert study.plan(7, 0) == plans[0] != study.plan(8, 0)


def test_forced_choices_show_every_trial_once_in_blocks(tmp_path):
    folder = write_ventriloquism(tmp_path, places=(-9, 0, 9))
    header, *rows = (folder / "conditions.csv").read_text().splitlines()
    saved = "\n".join([header.upper(), *rows * 30]).replace(",", ";").replace(";0;", ";4,5;")
    (folder / "conditions.csv").write_text(saved)
    study = open_study(folder)
    for participant, first in enumerate(["auditory", "visual"]):
        plan = study.plan(1, participant)
        real = [trial for trial in plan if not trial.practice]
        assert plan[0].practice and plan[0].task == first
        assert list(Counter(trial.file for trial in real).values()) == [30] * 6
        assert {trial.cells["auditory"] for trial in real} == {"-9", "4.5", "9"}
        blocks = Counter((trial.block, trial.cells["report"]) for trial in real)
        assert len(blocks) == 4 and max(blocks.values()) <= MAX_BLOCK


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MUL/take1.mp4", "MUL/gone.mp4", "line 8: there is no file"),
        ("MUL/take1.mp4", "../elsewhere.mp4", "line 8: .* lies outside"),
        ("MUL/take1.mp4", "manifest.csv", "not an MP4"),
        ("take1,MUL", "take1,SAV", "a second time"),
        ("take1,MUL", "take2,MUL", "no MUL sample of take1"),
    ],
)
def test_faults_of_a_manifest_are_named(tmp_path, old, new, message):
    manifest = write_test_set(tmp_path, 2) / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(AvttsError, match=message):
        open_study(tmp_path)


@pytest.mark.parametrize("change", [{"format": 2}, {"distance_cm": 0}, {"choices": ["left"] * 2}])
def test_faults_of_settings_are_named(tmp_path, change):
    path = write_ventriloquism(tmp_path) / "stimuli.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(AvttsError, match=next(iter(change))):
        open_study(tmp_path)
