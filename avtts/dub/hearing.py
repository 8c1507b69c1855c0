"""When each phone of a text is said, in a sound of any length."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.aligner.align import LONGEST_PASS, align
from avtts.aligner.follow import best_chain
from avtts.aligner.levels import is_silent
from avtts.aligner.listen import listen
from avtts.aligner.script import Entry, Script
from avtts.aligner.sphinx import RATE, Token, name_of
from avtts.aligner.verify import WRONG_WORDS, misfit, worst_run, wrong_near
from avtts.corpus.records import Recording
from avtts.corpus.takes import MARGIN, SILENT
from avtts.errors import AvttsError, UnusableRecording
from avtts.media.decode_sound import Samples, read_sound, read_stretches
from avtts.store.records import Alignment
from avtts_frontend import Phrase, place
from avtts_frontend.phones import SILENCE

CLEAR_PAUSE = 0.4
"""Seconds. In a pause this long the mouth comes to rest, so a cut there cannot be seen."""
SHORTEST_PART = 3.0
"""Seconds. Less is too little to judge whether the words are the right ones."""
LONGEST_PART = 120.0
"""Seconds of speech. So much without two words of the text in a row is some other text."""
ALLOWANCE = 1.0
"""By how much a phone's score may fall short of those around it before that counts."""
WORST_PHONE, WORST_WORD = 0.15, 0.7
"""Shortfalls times seconds. An accent spoils one phone, and a wrong word several in a row."""
ONE_SENTENCE = 10.0
"""Seconds. A longer sound has more chances of an odd word, so each must be odder to count."""
_QUOTED = 60


class Mismatch(AvttsError):
    """The text is not what the sound says."""


class Part(NamedTuple):
    """Some of the words, as they were heard."""

    start: float
    """The second of the sound from which the alignment's times count."""
    alignment: Alignment


class _Cut(NamedTuple):
    """A place between two words, in the text and in the sound."""

    word: int
    speech_ends: float
    speech_starts: float

    @property
    def middle(self) -> float:
        return (self.speech_ends + self.speech_starts) / 2

    @property
    def pause(self) -> float:
        return self.speech_starts - self.speech_ends


def hear(
    path: Path, text: str, phrases: Sequence[Phrase], force: bool = False
) -> tuple[Iterator[Part], float]:
    """The parts of the speech in order, aligned as they are asked for, and its length in seconds.

    `Mismatch` is raised on reaching a part that does not say its share of `text` or, with
    `force`, only one that the words cannot be fitted to at all.
    """
    entries = tuple(
        Entry(word, name_of(word), number, phrase.kind, number)
        for number, phrase in enumerate(phrases)
        for word in phrase.words
    )

    def part(samples: Samples, start: float, share: Sequence[Entry]) -> Part:
        try:
            alignment = align(samples, _phrases(share))
        except UnusableRecording as error:
            raise _mismatch(start, start + len(samples) / RATE, text, share, str(error)) from None
        if not force and (reason := misfit(alignment) or _odd_word(alignment, duration)):
            end = start + len(samples) / RATE
            raise _mismatch(start, end, text, share, reason, " If the text is right, use --force.")
        return Part(start, alignment)

    samples = read_sound(path, RATE, end=LONGEST_PASS + 1)
    if (duration := len(samples) / RATE) <= LONGEST_PASS:
        if is_silent(samples):
            raise UnusableRecording(SILENT)
        return iter([part(samples, 0.0, entries)]), duration

    tokens, duration = listen(Recording(path.stem, path, None, text), Script(text, entries))
    tokens = [token for token in tokens if token.name or not token.faint]
    if not tokens:
        raise UnusableRecording(SILENT)
    first, last = _Cut(0, 0.0, tokens[0].start), _Cut(len(entries), tokens[-1].end, duration)
    cuts = list(_chosen([first, *_certain_cuts(tokens, entries), last]))
    edges = [0.0, *(cut.middle for cut in cuts[1:-1]), duration]
    times = [
        (max(start, a.speech_starts - MARGIN), min(end, b.speech_ends + MARGIN))
        for (a, b), (start, end) in zip(pairwise(cuts), pairwise(edges), strict=True)
    ]
    shares = [entries[a.word : b.word] for a, b in pairwise(cuts)]
    for (start, end), share in zip(times, shares, strict=True):
        if end - start > LONGEST_PART:
            raise _mismatch(start, end, text, share, WRONG_WORDS)
    parts = zip(read_stretches(path, RATE, times), times, shares, strict=True)
    return (part(sound, start, share) for sound, (start, _), share in parts), duration


def _certain_cuts(tokens: Sequence[Token], entries: Sequence[Entry]) -> Iterator[_Cut]:
    """The places where the two words on one side, and one on the other, were heard as written."""
    pins, latest = best_chain(tokens, [entry.name for entry in entries]), 0
    for token, word in sorted(pins.items()):
        backed = pins.get(token - 2) == word - 2 or pins.get(token + 1) == word + 1
        if word > latest and pins.get(token - 1) == word - 1 and backed:
            yield _Cut(latest := word, tokens[token - 1].end, tokens[token].start)


def _chosen(cuts: Sequence[_Cut]) -> Iterator[_Cut]:
    """Cut at clear pauses, and otherwise at the longest one that keeps a part to one pass."""
    start = 0
    while start < len(cuts) - 1:
        yield cuts[start]
        best = start + 1
        for number in range(start + 1, len(cuts)):
            cut, best_pause = cuts[number], cuts[best].pause
            seconds = cut.speech_ends - cuts[start].speech_starts
            if seconds > LONGEST_PASS - 2 * MARGIN:
                break
            if number == len(cuts) - 1 or (cut.pause >= CLEAR_PAUSE and seconds >= SHORTEST_PART):
                best = number
                break
            if cut.pause >= best_pause:
                best = number
        start = best
    yield cuts[-1]


def _phrases(entries: Sequence[Entry]) -> list[Phrase]:
    return [
        Phrase(tuple(entry.word for entry in group), kind)
        for (_, kind), group in groupby(entries, lambda entry: (entry.phrase, entry.kind))
    ]


def _odd_word(alignment: Alignment, duration: float) -> str | None:
    """Why to doubt a word that fits far worse than the others, in a sound of `duration` seconds."""
    spoken, scores = np.array(alignment.phones) != SILENCE, alignment.scores
    shortfalls = (np.median(scores[spoken]) - ALLOWANCE - scores) * np.diff(alignment.bounds)
    worst, phone = worst_run(np.minimum(shortfalls, WORST_PHONE) * spoken)
    limit = WORST_WORD * max(duration / ONE_SENTENCE, 1) ** (1 / 3)
    return wrong_near(alignment, phone) if worst > limit else None


def _mismatch(
    start: float, end: float, text: str, entries: Sequence[Entry], reason: str, remedy: str = ""
) -> Mismatch:
    first, last = entries[0].word.span[0], entries[-1].word.span[1]
    words = " ".join(text[first:last][: 4 * _QUOTED].split())
    quote = words if len(words) <= _QUOTED else words[:_QUOTED] + "..."
    return Mismatch(
        f"The text does not match the sound. From {start:.1f} s to {end:.1f} s it should say "
        f'"{quote}" ({place(text, first)}), but {reason}. Give every word that is spoken and no '
        f"others, and any unusual pronunciation with --lexicon.{remedy}"
    )
