"""Search for better weights on held-out sentences, and print them as a file for `--weights`.

    python tools/tune_weights.py VOICE [VOICE ...] [--rounds N] [--pairs N]

Give every kind of voice that the weights must serve. Each is scored by its predicted naturalness.
A voice without pictures is also scored by how often `listener.py` would mishear it, and one with
pictures by its lips. Any weight that is not 0 may move, `retime` and `clarify` too.
The search is an evolution strategy on the logs of the weights: it tries random changes in opposite
pairs, on the same sentences, and moves towards the better of each pair. Check the result with
`avtts evaluate` on another seed, and by a judge that took no part. It needs the `judge` extra.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from listener import Listener, unpredictable_sentences

from avtts import Speech, Voice
from avtts.lab.evaluation.agreement import measure_agreement
from avtts.lab.evaluation.holdout import hold_out
from avtts.lab.evaluation.lips import score_lips
from avtts.lab.evaluation.naturalness import MosPredictor
from avtts.lab.evaluation.tracks import planned_lips
from avtts.selection.weights import MAX_WEIGHT, SHARES, Weights, preset_weights

Score = Callable[[Weights], float]
"""Lower is better."""
Trial = Callable[[int], Score]
"""Draws the sentences of a numbered trial."""

SPREAD, STEP = 0.5, 0.35
MOS_WORTH = 0.1
"""A tenth of a point of naturalness is worth as much as one word in a hundred misheard."""
SMOOTHNESS_LIMIT = 1.1


predictor = cache(MosPredictor)


def naturalness(speeches: list[Speech]) -> float:
    return MOS_WORTH * float(np.mean([predictor().rate(speech) for speech in speeches]))


def sound_trials(voice: Voice) -> Trial:
    listener, sentences = Listener(), unpredictable_sentences(seed=100)

    def score(texts: list[str], weights: Weights) -> float:
        speeches = [voice.say(text, weights=weights) for text in texts]
        doubt = np.concatenate(listener.doubts(speeches)).mean()
        return float(doubt - naturalness(speeches))

    return lambda _: partial(score, list(islice(sentences, 10)))


def picture_trials(voice: Voice) -> Trial:
    held = hold_out(voice.stored, len(voice.media) // 6, seed=100)
    real = [planned_lips(take) for take in held.takes]
    natural = score_lips(real)

    def score(numbers: list[int], weights: Weights) -> float:
        speeches = [held.voice.say(held.takes[n].text, weights=weights) for n in numbers]
        tracks = [planned_lips(speech) for speech in speeches]
        lips = score_lips(tracks)
        rough = max(lips.acceleration / natural.acceleration - SMOOTHNESS_LIMIT, 0)
        missed = 2 - lips.closure - lips.vowel_opening
        agreement = measure_agreement(tracks, [real[n] for n in numbers])
        return rough + missed - agreement - naturalness(speeches)

    return lambda n: partial(score, np.random.default_rng(n).permutation(len(real))[:10].tolist())


def search(trials: list[Trial], rounds: int, pairs: int) -> Weights:
    chance, logs = np.random.default_rng(0), np.log(np.maximum(preset_weights(), 1e-9))
    most = np.where(np.isin(Weights._fields, SHARES), 1, MAX_WEIGHT)

    def at(place: np.ndarray) -> Weights:
        return Weights(*np.minimum(np.exp(place), most).round(3).tolist())

    for number in range(rounds):
        changes = chance.normal(0, SPREAD, (pairs, len(logs)))
        gains = np.zeros(pairs)
        for pair, change in enumerate(changes):
            for score in (trial(number * pairs + pair) for trial in trials):
                gains[pair] += score(at(logs - change)) - score(at(logs + change))
        # A weight moves only as far as its effect stands out from the noise.
        evidence = gains @ changes / (SPREAD * np.linalg.norm(gains))
        logs += STEP * np.sign(evidence) * np.clip(np.abs(evidence) - 1, 0, 2)
        print(dict(zip(Weights._fields, evidence.round(1).tolist(), strict=True)), file=sys.stderr)
    return at(logs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("voices", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pairs", type=int, default=150)
    arguments = parser.parse_args()
    voices = [Voice.load(path) for path in arguments.voices]
    trials = [(picture_trials if v.media.pictures else sound_trials)(v) for v in voices]
    print(json.dumps(search(trials, arguments.rounds, arguments.pairs)._asdict(), indent=2))


if __name__ == "__main__":
    main()
