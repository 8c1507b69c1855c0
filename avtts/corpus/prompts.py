"""Choose the sentences that a speaker should record, for the widest coverage of sounds."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import fsum
from pathlib import Path

from avtts.errors import AvttsError
from avtts.store.voice import open_voice
from avtts_frontend import Phrase, read
from avtts_frontend.phones import PHONES, SILENCE, bare

POOL = Path(__file__).with_name("prompts.txt")
DEFAULT_MINUTES = 30.0
SECONDS_PER_PHONE = 0.095
SECONDS_PER_PROMPT = 0.7
"""The silence that a recording keeps around each sentence."""

WORTH = {"phone": 30.0, "diphone": 4.0, "stress": 1.0, "position": 1.0}
"""What the first example of each kind of context is worth."""
REPEAT_WORTH = 0.3
"""Each further example is worth this share of the one before."""

Context = tuple[str, ...]
"""A kind from `WORTH`, then the phones and whatever else tells it apart."""


@dataclass(frozen=True)
class Prompt:
    text: str
    seconds: float
    """About how long its recording is."""
    contexts: frozenset[Context]


@dataclass(frozen=True)
class Coverage:
    """How much of English some speech holds."""

    diphones: float
    """The share, from 0 to 1, of the pool's different diphones."""
    running_diphones: float
    """The same, with each diphone weighted by how often the pool uses it."""
    missing_phones: tuple[str, ...]


@cache
def pool(path: Path = POOL) -> tuple[Prompt, ...]:
    """Every sentence that may be chosen, from a file with one on each line."""
    prompts = []
    for text in path.read_text(encoding="utf-8").splitlines():
        phrases = _phrases(text)
        phones = sum(len(word.phones) for phrase in phrases for word in phrase.words)
        seconds = SECONDS_PER_PROMPT + SECONDS_PER_PHONE * phones
        prompts.append(Prompt(text, seconds, frozenset(_contexts(phrases))))
    return tuple(prompts)


def choose_prompts(
    minutes: float = DEFAULT_MINUTES,
    voice: Path | None = None,
    among: Sequence[Prompt] | None = None,
) -> list[Prompt]:
    """Prompts that take about `minutes` to read, or all that there are; the most useful first.

    With a `voice`, they are those that best fill its gaps, and none is one that it holds.
    """
    if not minutes > 0:
        raise AvttsError(f"The number of minutes must be more than 0, not {minutes:g}.")
    had: Counter[Context] = Counter()
    said = set()
    for phrases in _utterances(voice) if voice else ():
        had.update(set(_contexts(phrases)))
        said.add(_words(phrases))
    prompts = pool() if among is None else among
    if said:
        prompts = [prompt for prompt in prompts if _words(_phrases(prompt.text)) not in said]
    chosen, seconds = [], 0.0
    for prompt in _by_usefulness(prompts, had):
        chosen.append(prompt)
        seconds += prompt.seconds
        if seconds >= 60 * minutes:
            break
    return chosen


def text_coverage(texts: Iterable[str]) -> Coverage:
    """The coverage that recordings of some texts would have."""
    return coverage(map(_phrases, texts))


def voice_coverage(voice: Path) -> Coverage:
    """The coverage of what a voice's speaker really said."""
    return coverage(_utterances(voice))


def coverage(utterances: Iterable[Sequence[Phrase]]) -> Coverage:
    """The coverage of some utterances, each given as its phrases."""
    had = {context for phrases in utterances for context in _contexts(phrases)}
    uses = Counter(c for prompt in pool() for c in prompt.contexts if c[0] == "diphone")
    covered = [count for diphone, count in uses.items() if diphone in had]
    missing = tuple(sorted(p for p in PHONES if p != SILENCE and ("phone", p) not in had))
    return Coverage(len(covered) / len(uses), sum(covered) / uses.total(), missing)


def _by_usefulness(prompts: Sequence[Prompt], had: Counter[Context]) -> Iterator[Prompt]:
    """Again and again, the prompt that adds most for its length.

    What a prompt adds can only fall, so only the leader of the queue needs a fresh figure.
    """
    contexts = {context for prompt in prompts for context in prompt.contexts}
    worth = {context: WORTH[context[0]] * REPEAT_WORTH ** had[context] for context in contexts}

    def entry(number: int) -> tuple[float, int]:
        prompt = prompts[number]
        return -fsum(map(worth.__getitem__, prompt.contexts)) / prompt.seconds, number

    queue = sorted(map(entry, range(len(prompts))))
    while queue:
        fresh = entry(queue[0][1])
        if fresh != queue[0]:
            heapq.heapreplace(queue, fresh)
            continue
        prompt = prompts[heapq.heappop(queue)[1]]
        for context in prompt.contexts:
            worth[context] *= REPEAT_WORTH
        yield prompt


def _contexts(phrases: Sequence[Phrase]) -> Iterator[Context]:
    """The phones and diphones, each diphone with its stress, and the ends of each phrase."""
    for phrase in phrases:
        phones = [SILENCE, *(phone for word in phrase.words for phone in word.phones), SILENCE]
        names = [bare(phone) for phone in phones]
        yield from (("phone", name) for name in names[1:-1])
        yield from (("diphone", *pair) for pair in pairwise(names))
        yield from (("stress", *pair) for pair in pairwise(phones))
        yield from (("position", "first", phone) for phone in phrase.words[0].phones)
        yield from (("position", phrase.kind, phone) for phone in phrase.words[-1].phones)


def _phrases(text: str) -> list[Phrase]:
    return [phrase for sentence in read(text) for phrase in sentence.phrases]


def _words(phrases: Sequence[Phrase]) -> tuple[str, ...]:
    return tuple(word.text for phrase in phrases for word in phrase.words)


def _utterances(voice: Path) -> Iterator[Sequence[Phrase]]:
    media = open_voice(voice).media
    return (media.utterance(number)[1].phrases for number in range(len(media.starts) - 1))
