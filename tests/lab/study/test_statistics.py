"""The expected values are worked from the textbook formulas, as the comments show."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from avtts.lab.study.comparisons import signed_rank_test
from avtts.lab.study.ratings import Ratings
from avtts.lab.study.report import conclusions, findings
from avtts.lab.study.statistics import analyse


def two_sided(z):
    return math.erfc(z / math.sqrt(2))


def of_groups(**groups):
    ratings = {("r", str(i), g): x for g, scores in groups.items() for i, x in enumerate(scores)}
    return analyse(Ratings({"e": ratings}, {}))[0]


def of_raters(traits, **raters):
    ratings = {(r, str(i), "MUL"): x for r, scores in raters.items() for i, x in enumerate(scores)}
    return analyse(Ratings({"e": ratings}, traits))[0]


def test_wilcoxon_with_ties_zeros_and_unpaired_ratings():
    # Differences 0 1 1 -1 2 2 3 have ranks - 2 2 2 4.5 4.5 6, so W = 2 of 21.
    # Of 64 patterns of signs, 4 give 2 or less.
    analysis = of_groups(ORI=[3, 4, 5, 2, 5, 4, 5, 5, None], MUL=[3, 3, 4, 3, 3, 2, 2, None, 1])
    (test,) = analysis.wilcoxon
    assert (test.pairs, test.unpaired, test.first_higher, test.equal) == (7, 2, 5, 1)
    assert (test.w, test.p, test.rank_biserial) == (2, 2 * 4 / 64, approx((19 - 2) / 21))
    assert analysis.missing == [("r", "7", "MUL"), ("r", "8", "ORI")]


def test_wilcoxon_by_the_normal_approximation():
    # Twelve ones have rank 6.5 and four twos 14.5, so W = 4 * 6.5 + 14.5, against a mean of 68.
    # The variance is 16 * 17 * 33 / 24 - (1716 + 60) / 48 = 337.
    result = signed_rank_test([1] * 8 + [-1] * 4 + [2] * 3 + [-2] + [0] * 4)
    assert result == (40.5, approx(two_sided(27.5 / math.sqrt(337))), "normal")


@given(st.lists(st.sampled_from([-4, -2, -1, 1, 2, 3]), min_size=2, max_size=6))
def test_exact_wilcoxon_agrees_with_scipys_permutations(differences):
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod())
    assert signed_rank_test(differences)[:2] == approx(tuple(expected))


@pytest.mark.parametrize(("sentences", "found"), [(6, []), (7, ["SAV is rated above ORI, MUL"])])
def test_bonferroni(sentences, found):
    analysis = of_groups(MUL=[2] * sentences, SAV=[4] * sentences, ORI=[2] * sentences)
    corrected = 3 * 2 / 2**sentences
    assert [test.p_bonferroni for test in analysis.wilcoxon] == [1, corrected, corrected]
    assert findings(analysis) == found


def test_mann_whitney_with_ties():
    # 3 4 4 5 against 1 2 3 4: U = 2.5 + 3.5 + 3.5 + 4, against a mean of 8. Ties of two and three
    # make the variance 16 / 12 * (9 - 30 / 56).
    experts = {"a": "no", "b": "no", "c": "yes", "d": "yes"}
    analysis = of_raters({"expert": experts}, a=[3, 4], b=[4, 5], c=[1, 2], d=[3, 4], e=[1, 1])
    (test,) = analysis.mann_whitney
    assert (test.first, test.first_raters, test.second_mean, test.u) == ("no", 2, 2.5, 13.5)
    assert test.p == approx(two_sided(5 / math.sqrt(16 / 12 * (9 - 30 / 56))))
    # Their means are 3.5 4.5 against 1.5 3.5: U = 3.5, and the variance 4 / 12 * (5 - 6 / 12).
    assert test.p_rater_means == approx(two_sided(1 / math.sqrt(1.5)))


def test_kruskal_wallis_with_ties():
    # The rank sums are 7, 14.5 and 23.5, and ties leave 1 - 36 / 720 of the variance.
    test = of_raters({}, a=[1, 2, 2], b=[2, 3, 4], c=[4, 5, 5]).kruskal_wallis
    h = (12 / 90 * (7**2 + 14.5**2 + 23.5**2) / 3 - 30) / 0.95
    assert (test.h, test.df, test.p) == approx((h, 2, math.exp(-h / 2)))


def test_summary():
    (group,) = of_groups(MUL=[1, 2, 4, 5, None]).summary
    assert (group.n, group.missing, group.mean, group.sd) == (4, 1, 3, approx(math.sqrt(10 / 3)))
    assert (group.q1, group.median, group.q3) == (1.75, 3, 4.25)


def of_design(ratings):
    """From each rater's ratings of each group, on sentences that no two groups share."""
    table = {
        (rater, f"{group}{i}", group): score
        for rater, groups in ratings.items()
        for group, scores in groups.items()
        for i, score in enumerate(scores)
    }
    return analyse(Ratings({"e": table}, {}))[0]


def between(count):
    low = {f"a{n}": {"A": [1] * (9 - n) + [2] * n} for n in range(count)}
    return low | {f"b{n}": {"B": [5] * (9 - n) + [4] * n} for n in range(count)}


def test_raters_who_each_heard_one_system_are_compared_by_their_means():
    # Every A is below every B: 2 of the 252 ways to choose five of ten are so extreme.
    analysis = of_design(between(5) | {"pilot": {"A": [3], "B": [3]}})
    (test,) = analysis.tests
    assert (test.test, test.first_raters, test.statistic) == ("Mann-Whitney", 5, 0)
    assert (test.p, analysis.missing) == (approx(2 / 252), [])
    assert conclusions(analysis)[0] == "B is rated above A"


def test_raters_who_agree_are_no_more_evidence_than_their_number_allows():
    # 2 of the 20 ways to choose three of six. The normal approximation would give 0.047.
    analysis = of_design({f"{g}{n}": {g: [x]} for g, x in (("A", 1), ("B", 5)) for n in range(3)})
    (test,) = analysis.tests
    assert (test.p, test.significant) == (approx(2 / 20), False)


def test_raters_who_heard_each_system_on_other_sentences_are_their_own_control():
    analysis = of_design({str(n): {"A": [1, 2, 2], "B": [2, 3, n % 4 + 2]} for n in range(6)})
    (test,) = analysis.tests
    assert (test.test, test.p, test.significant) == ("Wilcoxon", 2 / 64, True)


@pytest.mark.parametrize(
    ("ratings", "said"),
    [
        (between(1), "No test between groups was made: there are too few raters"),
        ({"a": {"A": [1, 2]}}, "No test between groups was made: there is only one"),
        (between(3), "too few ratings or raters for any test"),
        (between(5) | {"c": {"C": [3]}}, "Not tested, for want of raters: A and C, B and C"),
    ],
)
def test_no_test_is_reported_that_was_not_made(ratings, said):
    text = ". ".join(conclusions(of_design(ratings)))
    assert said in text and "No difference" not in text
