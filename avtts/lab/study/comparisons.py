"""Tests between groups of samples. Each two are compared in the way that their design allows.

- If most ratings have a partner, by the same rater of the same sentence: Wilcoxon's test of pairs.
- Else, if most raters met both groups: Wilcoxon's test of each rater's two means.
- Else: the Mann-Whitney test of the means of the raters who met only one.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy import stats

ALPHA = 0.05
MAX_EXACT = 13
"""Up to this many differences that are not zero, a Wilcoxon test tries every pattern of signs."""
MAX_SPLITS = math.comb(14, 7)
"""Up to this many ways to split the raters in two, a Mann-Whitney test tries every one."""

Scores = Mapping[tuple[str, str], int]
"""One group's ratings, by rater and sentence."""


@dataclass(frozen=True)
class Wilcoxon:
    """Two groups, compared within each rater and sentence. `p` is NaN if that was not done."""

    first: str
    second: str
    pairs: int
    unpaired: int
    """Ratings of either group that have no partner in the other, and are left out."""
    first_higher: int
    second_higher: int
    equal: int
    w: float = math.nan
    """The smaller of the two sums of signed ranks."""
    rank_biserial: float = math.nan
    """The size of the effect: from -1, if the second always wins, to 1, if the first does."""
    method: str = ""
    p: float = math.nan
    p_bonferroni: float = math.nan
    significant: bool = False

    @property
    def least_p(self) -> float:
        return math.ldexp(2, -self.pairs)


@dataclass(frozen=True)
class RaterMeans:
    """Two groups whose ratings do not pair up, compared by each rater's mean."""

    first: str
    second: str
    test: str
    """ "Wilcoxon" within raters, or "Mann-Whitney" between them."""
    first_raters: int
    second_raters: int
    statistic: float
    """W, or the first group's U."""
    rank_biserial: float
    p: float
    p_bonferroni: float = math.nan
    significant: bool = False

    @property
    def least_p(self) -> float:
        if self.test == "Wilcoxon":
            return math.ldexp(2, -self.first_raters)
        return 2 / math.comb(self.first_raters + self.second_raters, self.first_raters)


def compare(groups: Mapping[str, Scores]) -> tuple[list[Wilcoxon], list[RaterMeans]]:
    """Test each two groups once at most, with Bonferroni's correction for all the tests made."""
    paired, by_rater = [], []
    for names in combinations(groups, 2):
        first, second = (groups[name] for name in names)
        differences = [first[key] - second[key] for key in first if key in second]
        unpaired = len(first) + len(second) - 2 * len(differences)
        higher, lower, equal = (int((np.sign(differences) == sign).sum()) for sign in (1, -1, 0))
        test = Wilcoxon(*names, len(differences), unpaired, higher, lower, equal)
        if unpaired > 2 * len(differences) and (other := _by_rater(names, first, second)):
            by_rater.append(other)
        elif differences:
            w, p, method = signed_rank_test(differences)
            test = replace(test, w=w, p=p, method=method, rank_biserial=_rank_biserial(differences))
        paired.append(test)
    count = len(by_rater) + sum(bool(test.method) for test in paired)

    def corrected(p: float) -> dict:
        p = float(np.minimum(p * count, 1))
        return {"p_bonferroni": p, "significant": p < ALPHA}

    return (
        [replace(test, **corrected(test.p)) for test in paired],
        [replace(test, **corrected(test.p)) for test in by_rater],
    )


def signed_rank_test(differences: Sequence[float]) -> tuple[float, float, str]:
    """Wilcoxon's W, its p and the method. Differences of zero are dropped, as he proposed."""
    signed = np.array([difference for difference in differences if difference])
    if len(signed) > MAX_EXACT:
        result = stats.wilcoxon(signed, correction=False, method="approx")
        return float(result.statistic), float(result.pvalue), "normal"
    ranks = stats.rankdata(np.abs(signed))
    w = min(ranks[signed > 0].sum(), ranks[signed < 0].sum())
    sums = np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums, sums + rank])
    return float(w), min(1.0, 2 * float(np.mean(sums <= w))), "exact"


def _rank_sum_test(x: Sequence[float], y: Sequence[float]) -> tuple[float, float]:
    """Mann and Whitney's U, and its p. With ties, SciPy's own p of a few values is too small."""
    if len({*x, *y}) == 1:
        return len(x) * len(y) / 2, 1.0
    exact = math.comb(len(x) + len(y), len(x)) <= MAX_SPLITS
    method = stats.PermutationMethod(MAX_SPLITS) if exact else "auto"
    u, p = stats.mannwhitneyu(x, y, method=method)
    return float(u), float(p)


def _by_rater(names: tuple[str, str], first: Scores, second: Scores) -> RaterMeans | None:
    """None if under two raters are on a side: one rater's taste cannot be told from an effect."""
    a, b = _rater_means(first), _rater_means(second)
    both = a.keys() & b.keys()
    if 2 * len(both) >= len(a.keys() | b.keys()):
        if len(both) < 2:
            return None
        differences = [float(a[rater] - b[rater]) for rater in both]
        w, p, _ = signed_rank_test(differences)
        effect = _rank_biserial(differences)
        return RaterMeans(*names, "Wilcoxon", len(both), len(both), w, effect, p)
    x, y = ([float(side[rater]) for rater in side.keys() - both] for side in (a, b))
    if min(len(x), len(y)) < 2:
        return None
    u, p = _rank_sum_test(x, y)
    return RaterMeans(*names, "Mann-Whitney", len(x), len(y), u, 2 * u / (len(x) * len(y)) - 1, p)


def _rater_means(scores: Scores) -> dict[str, Fraction]:
    """As fractions, so that equal differences tie."""
    given: dict[str, list[int]] = {}
    for (rater, _), rating in scores.items():
        given.setdefault(rater, []).append(rating)
    return {rater: Fraction(sum(each), len(each)) for rater, each in given.items()}


def _rank_biserial(differences: Sequence[float]) -> float:
    signed = np.array([difference for difference in differences if difference])
    if not len(signed):
        return 0.0
    return float(np.average(np.sign(signed), weights=stats.rankdata(np.abs(signed))))
