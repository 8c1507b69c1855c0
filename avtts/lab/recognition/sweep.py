"""Test a recogniser at every level of noise, on a corpus or on the groups of a test set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.building.cache import Cache
from avtts.building.corpus_filter import list_reasons
from avtts.errors import AvttsError
from avtts.jobs import open_workers
from avtts.lab.recognition.corpus import find_sources, read_clips
from avtts.lab.recognition.model import Model
from avtts.lab.recognition.noise import SNRS, in_noise
from avtts.lab.recognition.records import Token, labels_of, seen_tokens
from avtts.lab.recognition.samples import MET, is_test_set, read_groups
from avtts.progress import Progress, no_progress
from avtts.store.records import LeftOut
from avtts_frontend import Lexicon

NATURAL = "ORI"
"""The group against which the others are measured. A corpus has no other."""
RESAMPLES = 2000


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Condition(NamedTuple):
    group: str
    method: str
    snr: float


@dataclass(frozen=True)
class Sweep:
    """Every group holds the same words of the same clips, so all comparisons are paired."""

    vocabulary: tuple[str, ...]
    baselines: Mapping[str, str]
    labels: np.ndarray  # (tokens,) the word that was said
    clips: np.ndarray  # (tokens,) the number of the clip
    answers: Mapping[Condition, np.ndarray]  # (tokens,) the word that was named

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(condition.group for condition in self.answers))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(condition.method for condition in self.answers))

    def accuracy(self, condition: Condition) -> Estimate:
        estimate = _estimate(self._accuracies(condition))
        # With all right or all wrong, resamples cannot differ: take the exact binomial bound.
        bound = 0.025 ** (1 / (int(self.clips.max()) + 1))
        if estimate.value == 1:
            return estimate._replace(low=round(bound, 6))
        return estimate if estimate.value else estimate._replace(high=round(1 - bound, 6))

    def gain(self, condition: Condition) -> Estimate:
        """Accuracy with the face, less that of the same recogniser on sound alone."""
        return _estimate(self._gains(condition))

    def share_of_natural(self, condition: Condition) -> Estimate | None:
        """The gain over that of ORI, if ORI's is clearly above zero."""
        natural = condition._replace(group=NATURAL)
        if natural not in self.answers or self.gain(natural).low <= 0:
            return None
        return _estimate(self._gains(condition) / np.maximum(self._gains(natural), 1e-9))

    def confusions(self, condition: Condition) -> np.ndarray:
        """(said, named) counts."""
        counts = np.zeros((len(self.vocabulary),) * 2, int)
        np.add.at(counts, (self.labels, self.answers[condition]), 1)
        return counts

    def _accuracies(self, condition: Condition) -> np.ndarray:
        return self._resamples @ (self.answers[condition] == self.labels)

    def _gains(self, condition: Condition) -> np.ndarray:
        alone = condition._replace(method=self.baselines[condition.method])
        return self._accuracies(condition) - self._accuracies(alone)

    @cached_property
    def _resamples(self) -> np.ndarray:
        """Each token's weight in the test itself, and then in each bootstrap sample of clips."""
        count = self.clips.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        weights = np.vstack([np.ones(count), draws])[:, self.clips]
        return weights / weights.sum(axis=1, keepdims=True)


def _estimate(values: np.ndarray) -> Estimate:
    figures = np.array([values[0], *np.percentile(values[1:], [2.5, 97.5])])
    return Estimate(*(figures.round(6) + 0).tolist())


def read_tokens(
    folder: Path,
    model: Model,
    cache: Cache,
    lexicon: Lexicon | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> tuple[dict[str, list[Token]], list[LeftOut]]:
    """By group, the words of a corpus or a test set that the model has not met."""
    with open_workers(jobs) as workers:
        if is_test_set(folder):
            groups, left_out = read_groups(folder, model, cache, workers, progress)
        else:
            found, left_out = find_sources(
                folder, model.vocabulary, lexicon, cache, workers, progress
            )
            fresh = [source for source in found if not source.fingerprints & model.fingerprints]
            clips, unseen = read_clips(fresh, cache, workers, progress)
            groups = {NATURAL: seen_tokens(list(clips.values()), model.vocabulary)}
            left_out += unseen
            left_out += [LeftOut(s.name, MET) for s in found if s.fingerprints & model.fingerprints]
    if not any(groups.values()):
        raise AvttsError(
            f"{folder} has no word of the recogniser's, said by a face that can be seen, besides "
            f"those on which it was trained or tuned. Test it on other recordings.\n"
            f"{list_reasons(left_out)}".strip()
        )
    return groups, left_out


def sweep(
    model: Model, groups: Mapping[str, Sequence[Token]], progress: Progress = no_progress
) -> Sweep:
    def answers() -> Iterator[tuple[Condition, np.ndarray]]:
        steps = [(group, snr) for group in groups for snr in SNRS]
        for done, (group, snr) in enumerate(steps, 1):
            noisy = [in_noise(token, snr) for token in groups[group]]
            for method, named in model.answers(noisy).items():
                yield Condition(group, method, snr), named
            progress("Testing", done, len(steps))

    tokens = next(iter(groups.values()))
    labels = labels_of(tokens, model.vocabulary)
    clips = np.unique([token.clip for token in tokens], return_inverse=True)[1]
    return Sweep(model.vocabulary, model.recogniser.BASELINES, labels, clips, dict(answers()))
