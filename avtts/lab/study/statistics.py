"""Summaries and rank tests of ratings. All tests are two-sided, and ties share their mean rank."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from avtts.lab.study.comparisons import RaterMeans, Wilcoxon, compare
from avtts.lab.study.listening import GROUPS, TASKS
from avtts.lab.study.ratings import SCALE, TRAITS, Ratings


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
    rater_means: list[RaterMeans]
    mann_whitney: list[MannWhitney]
    kruskal_wallis: KruskalWallis
    missing: list[tuple[str, str, str]]
    """The rater, sentence and group of each rating that was due but is not there."""

    @property
    def tests(self) -> list[Wilcoxon | RaterMeans]:
        """The tests between groups that were made."""
        return [*(test for test in self.wilcoxon if test.method), *self.rater_means]

    @property
    def untested(self) -> list[tuple[str, str]]:
        """Each two groups whose ratings allow no test."""
        tested = {(test.first, test.second) for test in self.tests}
        return [pair for pair in combinations(self.scores, 2) if pair not in tested]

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
    for (rater, sentence, group), rating in sorted(ratings.items()):
        given = by_rater.setdefault(rater, [])
        if rating:
            by_group[group][rater, sentence] = rating
            given.append(rating)
    wilcoxon, rater_means = compare(by_group)
    crossed = all(
        test.method for test in wilcoxon if by_group[test.first] and by_group[test.second]
    )
    # Where ratings pair up, whoever met a sentence was due to rate it in every group.
    met = sorted({key[:2] for key in ratings})
    due = [(*key, group) for key in met for group in groups if crossed or (*key, group) in ratings]
    missing = [key for key in due if not ratings.get(key)]
    lacking, due_in = Counter(key[0] for key in missing), Counter(key[2] for key in due)
    scores = {group: list(by_group[group].values()) for group in groups}
    active = {rater: given for rater, given in by_rater.items() if given}
    return Analysis(
        experiment=experiment,
        scores=scores,
        summary=[_group_summary(group, scores[group], due_in[group]) for group in groups],
        raters=[
            RaterSummary(rater, len(given), lacking[rater], _mean(given), _median(given))
            for rater, given in by_rater.items()
        ],
        wilcoxon=wilcoxon,
        rater_means=rater_means,
        mann_whitney=[t for k in TRAITS for t in _mann_whitney(k, traits.get(k, {}), active)],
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
