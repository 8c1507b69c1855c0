"""Forced alignment: which phones were said, and when."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from avtts.corpus.boundaries import refined
from avtts.corpus.sphinx import RATE, Heard, place_phones, pronunciations
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import Samples
from avtts.store.records import Alignment
from avtts_frontend.phones import ARTICULATION, SILENCE, bare
from avtts_frontend.records import Phrase

MIN_PHONE = 0.005
"""Seconds. Even a pause that the recording cut off keeps this length."""
MIN_PAUSE = 0.06
MIN_PAUSE_BEFORE_STOP = 0.12
"""A shorter silence between two words is part of a phone, such as the closure of a stop."""
FASTEST_PHONE = 0.03


def align(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """Align 16 kHz sound with its words. Raises `UnusableRecording` if they cannot fit it."""
    words = [word for phrase in phrases for word in phrase.words]
    duration = len(samples) / RATE
    if not words:
        raise UnusableRecording("its text has no words")
    if duration < FASTEST_PHONE * (2 + sum(len(word.phones) for word in words)):
        raise UnusableRecording("it is too short for its text")
    heard = place_phones(samples, words)
    if heard is None:
        raise UnusableRecording("its words differ from its text")
    heard = _with_true_pauses(heard)
    bounds = refined(samples, heard, _ascending([phone.start for phone in heard[1:]], duration))
    scores = np.array([phone.score for phone in heard], np.float32)
    return Alignment(_as_said(phrases, heard, np.diff(bounds)), bounds, scores)


def _closes(phone: Heard) -> bool:
    return ARTICULATION[phone.phone].manner in ("stop", "affricate")


def _with_true_pauses(heard: list[Heard]) -> list[Heard]:
    """One pause at each end, and between words only where the speaker really paused."""
    merged: list[Heard] = []
    for word, group in groupby(heard, key=lambda phone: phone.word):
        phones = list(group)
        if word is None:
            score = float(
                np.average([p.score for p in phones], weights=[p.end - p.start for p in phones])
            )
            phones = [Heard(None, SILENCE, phones[0].start, phones[-1].end, score)]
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


def _ascending(inner: Sequence[float], duration: float) -> np.ndarray:
    """Bounds from 0 to `duration`, as near to `inner` as leaves each phone some length."""
    least = MIN_PHONE * np.arange(len(inner) + 2)
    slack = np.clip(np.array([0, *inner, duration]) - least, 0, duration - least[-1])
    return np.maximum.accumulate(slack) + least


def _as_said(
    phrases: Sequence[Phrase], heard: list[Heard], lengths: np.ndarray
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
