"""Forced alignment: which phones were said, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from avtts.aligner.boundaries import refined
from avtts.aligner.sphinx import Heard, place_phones, place_words, pronunciations
from avtts.aligner.verify import WrongWords, check_ends
from avtts.analysis.levels import HOP, SAMPLE_RATE, VOICE_RANGE, is_noisy, levels
from avtts.errors import UnusableRecording
from avtts.media.formats import Samples
from avtts.phonetics import CLOSING
from avtts.store.records import Alignment
from avtts_frontend.phones import ARTICULATION, SILENCE, bare
from avtts_frontend.records import Phrase, Word

MIN_PHONE = 0.005
"""Seconds. Even a pause that the recording cut off keeps this length."""
MIN_PAUSE = 0.06
MIN_PAUSE_BEFORE_STOP = 0.12
"""A shorter silence between two words is part of a phone, such as the closure of a stop."""
FASTEST_PHONE = 0.03
LONGEST_PASS = 30.0
"""Seconds that are aligned in one go. The memory for that grows with the square of the length."""
SPEECH_IN_PAUSE = 30.0
"""What each second of speech in a pause takes from its score."""
OPENING_CONTRAST = 32.0
"""Decibels over its noise that speech needs, for a weak last word to be told from none."""

NO_WORDS = "its text has no words"


def check_length(words: Sequence[Word], seconds: float, pauses: int = 0) -> None:
    """Raise `UnusableRecording` unless there are words, and time to say them."""
    if not words:
        raise UnusableRecording(NO_WORDS)
    if seconds < FASTEST_PHONE * (pauses + sum(len(word.phones) for word in words)):
        raise UnusableRecording("it is too short for its text")


def align(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """Align 16 kHz sound with all its words. Raises `UnusableRecording` if they cannot fit."""
    words = [word for phrase in phrases for word in phrase.words]
    duration = len(samples) / SAMPLE_RATE
    check_length(words, duration, pauses=2)
    heard: list[Heard] = []
    for first, last, start, end in _passes(samples, words):
        part = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
        placed = place_phones(part, words[first:last])
        if placed is None:
            raise WrongWords
        heard += [
            Heard(None if word is None else first + word, phone, start + begin, start + stop, score)
            for word, phone, begin, stop, score in placed
        ]
    return _alignment(samples, phrases, heard)


def align_opening(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """Align a sound of one pass with as many of the first words as it says, if that is sure."""
    if is_noisy(samples, OPENING_CONTRAST):
        raise UnusableRecording("it is too noisy to tell where its words end")
    words = [word for phrase in phrases for word in phrase.words]
    if (heard := place_phones(samples, words, opening=True)) is None:
        raise WrongWords
    left, said = len({phone.word for phone in heard} - {None}), []
    for phrase in phrases:
        if left > 0:
            said.append(replace(phrase, words=phrase.words[:left]))
        left -= len(phrase.words)
    # Speech that the text lacks could pass for the next word, and a weak word for a pause.
    check_ends(alignment := _alignment(samples, said, heard))
    return alignment


def _alignment(samples: Samples, phrases: Sequence[Phrase], heard: list[Heard]) -> Alignment:
    heard, duration = _with_true_pauses(heard), len(samples) / SAMPLE_RATE
    bounds = refined(samples, heard, _ascending([phone.start for phone in heard[1:]], duration))
    said = _as_said(phrases, heard, np.diff(bounds))
    return Alignment(said, bounds, _scores(samples, heard, bounds))


def _passes(samples: Samples, words: Sequence[Word]) -> Iterator[tuple[int, int, float, float]]:
    """Cut long sound at its pauses: the range of words and of seconds of each part."""
    first, start, duration = 0, 0.0, len(samples) / SAMPLE_RATE
    if duration > LONGEST_PASS:
        tokens = place_words(samples, words)
        if tokens is None:
            raise WrongWords
        pauses = np.array([(a.end, b.start) for a, b in pairwise(tokens)]).reshape(-1, 2)
        middles, lengths = pauses.mean(axis=1), np.diff(pauses)[:, 0]
        while duration - start > LONGEST_PASS and first < len(pauses):
            reach = max(int(middles.searchsorted(start + LONGEST_PASS)), first + 1)
            cut = first + int(lengths[first:reach].argmax())
            yield first, cut + 1, start, (end := round(float(middles[cut]), 2))
            first, start = cut + 1, end
    yield first, len(words), start, duration


def _scores(
    samples: Samples, heard: Sequence[Heard], bounds: NDArray[np.float64]
) -> NDArray[np.float32]:
    """The recogniser's scores. It lets a pause hide speech, so count that against the pause."""
    level = levels(samples)
    phone_at = bounds[1:-1].searchsorted((np.arange(len(level)) + 0.5) * HOP / SAMPLE_RATE)
    is_pause = np.array([phone.word is None for phone in heard])
    loud = level > np.percentile(level[~is_pause[phone_at]], 90) - VOICE_RANGE
    hidden = is_pause * np.bincount(phone_at, loud, len(heard)) * HOP / SAMPLE_RATE
    return np.array([phone.score for phone in heard] - SPEECH_IN_PAUSE * hidden, np.float32)


def _closes(phone: Heard) -> bool:
    return ARTICULATION[phone.phone].manner in CLOSING


def _with_true_pauses(heard: list[Heard]) -> list[Heard]:
    """One pause at each end, and between words only where the speaker really paused."""
    merged: list[Heard] = []
    for word, group in groupby(heard, key=lambda phone: phone.word):
        phones = list(group)
        if word is None:
            score = np.average([p.score for p in phones], weights=[p.end - p.start for p in phones])
            phones = [Heard(None, SILENCE, phones[0].start, phones[-1].end, float(score))]
        merged += phones
    if merged[0].word is not None:
        merged.insert(0, Heard(None, SILENCE, merged[0].start, merged[0].start, 0.0))
    if merged[-1].word is not None:
        merged.append(Heard(None, SILENCE, merged[-1].end, merged[-1].end, 0.0))

    for place in range(len(merged) - 2, 0, -1):
        before, pause, after = merged[place - 1 : place + 2]
        if pause.word is not None:
            continue
        if pause.end - pause.start < (MIN_PAUSE_BEFORE_STOP if _closes(after) else MIN_PAUSE):
            share = 0.0 if _closes(after) else 1.0 if _closes(before) else 0.5
            meet = pause.start + share * (pause.end - pause.start)
            merged[place - 1 : place + 2] = before._replace(end=meet), after._replace(start=meet)
    return merged


def _ascending(inner: Sequence[float], duration: float) -> NDArray[np.float64]:
    """Bounds from 0 to `duration`, as near to `inner` as leaves each phone some length."""
    least = MIN_PHONE * np.arange(len(inner) + 2)
    slack = np.clip(np.array([0, *inner, duration]) - least, 0, duration - least[-1])
    return np.maximum.accumulate(slack) + least


def _as_said(
    phrases: Sequence[Phrase], heard: list[Heard], lengths: NDArray[np.float64]
) -> tuple[Phrase, ...]:
    """The phrases with the pronunciations and the pauses that were heard."""
    phones: dict[int, list[str]] = {}
    pauses: dict[int, float] = {}
    for phone, length in zip(heard, lengths, strict=True):
        if phone.word is None:
            pauses[len(phones) - 1] = float(length)
        else:
            phones.setdefault(phone.word, []).append(phone.phone)

    said, words, number = [], [], 0
    for phrase in phrases:
        for place, word in enumerate(phrase.words, 1):
            way = next(p for p in pronunciations(word) if list(map(bare, p)) == phones[number])
            words.append(replace(word, phones=way, variants=()))
            ends = place == len(phrase.words)
            if ends or number in pauses:
                kind = phrase.kind if ends else "continuation"
                said.append(Phrase(tuple(words), kind, pauses.get(number, 0.0)))
                words = []
            number += 1
    return tuple(said)
