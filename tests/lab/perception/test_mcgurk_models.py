import csv

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import wilcoxon

from avtts.errors import AvttsError
from avtts.lab.perception.mcgurk.analyse import analyse
from avtts.lab.perception.mcgurk.fit import fit_models
from avtts.lab.perception.mcgurk.model import MODELS, Condition, Observer
from avtts.lab.perception.mcgurk.simulate import paper_conditions, simulate
from avtts.lab.perception.mcgurk.trials import COLUMNS, read_experiment
from avtts.lab.perception.simulation import Plan
from avtts.tables import write_table

CONDITIONS = paper_conditions()
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)


def monte_carlo(values, condition, trials=40_000):
    """Noisy samples of the posterior, which is worked out from the prior as matrices."""
    random = np.random.default_rng(1)
    means, precisions = np.array([[values[name] for name in cue] for cue in condition.cues()]).T
    percept = random.normal(means[0], precisions[0] ** -0.5, trials)
    if condition.audiovisual:
        ridge = values.get(f"prior_variance_{condition.asynchrony}ms", 0) + 1e-7
        across = np.array([1, -1]) / np.sqrt(2)
        covariance = np.linalg.inv(np.diag(precisions) + np.outer(across, across) / ridge)
        bound = random.normal(
            (covariance @ (precisions * means))[0], covariance[0, 0] ** 0.5, trials
        )
        separate = random.random(trials) < values.get(f"p_separate_{condition.asynchrony}ms", 0)
        percept = np.where(separate, percept, bound)
    response = np.digitize(percept, [values["boundary_1"], values["boundary_2"]])
    return np.bincount(response, minlength=3) / trials


def test_the_design_and_the_models_have_the_papers_sizes():
    assert len(set(CONDITIONS)) == 42
    assert [len(Observer(model, CONDITIONS, 3).names) for model in MODELS] == [12, 13, 14, 13, 14]


@each_model
def test_predictions_match_monte_carlo(model):
    values = simulate(Plan(1, model.name, 1)).observers[0]
    observer = Observer(model, CONDITIONS, 3)
    predicted = observer.predict(observer.from_values(values)[None])[0][0]
    expected = np.array([monte_carlo(values, condition) for condition in CONDITIONS])
    assert predicted == pytest.approx(expected, abs=0.01)


@each_model
def test_derivatives_match_finite_differences(model):
    observer = Observer(model, CONDITIONS, 4)
    rows = np.random.default_rng(0).uniform(0.1, 0.9, (5, len(observer.names)))
    predicted, derivatives = observer.predict(rows)
    for number, nudge in enumerate(np.eye(rows.shape[1]) * 1e-7):
        slope = (observer.predict(rows + nudge)[0] - predicted) / 1e-7
        assert derivatives[:, number] == pytest.approx(slope, abs=1e-5)


def test_the_fit_and_a_fold_are_the_penalised_optima_that_scipy_finds(tmp_path):
    simulation = simulate(Plan(1, "bci-reduced"))
    (participant,) = read_experiment(simulation.write_trials(tmp_path)).participants
    fit = fit_models(participant)[3]
    observer = Observer(fit.model, participant.conditions, 3)

    def optimum(counts):
        def cost(row):
            precisions = [v for name, v in observer.to_values(row).items() if "precision" in name]
            shares = observer.predict(row[None])[0][0].clip(1e-10)
            return 7 * sum(precisions) - (counts * np.log(shares)).sum()

        start = observer.from_values(simulation.observers[0])
        return observer.predict(minimize(cost, start, bounds=observer.bounds.T).x[None])[0][0]

    assert fit.predicted == pytest.approx(optimum(participant.counts), abs=1e-3)
    without_last = participant.counts * (np.arange(42) < 41)[:, None]
    assert fit.held_out[41] == pytest.approx(optimum(without_last)[41], abs=1e-3)
    assert fit.rmse == pytest.approx(
        np.sqrt(np.mean((fit.held_out - participant.counts / 25) ** 2))
    )
    assert fit.rmse > fit.training_rmse


@pytest.mark.parametrize("model", [MODELS[1], MODELS[3]], ids=lambda model: model.name)
def test_a_reduced_model_beats_mle_on_its_own_observers_and_finds_their_binding(
    tmp_path, monkeypatch, model
):
    monkeypatch.setattr("avtts.lab.perception.mcgurk.fit.MODELS", (MODELS[0], model))
    monkeypatch.setattr("avtts.lab.perception.mcgurk.fit.STARTS", 10)
    simulation = simulate(Plan(16, model.name))
    participants = read_experiment(simulation.write_trials(tmp_path)).participants
    fits = [fit_models(participant) for participant in participants]
    assert wilcoxon([mle.rmse - own.rmse for mle, own in fits], alternative="greater").pvalue < 0.01
    name = f"{model.binding}_500ms"
    true = [observer[name] for observer in simulation.observers]
    assert np.corrcoef(true, [own.parameters[name] for _, own in fits])[0, 1] > 0.9


def test_the_command_simulates_a_study_and_reports_it(tmp_path, cli):
    options = "--simulate 3 --model bci-reduced --set p_separate_500ms=0.4:0.9 --jobs 1"
    assert cli("fit", "mcgurk", *options.split(), "-o", tmp_path).returncode == 0
    with (tmp_path / "comparison.csv").open() as file:
        rows = {row["model"]: row for row in csv.DictReader(file)}
    assert list(rows) == [model.name for model in MODELS]
    assert float(rows["bci-reduced"]["rmse"]) < float(rows["mle"]["rmse"])
    with (tmp_path / "simulated-recovery.csv").open() as file:
        binding = list(csv.DictReader(file))[-1]
    assert float(binding["fitted_median"]) == pytest.approx(float(binding["true_median"]), abs=0.15)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 5
    assert "These observers are simulated" in page
    assert "The precision of each cue" in page and "−5 to 5" not in page


def saved(folder, change=lambda trial: {}):
    trials = simulate(Plan(1, repetitions=3)).trials
    write_table(folder / "trials.csv", COLUMNS, [trial | change(trial) for trial in trials])
    return folder / "trials.csv"


def test_trials_read_the_same_however_they_are_typed(tmp_path):
    def typed(trial):
        both = trial["auditory"] and trial["visual"]
        return {
            "auditory": f"/{trial['auditory']}/" if trial["auditory"] else "NA",
            "visual": trial["visual"].title() or "still",
            "auditory_noise": trial["auditory_noise"].replace("mid", "Medium") or "high",
            "asynchrony": f"{trial['asynchrony']}.0" if both else "",
            "response": trial["response"][0].upper(),
        }

    clean, found = read_experiment(saved(tmp_path)), read_experiment(saved(tmp_path, typed))
    assert found.conditions == clean.conditions == CONDITIONS
    assert (found.participants[0].counts == clean.participants[0].counts).all()


def test_noise_in_numbers_and_a_negative_asynchrony(tmp_path):
    def typed(trial):
        decibels = {"low": "3", "mid": "9 dB", "high": "15.0", "": ""}[trial["auditory_noise"]]
        return {"auditory_noise": decibels, "asynchrony": -trial["asynchrony"]}

    conditions = read_experiment(saved(tmp_path, typed)).conditions
    assert [condition.auditory_noise for condition in conditions[:3]] == ["3", "9", "15"]
    assert conditions[12] == Condition("ba", "ba", "3", "low", -500)


def test_other_syllables_are_inferred_or_named(tmp_path):
    def renamed(*new):
        names = dict(zip(("ba", "da", "ga", ""), (*new, ""), strict=True))
        return lambda trial: {c: names[trial[c]] for c in ("auditory", "visual", "response")}

    assert read_experiment(saved(tmp_path, renamed("p", "t", "k"))).responses == ("pa", "ta", "ka")
    path = saved(tmp_path, renamed("bi", "di", "gi"))
    assert read_experiment(path, ["bi", " DI", "gi"]).responses == ("bi", "di", "gi")
    with pytest.raises(AvttsError, match="--responses"):
        read_experiment(path)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"response": "tha"}, "response is 'tha'"),
        ({"visual": "fa"}, "visual is 'fa'"),
        ({"auditory_noise": "loud"}, "auditory_noise is 'loud'"),
        ({"asynchrony": "early"}, "asynchrony is 'early'"),
        ({"auditory": "", "visual": ""}, "both empty"),
    ],
)
def test_an_unknown_label_is_named(tmp_path, cells, message):
    path = saved(tmp_path, lambda trial: cells if trial["asynchrony"] else {})
    with pytest.raises(AvttsError, match=rf"line \d+: .*{message}"):
        read_experiment(path)


def test_missed_responses_are_counted_and_left_out(tmp_path):
    path = saved(tmp_path, lambda trial: {"response": ""} if trial["visual"] else {})
    found = analyse(path, tmp_path / "out")
    assert found.tables["participants"] == [
        {"participant": "s01", "trials": 18, "missed": 108, "left_out": ""}
    ]
    assert sum(row["count"] for row in found.tables["predictions"]) == 18


@pytest.mark.parametrize("arguments", [[], ["a.csv", "--simulate", 2], ["a.csv", "--seed", 0]])
def test_the_command_takes_a_file_or_a_simulation(tmp_path, cli, arguments):
    result = cli("fit", "mcgurk", *arguments, "-o", tmp_path)
    assert result.returncode == 1
    assert "simulat" in result.stderr


def test_one_who_quits_after_a_trial_stops_nothing(tmp_path):
    with (path := saved(tmp_path)).open("a") as file:
        file.write("quitter,ba,,low,,0,ba\n")
    found = read_experiment(path)
    assert [participant.name for participant in found.participants] == ["s01"]
    assert found.attendance.left_out == {"quitter": "answered 1 of 126"}
