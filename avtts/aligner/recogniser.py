"""A recogniser that expects the words of one script, mostly in their order.

Every pronunciation is a chain of states, and all chains lie end to end in one array, so a frame
takes a few operations on it. A path is one integer: its score and, in the low bits, the number of
the word end that it came from. The better of two paths is then simply their maximum.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.aligner.features import features, frame_time
from avtts.aligner.model import NOISES, AcousticModel, Scorer, Senones, english
from avtts.aligner.script import Entry, Name
from avtts.media.formats import Samples
from avtts_frontend.phones import SILENCE, bare

STRAY_PHONES = "AA AE AH AY EH ER EY IH IY OW UW D F K L M N R S SH T"
"""Each is a word of its own, with which speech outside the script is spelled."""
STRAY_CHANCE, PAUSE_CHANCE, NOISE_CHANCE = 1e-3, 5e-3, 1e-8
IN_ORDER = 0.9
"""The chance that a word is followed as it is in the script."""
LANGUAGE_WEIGHT = 6.5
BEAM = 60
"""Nats behind the best word that ends at a frame, within which others are followed up."""

_LINKS, _NAT, _NEVER = 1 << 30, 1 << 36, -(1 << 62)

Paths = NDArray[np.int64]


class Token(NamedTuple):
    """One word as the recogniser placed it. Its name is empty if it is no word of the script."""

    name: Name
    start: float
    end: float
    faint: bool = False
    """Whether it is so quiet, or so brief and alone, that it may as well be a breath or a click."""


class _Chain(NamedTuple):
    name: Name | None
    """As a token's, or None for a pause or a noise."""
    senones: Senones
    chance: float
    """That it comes out of turn."""


class _Grammar:
    """The chains of a script, and the arcs (from, to, chance) that lead through it in order."""

    def __init__(self, model: AcousticModel, entries: Sequence[Entry]) -> None:
        plain = model.plain_senones
        self.chains = [
            _Chain(None, plain(SILENCE), PAUSE_CHANCE),
            *(_Chain(None, plain(noise), NOISE_CHANCE) for noise in NOISES),
            *(_Chain((), plain(phone), STRAY_CHANCE) for phone in STRAY_PHONES.split()),
        ]
        self.arcs: list[tuple[int, int, float]] = []
        words, names = list(_in_context(entries)), Counter(entry.name for entry in entries)
        counts, ways, pauses = Counter(words), {}, {}
        for word in counts:
            left, name, right = word
            chance = (1 - IN_ORDER) * names[name] / len(words)
            chains = (model.senones((left, *way, right)) for way in name)
            ways[word] = [self._add(name, senones, chance) for senones in chains]
            pauses[word] = self._add(None, plain(SILENCE), NOISE_CHANCE)
            pausing = IN_ORDER if right == SILENCE else PAUSE_CHANCE
            self.arcs += product(ways[word], [pauses[word]], [pausing])
        for (word, following), count in Counter(pairwise(words)).items():
            chance = IN_ORDER * count / counts[word]
            self.arcs += product([*ways[word], pauses[word]], ways[following], [chance])

    def _add(self, name: Name | None, senones: Senones, chance: float) -> int:
        self.chains.append(_Chain(name, senones, chance))
        return len(self.chains) - 1


def _in_context(entries: Sequence[Entry]) -> Iterator[tuple[str, Name, str]]:
    """Each word between the phones that a reader probably says before it and after it."""
    left = SILENCE
    for entry, following in pairwise([*entries, None]):
        assert entry
        if following and (following.phrase, following.line) == (entry.phrase, entry.line):
            yield left, entry.name, bare(following.word.phones[0])
            left = bare(entry.word.phones[-1])
        else:
            yield left, entry.name, (left := SILENCE)


class Recogniser:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._model = model = english()
        grammar = _Grammar(model, entries)
        self._names, chains, chances = zip(*grammar.chains, strict=True)
        senones = list(chain.from_iterable(chains))
        self._scorer = Scorer(model, senones)
        self._rows = np.array([self._scorer.rows[senone] for senone in senones])
        edges = np.cumsum([0, *map(len, chains)])
        self._firsts, self._lasts = edges[:-1], edges[1:] - 1
        # All the steps along a chain are paid for on entering it.
        steps = np.add.reduceat(model.leaving[senones], self._firsts)
        self._out_of_turn = _as_paths(LANGUAGE_WEIGHT * np.log(chances) + steps)
        self._from, self._to, in_turn = map(np.array, zip(*grammar.arcs, strict=True))
        self._in_turn = _as_paths(LANGUAGE_WEIGHT * np.log(in_turn) + steps[self._to])

    def hear(self, samples: Samples) -> list[Token]:
        """The words of up to about a minute of 16 kHz sound."""
        ends, paths = _Ends(), np.full(len(self._rows), _NEVER)
        entries, moved = self._out_of_turn, paths.copy()
        blocks = self._scorer.blocks(features(samples, self._model))
        for scores in chain.from_iterable(_as_paths(block.T) for block in blocks):
            moved[1:], moved[self._firsts] = paths[:-1], entries
            np.maximum(paths, moved, out=paths)
            paths += scores[self._rows]
            entries = self._entries(paths[self._lasts], ends)
        return [
            Token(name, frame_time(start), frame_time(end))
            for number, start, end in ends.best_path()
            if (name := self._names[number]) is not None
        ]

    def _entries(self, exits: Paths, ends: "_Ends") -> Paths:
        """The path with which each chain starts next, given those with which they end now."""
        best = exits.argmax()
        good = exits > exits[best] - BEAM * _NAT
        ends.note(exits, good.nonzero()[0], best)
        entries, (arcs,) = self._out_of_turn + exits[best], good[self._from].nonzero()
        np.maximum.at(entries, self._to[arcs], exits[self._from[arcs]] + self._in_turn[arcs])
        return entries


class _Ends:
    """The word ends of each frame, numbered throughout. Number 0 is the start of the sound."""

    def __init__(self) -> None:
        self._chains, self._links = [np.zeros(1, int)], [np.zeros(1, int)]
        self._counts, self._best = [1], 0

    def note(self, exits: Paths, chains: NDArray[np.intp], best: np.intp) -> None:
        """Keep the next frame's `exits` from some chains, and link each to its own number."""
        links, count = exits[chains] % _LINKS, self._counts[-1]
        exits[chains] += np.arange(count, count + len(chains)) - links
        self._chains.append(chains)
        self._links.append(links)
        self._counts.append(count + len(chains))
        self._best = exits[best] % _LINKS

    def best_path(self) -> Iterator[tuple[int, int, int]]:
        """Its chains, each with the frames at which it starts and ends."""
        chains, links = np.concatenate(self._chains), np.concatenate(self._links)
        path = [self._best]
        while path[-1]:
            path.append(links[path[-1]])
        frames = np.searchsorted(self._counts, path[::-1], "right").tolist()
        return zip(chains[path[-2::-1]].tolist(), frames, frames[1:], strict=False)


def _as_paths(nats: NDArray[np.floating]) -> Paths:
    return (nats * (_NAT // _LINKS)).astype(np.int64, order="C") * _LINKS
