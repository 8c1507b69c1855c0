import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import differential_evolution
from scipy.special import expit, logit

from avtts.lab.perception.optimise import log_likelihood
from avtts.lab.perception.ventriloquism import search
from avtts.lab.perception.ventriloquism.model import Design, causal_inference
from avtts.lab.perception.ventriloquism.simulate import paper_design

PAPER = paper_design()
UNEVEN = Design(
    positions=np.array([-20.0, -4, 3, 12]),
    auditory=np.array([-20, -20, 3, 12, 3, np.nan]),
    visual=np.array([12, -4, -4, 3, np.nan, -4]),
    reports_visual=np.array([False, True, False, True, False, True]),
)


def row(common, *sigmas):
    return np.array([logit(common), *np.log(sigmas)])


def normal(x, variance):
    return np.exp(-(x**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def monte_carlo(design, common, prior, hearing, sight, trials=100_000):
    """Trial by trial, from the equations of Körding and others (2007)."""
    noise = np.random.default_rng(1).standard_normal((2, trials))
    vp, va, vv = prior**2, hearing**2, sight**2
    shares = []
    for sound, picture, visual in zip(
        design.auditory, design.visual, design.reports_visual, strict=True
    ):
        xa, xv = sound + hearing * noise[0], picture + sight * noise[1]
        estimate = xv / vv / (1 / vv + 1 / vp) if visual else xa / va / (1 / va + 1 / vp)
        if not np.isnan(sound + picture):
            spread = va * vv + va * vp + vv * vp
            distance = ((xa - xv) ** 2 * vp + xa**2 * vv + xv**2 * va) / spread
            one = common * np.exp(-distance / 2) / (2 * np.pi * np.sqrt(spread))
            two = (1 - common) * normal(xa, va + vp) * normal(xv, vv + vp)
            fused = (xa / va + xv / vv) / (1 / va + 1 / vv + 1 / vp)
            estimate = (one * fused + two * estimate) / (one + two)
        nearest = np.abs(estimate - design.positions[:, None]).argmin(axis=0)
        shares.append(np.bincount(nearest, minlength=len(design.positions)) / trials)
    return np.array(shares)


@pytest.mark.parametrize("design", [PAPER, UNEVEN])
@pytest.mark.parametrize(
    "values",
    [
        (0.5, 15, 7, 2),
        (0.95, 60, 12, 0.1),
        (0.05, 4, 2, 9),
        (0.999, 8, 300, 1),
        (0.4, 1.5, 1, 1),
        (0, 12, 5, 3),
        (1, 12, 5, 3),
    ],
)
def test_predictions_match_monte_carlo(design, values):
    predicted = search.predict(row(*values), design)
    assert predicted == pytest.approx(monte_carlo(design, *values), abs=0.006)


@given(st.floats(-30, 30), *[st.floats(*np.log(search.SIGMA_RANGE))] * 3)
def test_the_integral_has_converged_anywhere_within_the_bounds(odds, prior, hearing, sight):
    parameters = np.array([[odds, prior, hearing, sight]])
    predicted = causal_inference(parameters, PAPER)
    assert predicted == pytest.approx(causal_inference(parameters, PAPER, 1024), abs=1e-4)
    assert predicted.min() > -1e-4


def score(counts, parameters):
    return log_likelihood(counts, search.predict(parameters, PAPER), search.FLOOR)


@pytest.mark.parametrize("seed", range(4))
def test_no_better_optimum_hides_behind_stray_key_presses(seed):
    probabilities = 0.97 * search.predict(row(0.5, 14, 6, 1.2), PAPER).clip(0) + 0.01
    counts = np.random.default_rng(seed).multinomial(18, probabilities)
    evolved = differential_evolution(
        lambda rows: -log_likelihood(counts, causal_inference(rows.T, PAPER, 16), search.FLOOR),
        [(-8, 8), (0, 6), (-1, 5), (-2, 3)],
        tol=1e-4,
        polish=False,
        seed=seed,
        vectorized=True,
        updating="deferred",
    )
    assert score(counts, search.fit_causal(PAPER, counts)) > score(counts, evolved.x) - search.TIE


def test_expected_counts_give_back_their_parameters():
    causal, fused = row(0.3, 12, 6, 2.5), row(1, 9, 7, 4)
    found = search.fit_causal(PAPER, 1000 * search.predict(causal, PAPER))
    assert found == pytest.approx(causal, abs=0.01)
    found = search.fit_fusion(PAPER, 1000 * search.predict(fused, PAPER))
    assert found == pytest.approx(fused, abs=0.01)


def test_a_tie_on_the_ridge_goes_to_the_narrower_prior():
    flat = row(0.05, 1000, 6, 2)
    counts = 36 * search.predict(flat, PAPER)
    found = search.fit_causal(PAPER, counts)
    assert np.exp(found[1]) < 60
    assert expit(found[0]) > 0.45
    assert score(counts, found) >= score(counts, flat) - search.TIE


def test_binding_is_recovered_from_648_trials():
    random = np.random.default_rng(0)
    true, found = random.uniform(0.1, 0.9, 20), []
    for common in true:
        shares = search.predict(row(common, *random.uniform([8, 4, 1.5], [20, 9, 3])), PAPER)
        found.append(expit(search.fit_causal(PAPER, random.multinomial(36, shares.clip(0, 1)))[0]))
    assert np.corrcoef(true, found)[0, 1] > 0.9
