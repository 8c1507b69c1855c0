"""The likeliest path through the states of a text, with its pronunciations and optional pauses.

The states only ever lead onward, so each is settled for all frames at once, from those before it.
The search is exact. Its time and memory grow with the words times the frames.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from avtts.aligner.features import features, frame_time
from avtts.aligner.model import NOISES, STATES, AcousticModel, Floats, Scorer, Senones, english
from avtts.aligner.script import Phones, ways_to_say
from avtts.media.formats import Samples
from avtts_frontend.phones import SILENCE
from avtts_frontend.records import Word

PAUSE_COST = 40.0
"""Nats, for a pause between two words."""
NOISE_COST = 2.0
"""Nats, for each frame in the middle of a pause that is some noise."""


class Heard(NamedTuple):
    """One phone, as it was placed."""

    word: int | None
    """Its word's place in the text, or None for a pause."""
    phone: str
    start: float
    end: float
    score: float
    """Log likelihood per frame, less that of the best state of any phone."""


class _State(NamedTuple):
    word: int | None
    phone: str
    senone: int
    sources: Sequence[int]
    """The numbers of the states that lead to it. With none, it starts at the first frame."""


_LastStates = dict[tuple[str, str], list[int]]
"""The last states of some phones, by the phone and the one that it expects next."""


def place_phones(samples: Samples, words: Sequence[Word], opening: bool = False) -> list[Heard]:
    """Place every phone of `words` in 16 kHz sound, which must have 30 ms for each.

    An `opening` may say only the first few, or none.
    """
    model = english()
    graph = _Graph(model, words)
    trellis = _Trellis(model, graph.states, features(samples, model))
    path = list(trellis.path_back(graph.pauses if opening else graph.pauses[-1:]))[::-1]
    heard = []
    for first in range(0, len(path), STATES):
        states, starts, ends, scores = zip(*path[first : first + STATES], strict=True)
        start, end, score = starts[0], ends[-1], sum(scores) / (ends[-1] - starts[0])
        word, phone = states[0].word, states[0].phone
        heard.append(Heard(word, phone, frame_time(start), frame_time(end), score))
    return heard


class _Graph:
    """The states of some words, with each phone once for each context that it may have."""

    def __init__(self, model: AcousticModel, words: Sequence[Word]) -> None:
        self._model = model
        self.states: list[_State] = []
        """Each comes after those that lead to it."""
        self.pauses: list[int] = []
        """The last state of the pause before each word, and of the one after them all."""
        ways = [list(ways_to_say(word)) for word in words]
        ends: _LastStates = {}
        for word, (own, following) in enumerate(zip(ways, [*ways[1:], []], strict=False)):
            self._add_pause(ends)
            before = ends | {(SILENCE, way[0]): self.pauses[-1:] for way in own}
            rights, ends = sorted({SILENCE, *(way[0] for way in following)}), defaultdict(list)
            for way in own:
                for context, states in self._add_word(word, way, before, rights).items():
                    ends[context] += states
        self._add_pause(ends)

    def _add_pause(self, ends: _LastStates) -> None:
        sources = [state for (_, right), some in ends.items() if right == SILENCE for state in some]
        senones = self._model.plain_senones(SILENCE)
        self.pauses.append(self._add_phone(None, SILENCE, senones, sources))

    def _add_word(
        self, word: int, way: Phones, ends: _LastStates, rights: Sequence[str]
    ) -> _LastStates:
        for place, phone in enumerate(way):
            arrivals = [(left, some) for (left, right), some in ends.items() if right == phone]
            ends = defaultdict(list)
            for (left, sources), right in product(arrivals, way[place + 1 : place + 2] or rights):
                senones = self._model.triphone((left, phone, right), place, len(way))
                ends[phone, right].append(self._add_phone(word, phone, senones, sources))
        return ends

    def _add_phone(self, word: int | None, phone: str, senones: Senones, sources: list[int]) -> int:
        for senone in senones:
            self.states.append(_State(word, phone, senone, sources))
            sources = [len(self.states) - 1]
        return sources[0]


class _Trellis:
    """For each state and each frame, the score of the best path that leaves the state just then."""

    def __init__(self, model: AcousticModel, states: Sequence[_State], features: Floats) -> None:
        self._states, self._leaving = states, model.leaving
        self._totals = _running_totals(model, [state.senone for state in states], features)
        self._exits = np.full((len(states) + 1, features.shape[2] + 1), -np.inf, np.float32)
        self._exits[-1, 0] = 0  # The start.
        for state, exits in zip(states, self._exits[:, 1:], strict=False):
            np.maximum.accumulate(self._entries(state)[:-1], out=exits)
            exits += self._totals[state.senone][1:]
            exits += self._leaving[state.senone] - (state.word is None) * PAUSE_COST / STATES

    def _entries(self, state: _State) -> Floats:
        """The best score on entering a state at each frame, less its senone's total till then."""
        arrivals = reduce(np.maximum, [self._exits[source] for source in state.sources or [-1]])
        return arrivals - self._totals[state.senone]

    def path_back(self, finals: Sequence[int]) -> Iterator[tuple[_State, int, int, float]]:
        """The states of the best path from last to first, each with its frames and its score."""
        choices, end = finals, self._exits.shape[1] - 1
        while choices:
            state = self._states[max(choices, key=self._exits[:, end].item)]
            start, totals = int(self._entries(state)[:end].argmax()), self._totals[state.senone]
            score = totals[end] - totals[start] + self._leaving[state.senone]
            yield state, start, end, float(score)
            choices, end = state.sources, start


def _running_totals(model: AcousticModel, senones: Senones, features: Floats) -> dict[int, Floats]:
    """For each senone, the sum of its scores before each frame. A pause may hold noises."""
    scorer = Scorer(model, senones)
    scores = np.hstack([np.zeros((len(scorer.rows), 1), np.float32), *scorer.blocks(features)])
    noises = [scorer.rows[s] for noise in (SILENCE, *NOISES) for s in model.plain_senones(noise)]
    mid_pause = scores[noises[1]]
    np.maximum(mid_pause, scores[noises].max(axis=0) - NOISE_COST, out=mid_pause)
    return dict(zip(scorer.rows, scores.cumsum(axis=1, out=scores), strict=True))
