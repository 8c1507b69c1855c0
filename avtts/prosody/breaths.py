"""Breath groups, in which long sentences are said, and the pauses between passages."""

from collections.abc import Iterator
from dataclasses import replace

from avtts_frontend import Sentence

LEAD_SECONDS = 0.24
"""The silence before a sentence, in which the mouth leaves its rest."""
_SENTENCE_PAUSE, _PARAGRAPH_PAUSE = 0.56, 0.9
_SHORTEST_PAUSE = 0.52
"""Between sentences, at any rate: time for the mouth to come to rest and to leave it."""
_LEAST_BREAK = 0.01
"""Even a break of nothing has a sample or more, so that each phone has a length."""
BREATH_SECONDS = 0.4
"""The pause between two breaths, in which the mouth comes to rest."""
_MOST_WORDS = 16


def breath_groups(sentence: Sentence) -> Iterator[Sentence]:
    """Split a sentence at its pauses, into parts of at most 16 words wherever those allow."""
    phrases, counts = sentence.phrases, [0]
    for phrase in phrases:
        counts.append(counts[-1] + len(phrase.words))
    pauses = [n for n, phrase in enumerate(phrases[:-1], 1) if _can_breathe(phrase.pause)]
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


def shared_pause(sentence: Sentence, rate: float) -> tuple[float, float]:
    """The seconds of the pause after a sentence that go with it, and with the next one."""
    pause = sentence.phrases[-1].pause
    goes_on = sentence.phrases[-1].kind == "continuation" and not sentence.ends_paragraph
    if pause is None and goes_on and not sentence.ends_text:
        pause = BREATH_SECONDS / min(rate, 1)
    elif pause is None:
        usual = _PARAGRAPH_PAUSE if sentence.ends_paragraph else _SENTENCE_PAUSE
        pause = max(usual / rate, _SHORTEST_PAUSE)
    elif sentence.ends_text:  # A closing break is all its own, and leaves the mouth time to shut.
        return max(pause, _SHORTEST_PAUSE - LEAD_SECONDS), 0.0
    pause = max(pause, _LEAST_BREAK)
    lead = min(LEAD_SECONDS, pause / 2)
    return pause - lead, lead
