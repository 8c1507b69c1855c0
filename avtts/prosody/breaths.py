"""Breath groups, in which long sentences are said, so that no part is long in coming."""

from collections.abc import Iterator
from dataclasses import replace

from avtts.prosody.pauses import BREATH_SECONDS
from avtts_frontend import Sentence
from avtts_frontend.accents import with_accents

_MOST_WORDS = 16


def breath_groups(sentence: Sentence) -> Iterator[Sentence]:
    """Split a sentence at its pauses, into parts of at most 16 words wherever those allow."""
    phrases, counts = sentence.phrases, [0]
    for phrase in phrases:
        counts.append(counts[-1] + len(phrase.words))
    pauses = [n for n, phrase in enumerate(phrases[:-1], 1) if _can_breathe(phrase.pause)]
    if counts[-1] > _MOST_WORDS:
        sentence = replace(sentence, phrases=with_accents(phrases))
    first = 0
    for stop, further in zip(pauses, [*pauses[1:], len(phrases)], strict=False):
        if counts[further] - counts[first] > _MOST_WORDS:
            yield _part(sentence, first, stop, counts)
            first = stop
    yield _part(sentence, first, len(phrases), counts)


def _can_breathe(pause: float | None) -> bool:
    return pause is None or pause >= BREATH_SECONDS


def _part(sentence: Sentence, first: int, stop: int, counts: list[int]) -> Sentence:
    is_last = stop == len(sentence.phrases)
    words = range(counts[first] if first else -1, counts[stop] + is_last)
    # A mark within a break goes with the word before it, and any other with the word after.
    marks = (mark for mark in sentence.marks if mark.word - (mark.delay is not None) in words)
    return replace(
        sentence,
        phrases=sentence.phrases[first:stop],
        marks=tuple(replace(mark, word=mark.word - counts[first]) for mark in marks),
        pause_before=0 if first else sentence.pause_before,
        ends_paragraph=sentence.ends_paragraph and is_last,
        ends_text=sentence.ends_text and is_last,
    )
