"""Summaries and rank tests of ratings. All tests are two-sided, and ties share their mean rank."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from avtts.lab.study.listening import GROUPS, TASKS
from avtts.lab.study.ratings import ACOUSTIC_TARGETS, SCALE, Ratings

ALPHA = 0.05
MAX_EXACT = 13
"""Up to this many differences that are not zero, a Wilcoxon test tries every pattern of signs."""


@dataclass(frozen=True)
class GroupSummary:
    group: str
    n: int
    missing: int
    mean: float
    sd: float
    minimum: float
    q1: float
    median: float
    q3: float
    maximum: float


@dataclass(frozen=True)
class RaterSummary:
    rater: str
    n: int
    missing: int
    mean: float
    median: float


@dataclass(frozen=True)
class Wilcoxon:
    """Two groups, compared within each rater and sentence."""

    first: str
    second: str
    pairs: int
    unpaired: int
    """Ratings of either group that have no partner in the other, and are left out."""
    first_higher: int
    second_higher: int
    equal: int
    w: float
    """The smaller of the two sums of signed ranks."""
    rank_biserial: float
    """The size of the effect: from -1, if the second always wins, to 1, if the first does."""
    method: str
    p: float
    p_bonferroni: float
    significant: bool


@dataclass(frozen=True)
class MannWhitney:
    """Two kinds of rater, compared on all their ratings, and again on each rater's mean."""

    trait: str
    first: str
    second: str
    first_raters: int
    second_raters: int
    first_mean: float
    second_mean: float
    u: float
    """Of all pairs of one rating from each kind, those that the first wins; a tie is a half."""
    p: float
    p_rater_means: float


@dataclass(frozen=True)
class KruskalWallis:
    raters: int
    h: float
    df: int
    p: float


@dataclass(frozen=True)
class Analysis:
    """Everything that is reported of one experiment. NaN stands where data are too few."""

    experiment: str
    scores: Mapping[str, Sequence[int]]
    """Each group's ratings."""
    summary: list[GroupSummary]
    raters: list[RaterSummary]
    wilcoxon: list[Wilcoxon]
    mann_whitney: list[MannWhitney]
    kruskal_wallis: KruskalWallis
    missing: list[tuple[str, str, str]]
    """The rater, sentence and group of each rating that was due but is not there."""

    @property
    def tests(self) -> int:
        """The number of Wilcoxon tests that could be made, by which Bonferroni multiplies."""
        return sum(test.pairs > 0 for test in self.wilcoxon)

    def counts(self, group: str) -> list[int]:
        """How often the group got each point of the scale."""
        return [self.scores[group].count(point) for point in SCALE]


def analyse(ratings: Ratings) -> list[Analysis]:
    """Analyse each experiment that has any ratings."""
    return [
        _analyse(name, ratings.experiments[name], ratings.traits)
        for name in _in_order(set(ratings.experiments), list(TASKS))
        if any(ratings.experiments[name].values())
    ]


def signed_rank_test(differences: Sequence[int]) -> tuple[float, float, str]:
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


def _in_order(labels: set[str], usual: Sequence[str]) -> list[str]:
    return [label for label in usual if label in labels] + sorted(labels.difference(usual))


def _analyse(
    experiment: str,
    ratings: Mapping[tuple[str, str, str], int | None],
    traits: Mapping[str, Mapping[str, str]],
) -> Analysis:
    groups = _in_order({group for _, _, group in ratings}, list(GROUPS))
    by_group: dict[str, dict[tuple[str, str], int]] = {group: {} for group in groups}
    by_rater: dict[str, list[int]] = {}
    lacking: dict[str, int] = {}
    missing = []
    # Whoever met a sentence was due to rate it in every group.
    for rater, sentence in sorted({key[:2] for key in ratings}):
        given = by_rater.setdefault(rater, [])
        for group in groups:
            if rating := ratings.get((rater, sentence, group)):
                by_group[group][rater, sentence] = rating
                given.append(rating)
            else:
                missing.append((rater, sentence, group))
                lacking[rater] = lacking.get(rater, 0) + 1
    scores = {group: list(by_group[group].values()) for group in groups}
    due = (sum(map(len, scores.values())) + len(missing)) // len(groups)
    active = {rater: given for rater, given in by_rater.items() if given}
    return Analysis(
        experiment=experiment,
        scores=scores,
        summary=[_group_summary(group, scores[group], due) for group in groups],
        raters=[
            RaterSummary(rater, len(given), lacking.get(rater, 0), _mean(given), _median(given))
            for rater, given in by_rater.items()
        ],
        wilcoxon=_wilcoxon(by_group),
        mann_whitney=[
            t for k in ACOUSTIC_TARGETS for t in _mann_whitney(k, traits.get(k, {}), active)
        ],
        kruskal_wallis=_kruskal_wallis(list(active.values())),
        missing=missing,
    )


def _mean(scores: Sequence[int]) -> float:
    return sum(scores) / len(scores) if scores else math.nan


def _median(scores: Sequence[int]) -> float:
    return float(np.median(scores)) if scores else math.nan


def _group_summary(group: str, scores: Sequence[int], due: int) -> GroupSummary:
    sd = float(np.std(scores, ddof=1)) if len(scores) > 1 else math.nan
    quartiles = np.percentile(scores if scores else math.nan, [0, 25, 50, 75, 100]).tolist()
    return GroupSummary(group, len(scores), due - len(scores), _mean(scores), sd, *quartiles)


def _wilcoxon(by_group: Mapping[str, Mapping[tuple[str, str], int]]) -> list[Wilcoxon]:
    paired = {
        (a, b): [by_group[a][key] - by_group[b][key] for key in by_group[a] if key in by_group[b]]
        for a, b in combinations(by_group, 2)
    }
    count = sum(map(bool, paired.values()))
    tests = []
    for (first, second), differences in paired.items():
        w, p, method = signed_rank_test(differences) if differences else (math.nan, math.nan, "")
        corrected = float(np.minimum(p * count, 1))
        tests.append(
            Wilcoxon(
                first=first,
                second=second,
                pairs=len(differences),
                unpaired=len(by_group[first]) + len(by_group[second]) - 2 * len(differences),
                first_higher=sum(difference > 0 for difference in differences),
                second_higher=sum(difference < 0 for difference in differences),
                equal=differences.count(0),
                w=w,
                rank_biserial=_rank_biserial(differences),
                method=method,
                p=p,
                p_bonferroni=corrected,
                significant=corrected < ALPHA,
            )
        )
    return tests


def _rank_biserial(differences: Sequence[int]) -> float:
    signed = np.array([difference for difference in differences if difference])
    if not len(signed):
        return 0.0 if differences else math.nan
    return float(np.average(np.sign(signed), weights=stats.rankdata(np.abs(signed))))


def _mann_whitney(
    trait: str, answers: Mapping[str, str], by_rater: Mapping[str, list[int]]
) -> list[MannWhitney]:
    kinds: dict[str, list[list[int]]] = {}
    for rater, given in by_rater.items():
        if rater in answers:
            kinds.setdefault(answers[rater], []).append(given)
    tests = []
    for first, second in combinations(sorted(kinds), 2):
        sides = kinds[first], kinds[second]
        pooled = [[rating for given in side for rating in given] for side in sides]
        result = stats.mannwhitneyu(*pooled)
        of_means = stats.mannwhitneyu(*(list(map(_mean, side)) for side in sides))
        tests.append(
            MannWhitney(
                trait=trait,
                first=first,
                second=second,
                first_raters=len(sides[0]),
                second_raters=len(sides[1]),
                first_mean=_mean(pooled[0]),
                second_mean=_mean(pooled[1]),
                u=float(result.statistic),
                p=float(result.pvalue),
                p_rater_means=float(of_means.pvalue),
            )
        )
    return tests


def _kruskal_wallis(by_rater: list[list[int]]) -> KruskalWallis:
    varied = len({rating for given in by_rater for rating in given}) > 1
    h, p = stats.kruskal(*by_rater) if varied and len(by_rater) > 1 else (math.nan, math.nan)
    return KruskalWallis(len(by_rater), float(h), len(by_rater) - 1, float(p))
