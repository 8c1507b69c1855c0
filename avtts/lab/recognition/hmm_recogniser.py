"""The five HMM recognisers, and the search for a word within a longer clip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from avtts.lab.recognition.baum_welch import train_streams
from avtts.lab.recognition.features import MARGIN, STEP, observe
from avtts.lab.recognition.hmm import Stream, best_paths, decode
from avtts.lab.recognition.noise import estimated_snr
from avtts.lab.recognition.records import Token, labels_of
from avtts.lab.recognition.weights import Schedule, tune_schedules

STATES, MIXTURES = 6, 4
ASYNCHRONY = {"multi-stream": 0, "product": 1}
TRIAL_WEIGHTS = np.array([0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 1])
STEEPNESS = 0.1
FILLER_CLIPS, FILLER_MIXTURES = 60, 32
FEW_EXAMPLES, FEW_MIXTURES = 8, (1, 4)
"""With fewer examples for each word, the words and the fillers get only so many mixtures."""
LONGEST_WORD = 1.5
"""Seconds, in a search."""


@dataclass(frozen=True)
class HmmRecogniser:
    sound: Stream
    lips: Stream
    early: Stream
    """Of both streams as one vector."""
    any_sound: Stream
    any_lips: Stream
    """Filler models of one state, for whatever is not a word of the vocabulary."""
    schedules: dict[str, Schedule]

    BEST: ClassVar = "product"
    BASELINES: ClassVar = dict.fromkeys(("early", *ASYNCHRONY), "audio")
    """For each method that uses both streams, the same recogniser on sound alone."""

    @classmethod
    def train(
        cls, training: Sequence[Token], tuning: Sequence[Token], vocabulary: Sequence[str]
    ) -> Self:
        seen, labels = observe(training), labels_of(training, vocabulary)
        few = len(training) < FEW_EXAMPLES * len(vocabulary)
        mixtures, filler_mixtures = FEW_MIXTURES if few else (MIXTURES, FILLER_MIXTURES)
        size = (seen.lengths, labels, STATES, mixtures)
        sound, lips = train_streams([seen.sound, seen.lips], *size, ASYNCHRONY["product"])
        (early,) = train_streams([seen.both], *size)

        some = training[:: -(-len(training) // FILLER_CLIPS)]
        clips = observe([token.whole() for token in some])
        any_sound, any_lips = train_streams(
            [clips.sound, clips.lips], clips.lengths, np.zeros(len(some), int), 1, filler_mixtures
        )

        def score(tokens: Sequence[Token]) -> dict[str, np.ndarray]:
            seen = observe(tokens)
            given = [sound, lips], [sound.emissions(seen.sound), lips.emissions(seen.lips)]
            return {
                method: np.array(
                    [decode(*given, seen.lengths, (w, 1 - w), asynchrony) for w in TRIAL_WEIGHTS]
                )
                for method, asynchrony in ASYNCHRONY.items()
            }

        labels = labels_of(tuning, vocabulary)
        schedules = tune_schedules(tuning, labels, score, TRIAL_WEIGHTS, STEEPNESS)
        return cls(sound, lips, early, any_sound, any_lips, schedules)

    def scores(self, tokens: Sequence[Token]) -> dict[str, np.ndarray]:
        """Each method's (tokens, words) scores, of which the highest names the word."""
        seen, snrs = observe(tokens), [estimated_snr(token) for token in tokens]
        heard, watched = self.sound.emissions(seen.sound), self.lips.emissions(seen.lips)
        scores = {
            "audio": decode([self.sound], [heard], seen.lengths),
            "visual": decode([self.lips], [watched], seen.lengths),
            "early": decode([self.early], [self.early.emissions(seen.both)], seen.lengths),
        }
        for method, asynchrony in ASYNCHRONY.items():
            weights = self.schedules[method].at(snrs)
            scores[method] = decode(
                [self.sound, self.lips],
                [heard, watched],
                seen.lengths,
                (weights, 1 - weights),
                asynchrony,
            )
        return scores

    def spot(self, clip: Token) -> Token:
        """The part of a clip in which some word's model most outdoes the fillers."""
        seen = observe([clip])
        (weight,) = self.schedules[self.BEST].at([estimated_snr(clip)])
        ratios = [
            self.sound.emissions(seen.sound) - self.any_sound.emissions(seen.sound),
            self.lips.emissions(seen.lips) - self.any_lips.emissions(seen.lips),
        ]
        count = len(seen.sound)
        rows = np.arange(count) + np.arange(round((LONGEST_WORD + 2 * MARGIN) / STEP))[:, None]
        paths = best_paths(
            [self.sound, self.lips],
            ratios,
            np.minimum(rows, count - 1),
            (weight, 1 - weight),
            ASYNCHRONY[self.BEST],
        )
        scores = np.array([words.max(axis=0) for words in paths])
        scores[rows >= count] = scores[: int(2 * MARGIN / STEP) + 1] = -np.inf
        steps, first = np.unravel_index(scores.argmax(), scores.shape)
        start = clip.start + STEP * int(first)
        return replace(clip, start=start, end=start + STEP * int(steps) - 2 * MARGIN)
