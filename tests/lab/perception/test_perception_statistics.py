import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special, stats

from avtts.lab.perception.statistics import permutation_test, select_model


@pytest.mark.parametrize(("count", "within"), [(9, 1e-12), (34, 0.02)])
def test_the_permutation_test_agrees_with_scipy(count, within):
    differences = np.random.default_rng(3).normal(0.3, 1, count)
    found = permutation_test(np.append(differences, np.nan))
    expected = stats.permutation_test([differences], np.mean, permutation_type="samples", rng=0)
    assert found.participants == count
    assert found.p == pytest.approx(expected.pvalue, abs=within)
    interval = stats.ttest_1samp(differences, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(interval)


def test_selection_is_exact_where_each_participant_is_sure():
    wins = np.array([6, 3, 1])
    found = select_model(1000.0 * np.eye(3).repeat(wins, axis=0))
    assert found.frequency == pytest.approx((wins + 1) / 13)
    greatest = np.random.default_rng(0).dirichlet(wins + 1, 200_000).argmax(axis=1)
    assert found.exceedance == pytest.approx(np.bincount(greatest) / 200_000, abs=0.003)
    if_unequal, if_equal = 2 * special.factorial(wins).prod() / special.factorial(12), 3.0**-10
    risk = if_equal / (if_equal + if_unequal)
    assert found.omnibus_risk == pytest.approx(risk)
    assert found.protected_exceedance == pytest.approx((1 - risk) * found.exceedance + risk / 3)


def test_one_extreme_participant_does_not_decide():
    evidence = np.array([[5.0, 0]] * 11 + [[0, 5000]])
    assert select_model(evidence).protected_exceedance[0] > 0.9


@given(arrays(float, (7, 4), elements=st.floats(-20, 20)), st.floats(-1e4, 1e4))
def test_selection_depends_on_differences_of_evidence_alone(evidence, offset):
    found = select_model(evidence).protected_exceedance
    assert found.sum() == pytest.approx(1)
    mirrored = select_model(evidence[:, ::-1] + offset).protected_exceedance
    assert mirrored[::-1] == pytest.approx(found, abs=1e-4)
