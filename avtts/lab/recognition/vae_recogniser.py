"""Classifiers of the bimodal VAE's latents, with both streams, with one, and across them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from avtts.lab.recognition import networks
from avtts.lab.recognition.cepstra import Cepstrum
from avtts.lab.recognition.mosaic import jittered, mosaic, stretched_cepstra
from avtts.lab.recognition.noise import estimated_snr
from avtts.lab.recognition.records import Token, labels_of
from avtts.lab.recognition.weights import Schedule, tune_schedules
from avtts.progress import Progress

CLASSIFIERS = ("lstm", "dnn", "svm")
ALONE = {"audio": 1.0, "visual": 0.0}
"""The sound's weight when the other stream is missing."""
BOTH = "bimodal"
CNN_EPOCHS = 30
COPIES = 8
"""Of each training token, with its ends moved, for the VAE and the classifiers."""
TRIAL_WEIGHTS = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9, 1])
STEEPNESS = 1.0


class Networks(nn.Module):
    """All that is learned from the training tokens, of which there were `tokens`."""

    def __init__(self, cepstrum: Cepstrum, words: int, tokens: int) -> None:
        super().__init__()
        self.cepstrum, self.tokens = cepstrum, tokens
        self.reader, self.vae = networks.LipReader(words), networks.BimodalVae()
        self.standard = networks.Standardiser(networks.SOUND_INPUTS + networks.PICTURE_INPUTS)
        svm = partial(networks.Svm, examples=COPIES * tokens)
        kinds: list[Callable[[int], nn.Module]] = [networks.Lstm, networks.Dnn, svm]
        self.classifiers = nn.ModuleDict(
            {
                f"{name}-{streams}": kind(words)
                for name, kind in zip(CLASSIFIERS, kinds, strict=True)
                for streams in (*ALONE, BOTH)
            }
        )
        self.eval()

    @torch.no_grad()
    def inputs(self, tokens: Sequence[Token]) -> Tensor:
        """A row of cepstra and the CNN's features for each token."""
        size = networks.BATCH
        batches = (tokens[first : first + size] for first in range(0, len(tokens), size))
        seen = torch.cat([self.reader.features(_mosaics(batch)) for batch in batches])
        return torch.cat([torch.from_numpy(stretched_cepstra(tokens, self.cepstrum)), seen], dim=1)

    @torch.no_grad()
    def classify(self, classifier: str, rows: Tensor, weights: float | np.ndarray) -> np.ndarray:
        latents = self.vae(self.standard(rows), torch.tensor(weights).float().expand(len(rows)))
        return self.classifiers[classifier](latents).numpy()

    def fit(self, tokens: Sequence[Token], labels: Tensor, seed: int, progress: Progress) -> None:
        random = np.random.default_rng(seed)

        def misreading(batch: Tensor) -> Tensor:
            images = _mosaics(jittered([tokens[n] for n in batch.tolist()], random))
            scores = self.reader.words(self.reader.features(images))
            return functional.cross_entropy(scores, labels[batch], label_smoothing=0.1)

        progress("Training the VAE", 0, 3)
        networks.minimise(misreading, [self.reader], len(tokens), CNN_EPOCHS)
        progress("Training the VAE", 1, 3)
        rows = self.inputs(jittered(list(tokens) * COPIES, random))
        self.standard.fit(rows)
        rows = self.standard(rows)
        self.vae.fit(rows)
        progress("Training the VAE", 2, 3)
        weights = {streams: torch.full((len(rows),), weight) for streams, weight in ALONE.items()}
        for streams, mix in (weights | {BOTH: networks.random_weights(len(rows))}).items():
            latents = self.vae(rows, mix).detach()
            for name in CLASSIFIERS:
                self.classifiers[f"{name}-{streams}"].fit(latents, labels.repeat(COPIES))
        progress("Training the VAE", 3, 3)


@dataclass(frozen=True)
class VaeRecogniser:
    networks: Networks
    schedules: dict[str, Schedule]

    BEST: ClassVar = f"svm-{BOTH}"
    BASELINES: ClassVar = {f"{name}-{BOTH}": f"{name}-audio" for name in CLASSIFIERS}
    """For each method that uses both streams, the same recogniser on sound alone."""

    @classmethod
    def train(
        cls,
        training: Sequence[Token],
        tuning: Sequence[Token],
        vocabulary: Sequence[str],
        cepstrum: Cepstrum,
        seed: int,
        progress: Progress,
    ) -> Self:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            learned = Networks(cepstrum, len(vocabulary), len(training))
            learned.fit(training, torch.from_numpy(labels_of(training, vocabulary)), seed, progress)

        def score(tokens: Sequence[Token]) -> dict[str, np.ndarray]:
            rows = learned.inputs(tokens)
            return {
                method: np.array([learned.classify(method, rows, w) for w in TRIAL_WEIGHTS])
                for method in cls.BASELINES
            }

        labels = labels_of(tuning, vocabulary)
        return cls(learned, tune_schedules(tuning, labels, score, TRIAL_WEIGHTS, STEEPNESS))

    def scores(self, tokens: Sequence[Token]) -> dict[str, np.ndarray]:
        """Each method's (tokens, words) scores, of which the highest names the word."""
        rows, snrs = self.networks.inputs(tokens), [estimated_snr(token) for token in tokens]
        classify, scores = self.networks.classify, {}
        for name in CLASSIFIERS:
            both = f"{name}-{BOTH}"
            scores[both] = classify(both, rows, self.schedules[both].at(snrs))
            for learnt in ALONE:
                for tested, weight in ALONE.items():
                    streams = learnt if tested == learnt else f"{learnt}-to-{tested}"
                    scores[f"{name}-{streams}"] = classify(f"{name}-{learnt}", rows, weight)
        with torch.no_grad():
            scores["cnn"] = self.networks.reader.words(rows[:, networks.SOUND_INPUTS :]).numpy()
        return scores


def _mosaics(tokens: Sequence[Token]) -> Tensor:
    return torch.from_numpy(np.array([mosaic(token) for token in tokens]))[:, None]
