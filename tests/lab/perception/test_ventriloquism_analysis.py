import csv
import math
import re
from itertools import product

import numpy as np
import pytest
from scipy.special import logit

from avtts.errors import AvttsError
from avtts.lab.perception.attendance import Inclusion
from avtts.lab.perception.simulation import Plan
from avtts.lab.perception.statistics import correlation, permutation_test
from avtts.lab.perception.ventriloquism import figures
from avtts.lab.perception.ventriloquism.analyse import analyse
from avtts.lab.perception.ventriloquism.fit import MODELS, PARAMETERS, fit_models
from avtts.lab.perception.ventriloquism.model import Design
from avtts.lab.perception.ventriloquism.search import predict
from avtts.lab.perception.ventriloquism.simulate import simulate
from avtts.lab.perception.ventriloquism.trials import COLUMNS, read_experiment
from avtts.lab.perception.ventriloquism.weights import weight_index, weight_tests

POSITIONS = (-9, 0, 9)


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def trials(names=("p1",), conditions=("talk", "hum"), repeats=4):
    """Observers who are never wrong, but whose hearing the picture captures in "talk"."""
    kinds = product(names, conditions, POSITIONS, POSITIONS, ("auditory", "visual"), range(repeats))
    return [
        [name, condition, a, v, report, v if report == "visual" or condition == "talk" else a]
        for name, condition, a, v, report, _ in kinds
    ]


def saved(folder, rows, header=COLUMNS, separator=","):
    path = folder / "trials.csv"
    lines = (separator.join(map(str, row)) for row in [header, *rows])
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def study(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("ventriloquism")
    path = simulate(Plan(6, "bci-separated", settings=["lapse=0.01"])).write_trials(folder)
    with path.open("a") as file:
        file.write("s01,communicative,0,9,visual,\ns01,communicative,0,9,auditory,NaN\n")
    return path, folder / "out", cli("fit", "ventriloquism", path, "-o", folder / "out")


def test_the_command_writes_the_fixed_tables(study):
    _, output, result = study
    assert result.returncode == 0
    assert "Missed responses left out: 2" in result.stderr
    assert "bci-separated" in result.stdout
    fits, comparison = table(output / "fits.csv"), table(output / "comparison.csv")
    assert list(fits[0])[:9] == ["participant", "model", "log_likelihood", "bic", "r2", *PARAMETERS]
    assert [row["model"] for row in fits] == list(MODELS) * 6
    assert list(comparison[0])[:3] == ["model", "bic", "protected_exceedance"]
    assert sum(float(row["protected_exceedance"]) for row in comparison) == pytest.approx(1)
    best = max(comparison, key=lambda row: float(row["protected_exceedance"]))
    assert best["model"] == "bci-separated"
    assert (output / "report.html").read_text(encoding="utf-8").count("<img") == 5
    test = table(output / "parameter-tests.csv")[0]
    assert (test["parameter"], float(test["p"])) == ("p_common", 2 / 64)
    assert float(test["effect"]) > 0.3


def test_each_likelihood_is_that_of_the_trials_under_the_written_parameters(study):
    path, output, _ = study
    answered = [row for row in table(path) if row["participant"] == "s01"][:648]
    for fit, free in zip(table(output / "fits.csv"), (4, 8, 3, 6), strict=False):
        total = 0
        for condition in ("communicative", "non-communicative"):
            own = [row for row in answered if row["condition"] == condition]
            ending = f"_{condition}" if "separated" in fit["model"] else ""
            common, *sigmas = (float(fit[name + ending] or 1) for name in PARAMETERS)
            a, v, r = (
                np.array([float(row[c]) for row in own]) for c in (*COLUMNS[2:4], "response")
            )
            design = Design(
                np.array(POSITIONS), a, v, np.array([t["report"] == "visual" for t in own])
            )
            shares = predict(np.array([logit(common), *np.log(sigmas)]), design)
            total += np.log(shares[r[:, None] == POSITIONS].clip(1e-4)).sum()
        null = 648 * math.log(1 / 3)
        r2 = (1 - math.exp(-2 / 648 * (total - null))) / (1 - math.exp(2 / 648 * null))
        assert float(fit["log_likelihood"]) == pytest.approx(total)
        assert float(fit["bic"]) == pytest.approx(-2 * total + free * math.log(648))
        assert float(fit["r2"]) == pytest.approx(r2)


@pytest.mark.parametrize("model", MODELS)
def test_the_generating_model_wins_and_none_fits_worse_than_one_it_contains(tmp_path, model):
    experiment = read_experiment(simulate(Plan(2, model, repetitions=60)).write_trials(tmp_path))
    for participant in experiment.participants:
        fits = fit_models(participant)
        assert min(fits, key=lambda fit: fit.bic).model == model
        pooled, separated, fused, fused_separated = (fit.log_likelihood for fit in fits)
        assert separated + 1e-9 >= max(pooled, fused_separated)
        assert min(pooled, fused_separated) + 1e-9 >= fused


def test_the_weight_index_is_one_for_the_picture_and_zero_for_the_sound(tmp_path):
    experiment = read_experiment(saved(tmp_path, trials("abcde")))
    weights = weight_index(experiment)
    assert (experiment.conditions, weights.disparities) == (("hum", "talk"), [9, 18])
    assert (weights.index == [[[0, 0], [1, 1]], [[1, 1], [1, 1]]]).all()
    tests = {(t["test"], t["report"]): t for t in weight_tests(weights, experiment.conditions)}
    assert len(tests) == 7 + 3 + 3
    assert tests["condition (hum - talk)", "all"]["effect"] == -0.5
    assert tests["condition (hum - talk)", "auditory"]["p"] == 2 / 32
    assert tests["condition (hum - talk) × report (visual - auditory)", "all"]["effect"] == 1
    assert tests["disparity (high - low)", "all"]["p"] == 1


def test_the_weight_index_is_scaled_by_where_congruent_stimuli_seem_to_be(tmp_path):
    answers = {(0, 0): [0, 0, 0, 9], (9, 9): [9, 9, 9, 0], (0, 9): [0, 9, 9, 9]}
    rows = [["p", "c", *pair, "auditory", r] for pair, own in answers.items() for r in own]
    assert weight_index(read_experiment(saved(tmp_path, rows))).index[0, 0, 0, 0] == 1


def test_trials_read_the_same_however_they_are_typed(tmp_path):
    clean = read_experiment(saved(tmp_path, trials()))
    typed = [
        [name, c.upper() if n % 2 else c, f"{a},0", f"{v:+}", report[0].upper(), f"{r},7"]
        for n, (name, c, a, v, report, r) in enumerate(trials())
    ]
    typed += [["p1", "talk", 0, 0, "A", "timeout"], ["p2", "talk", 0, 0, "A", ""], ["The end"]]
    found = read_experiment(saved(tmp_path, typed, ["Subject", *COLUMNS[1:]], ";"))
    assert found.conditions == clean.conditions
    assert (found.participants[0].counts == clean.participants[0].counts).all()
    assert found.describe() == (
        "Participants: 1. Trials: 144. Missed responses left out: 1. "
        "Responses moved to the nearest position: 144."
    )
    assert found.attendance.left_out == {"p2": "answered 0 of 144"}


def test_participants_keep_their_own_positions(tmp_path):
    wider = [["p2", c, 2 * a, 2 * v, report, 2 * r] for _, c, a, v, report, r in trials()]
    first, second = read_experiment(saved(tmp_path, trials() + wider)).participants
    assert first.design.positions.tolist() == [-9, 0, 9]
    assert second.design.positions.tolist() == [-18, 0, 18]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("report", "touch", "report is 'touch'"),
        ("visual", 400, "visual is 400"),
        ("visual", 19, "visual is '19', which only 1"),
        ("condition", "tlak", "condition is 'tlak', which only 1"),
        ("condition", "", "condition is empty"),
        ("participant", "", "participant is empty"),
        ("auditory", "", "auditory is '', which only 1"),
    ],
)
def test_a_bad_cell_is_named_with_its_line(tmp_path, column, value, message):
    rows = trials()
    rows[1][COLUMNS.index(column)] = value
    with pytest.raises(AvttsError, match=f"line 3: .*{message}"):
        read_experiment(saved(tmp_path, rows))


def test_stray_key_presses_fall_to_the_nearest_position_or_are_missed(tmp_path):
    def with_responses(*responses):
        extra = [["p1", "talk", 0, 0, "auditory", response] for response in responses]
        return read_experiment(saved(tmp_path, trials() + extra))

    found = with_responses(99, -120, "space", "q", 999)
    assert (found.participants[0].counts == with_responses(9, -9).participants[0].counts).all()
    assert (found.moved, found.attendance.missed) == (2, {"p1": 3})
    assert "'space', 'q', '999'" in found.describe()
    with pytest.raises(AvttsError, match=r"line 146: .*response is 'left'"):
        with_responses(*["left"] * 50)


def test_a_report_of_an_absent_stimulus_is_refused(tmp_path):
    rows = trials() + [["p1", "hum", "", 9, "auditory", 9]] * 5
    with pytest.raises(AvttsError, match=r"line 146: .*but auditory is empty"):
        read_experiment(saved(tmp_path, rows))


def test_a_missing_column_is_named_and_nothing_is_written(tmp_path, cli):
    path = saved(tmp_path, [row[:5] for row in trials()], COLUMNS[:5])
    result = cli("fit", "ventriloquism", path, "-o", tmp_path / "out")
    assert result.returncode == 1
    assert "no column named 'response'" in result.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_one_participant_in_one_condition_with_single_stimuli_too(tmp_path):
    rows = trials(conditions=["hum"]) + [["p1", "hum", a, "", "auditory", a] for a in POSITIONS]
    found = analyse(saved(tmp_path, rows), tmp_path / "out")
    assert [row["model"] for row in found.tables["fits"]] == ["bci-pooled", "fusion-pooled"]
    assert found.tables["fits"][0]["r2"] == pytest.approx(1, abs=1e-3)


def test_uneven_designs_are_fitted_and_labels_stay_text(tmp_path):
    odd = "<b>$x_{$"
    rows = trials(["=1+1"], ["talk", odd], 1) + trials(["p2"], ["talk", "hum"], 1)[:-3]
    found = analyse(saved(tmp_path, rows), tmp_path / "out", jobs=1)
    separated = found.tables["fits"][1]
    assert math.isnan(separated["p_common_hum"])
    assert separated["bic"] == pytest.approx(8 * math.log(36) - 2 * separated["log_likelihood"])
    assert odd not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert table(tmp_path / "out/fits.csv")[0]["participant"] == "'=1+1"


def test_a_simulation_follows_its_seed_and_its_settings():
    settings = ["sigma_visual=2", "p_common_communicative=0.2:0.3"]
    first, again, other = (simulate(Plan(2, "bci-separated", 2, settings, s)) for s in (1, 1, 2))
    assert first == again != other
    assert len(first.trials) == 2 * 36 * 2
    for observer in first.observers:
        assert observer["sigma_visual_non-communicative"] == 2
        assert 0.2 <= observer["p_common_communicative"] <= 0.3


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan(2, "bayes"), "no model 'bayes'"),
        (Plan(2, "fusion-pooled", settings=["p_common=1"]), "no parameter 'p_common'"),
        (Plan(2, settings=["p_common=2"]), "from 0 to 1"),
        (Plan(2, settings=["p_common=high"]), "LOW:HIGH"),
        (Plan(10**6), "at most"),
    ],
)
def test_an_impossible_plan_is_refused(plan, message):
    with pytest.raises(AvttsError, match=message):
        simulate(plan)


@pytest.mark.parametrize("planned", [[], [144], ["144.0"]])
def test_those_who_quit_are_left_out_and_named(tmp_path, planned):
    rows = trials(["p1"]) + trials(["p2"])[:1] + trials(["p3"])[:115] + trials(["p4"])[:116]
    rows += [["p5", "slip", 0, 0, "auditory", 0]] * 2 + [["pilot", "?", 0, 0, "?", "?"]] * 100
    path = saved(tmp_path, [row + planned for row in rows], [*COLUMNS, "planned"])
    found = read_experiment(path, Inclusion(["PILOT"]))
    left_out = {"p2", "p5", "pilot"} | ({"p3"} if planned else set())  # Else 116 is usual.
    assert found.attendance.left_out.keys() == left_out
    assert {p.name for p in found.participants} == {"p1", "p3", "p4"} - left_out
    assert "p2 (1 of" in found.attendance.warnings[0]


def test_the_top_of_the_report_names_who_is_left_out_and_an_approximation(tmp_path, cli):
    rows = [[*row, "1.0"] for row in trials(["p1", "me"]) + trials(["p2"])[:3]]
    path = saved(tmp_path, rows, [*COLUMNS, "approximation"])
    result = cli("fit", "ventriloquism", path, "-o", tmp_path / "out", "--exclude", "me")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for said in (result.stderr, page.partition("Best model")[0]):
        assert "80% of the trials: p2 (3 of 144)" in said and "--exclude: me" in said
        assert "are an approximation" in said
    assert {row["participant"] for row in table(tmp_path / "out/fits.csv")} == {"p1"}
    assert not re.search(r"\de-(0[7-9]|[1-9])", (tmp_path / "out/fits.csv").read_text())


def test_the_noise_of_a_search_is_neither_an_effect_nor_a_slope():
    noise = 1e-11 * np.arange(1, 9)
    assert permutation_test(noise)[1:] == (0, 0, 0, 1)
    assert math.isnan(correlation(noise, np.arange(8.0)))
    values = np.full((8, 2, 4), 0.5)
    values[:, 1] += noise[:, None]
    names = tuple(f"A condition whose name goes on and on, {ending}" for ending in "ab")
    for axes in figures._parameters("bci-separated", values, names).axes:
        assert np.ptp(axes.get_ylim()) > 0.5
        assert len({label.get_text() for label in axes.get_xticklabels()}) == 2
