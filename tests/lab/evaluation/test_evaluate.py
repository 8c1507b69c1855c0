import json
import math
import sys
import wave
from dataclasses import replace
from types import SimpleNamespace

import pytest

from avtts import errors
from avtts.lab.evaluation import judge, naturalness, report, scores
from avtts.lab.evaluation.evaluate import evaluate
from avtts.lab.evaluation.holdout import hold_out
from avtts.lab.evaluation.timing import Timing
from avtts.selection.weights import preset_weights
from tests.small_builds import TINY_VOICE


@pytest.fixture(scope="module")
def held(toy):
    return hold_out(toy.stored, 2)


def test_the_command_scores_a_tiny_voice(cli, tmp_path):
    page = tmp_path / "report.html"
    options = "--hold-out", 2, "--method", "paper", "--no-judge", "--json", "-o", page
    result = cli("evaluate", TINY_VOICE, *options)
    assert (result.returncode, result.stderr) == (0, "")
    found = json.loads(result.stdout, parse_constant=pytest.fail)
    assert found["held_out"] == len(found["sentences"]) >= 1
    assert found["weights"] == preset_weights(method="paper")._asdict()
    measures = found["measures"]
    assert measures["word_errors"]["synthetic"] is None
    assert measures["unit_demiphones"]["synthetic"] < measures["unit_demiphones"]["natural"]
    assert measures["tracked"]["synthetic"] == measures["tracked"]["natural"] == 100
    assert measures["agreement"]["synthetic"] > 0
    assert page.read_text(encoding="utf-8").count("<img") == 4


@pytest.mark.parametrize(
    ("name", "message"), [("page.html", "Cannot hold out 999"), ("page.mp4", "with .html")]
)
def test_a_failed_run_keeps_the_old_file(cli, tmp_path, name, message):
    (old := tmp_path / name).write_text(page := '<!doctype html><link rel="icon" href="data:,">')
    result = cli("evaluate", TINY_VOICE, "--hold-out", 999, "-o", old)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [page]


def test_without_the_extra_the_rest_runs_and_the_table_says_how_to_get_it(held, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    table = report.as_text(evaluate(held, preset_weights()))
    assert 'pip install ".[judge]"' in table
    assert "Spectrum at joins" in table
    assert "Lips" not in table


def test_each_side_is_heard_from_its_own_sound(held, monkeypatch):
    """Stand-in judges know the natural takes by their length, and fault all else."""
    known = {len(take.audio): take.text for take in held.takes}

    def transcribe(file, **_):
        with wave.open(file) as wav:
            return [SimpleNamespace(text=known.get(wav.getnframes(), "<b>noise</b>"))], None

    def share_wrong(said, heard):
        return sum(map(str.__ne__, said, heard)) / len(said)

    def start(self):
        self._model, self._normalise = SimpleNamespace(transcribe=transcribe), str.lower

    monkeypatch.setattr(judge.Judge, "__init__", start)
    monkeypatch.setattr(naturalness.MosPredictor, "__init__", lambda _: None)
    monkeypatch.setattr(
        naturalness.MosPredictor, "rate", lambda _, one: 4.0 if len(one.audio) in known else 3.8
    )
    monkeypatch.setitem(sys.modules, "jiwer", SimpleNamespace(wer=share_wrong))
    held = replace(held, skipped=3)
    evaluation = evaluate(held, preset_weights())
    found = report.as_json(evaluation)["measures"]["word_errors"]
    assert (found["synthetic"], found["natural"]) == (100, 0)
    found = report.as_json(evaluation)["measures"]["naturalness"]
    assert (found["synthetic"], found["natural"], found["met"]) == (3.8, 4, False)
    page = report.as_page(evaluation)
    assert "&lt;b&gt;noise" in page
    assert "3 skipped" in page


@pytest.mark.parametrize(("rate", "met"), [(89, False), (91, True), (109, True), (111, False)])
def test_a_goal_is_met_only_within_its_bounds(rate, met):
    assert next(scores.timing_scores(Timing(rate, 1, 1, 1), Timing(100, 1, 1, 1))).met is met


def test_a_goal_with_nothing_to_compare_is_neither_met_nor_missed():
    assert scores.agreement_score(0.8, math.nan).met is None
    assert scores.lag_score(math.nan, 0, 25).met is None
    assert scores.lag_score(0.06, 0.01, 25).met is False
