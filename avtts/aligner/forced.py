"""Forced alignment: which phones were said, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from avtts.aligner.boundaries import refined
from avtts.aligner.script import ways_to_say
from avtts.aligner.verify import WrongWords, check_ends
from avtts.aligner.viterbi import Heard, place_phones
from avtts.analysis.levels import HOP, SAMPLE_RATE, VOICE_RANGE, is_noisy, is_slight, levels
from avtts.errors import UnusableRecording
from avtts.media.formats import Samples
from avtts.phonetics import CLOSING
from avtts.store.records import Alignment
from avtts_frontend.phones import ARTICULATION, SILENCE
from avtts_frontend.records import Phrase, Word

MIN_PHONE = 0.005
"""Seconds. Even a pause that the recording cut off keeps this length."""
MIN_PAUSE = 0.06
MIN_PAUSE_BEFORE_STOP = 0.12
"""A shorter silence between two words is part of a phone, such as the closure of a stop."""
FASTEST_PHONE = 0.03
LONGEST_PASS = 30.0
"""Seconds that are aligned in one go. The memory for that grows with the square of the length."""
MOST_WORDS = 6
"""In a second, over a whole pass."""
SPEECH_IN_PAUSE = 30.0
"""What each second of speech in a pause takes from its score."""
OPENING_CONTRAST = 32.0
"""Decibels over its noise that speech needs, for a weak last word to be told from none."""

_PASS_SAMPLES = round(LONGEST_PASS * SAMPLE_RATE)
_CUT_WITHIN = LONGEST_PASS / 2, LONGEST_PASS - 3
"""Seconds of a pass. Its last words may be misplaced, since it can end in the middle of one."""

NO_WORDS = "its text has no words"


def check_length(words: Sequence[Word], seconds: float, pauses: int = 0) -> None:
    """Raise `UnusableRecording` unless there are words, and time to say them."""
    if not words:
        raise UnusableRecording(NO_WORDS)
    if not _has_time_for(words, seconds, pauses):
        raise UnusableRecording("it is too short for its text")


def _has_time_for(words: Sequence[Word], seconds: float, pauses: int) -> bool:
    return seconds >= FASTEST_PHONE * (pauses + sum(len(word.phones) for word in words))


def align(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """Align 16 kHz sound with all its words. Raises `UnusableRecording` if they cannot fit."""
    words = [word for phrase in phrases for word in phrase.words]
    duration = len(samples) / SAMPLE_RATE
    check_length(words, duration, pauses=2)
    return _alignment(samples, phrases, list(_in_passes(samples, words)))


def align_opening(samples: Samples, ahead: Samples, phrases: Sequence[Phrase]) -> Alignment | None:
    """Align a sound of one pass with as many of the first words as it says, if that is sure.

    A short word fits almost any breath, so the sound `ahead` gets to claim it. None is no word.
    """
    words = [word for phrase in phrases for word in phrase.words]
    placed = place_phones(np.concatenate([samples, ahead]), words, opening=True)
    heard = list(_before(placed, len(samples) / SAMPLE_RATE))
    if not (left := _count_words(heard)):
        if is_slight(levels(samples)):
            return None
        raise WrongWords
    if is_noisy(samples, OPENING_CONTRAST):
        raise UnusableRecording("it is too noisy to tell where its words end")
    said = []
    for phrase in phrases:
        if left > 0:
            said.append(replace(phrase, words=phrase.words[:left]))
        left -= len(phrase.words)
    # Speech that the text lacks could pass for the next word, and a weak word for a pause.
    check_ends(alignment := _alignment(samples, said, heard))
    return alignment


def _before(heard: Sequence[Heard], time: float) -> Iterator[Heard]:
    """The phones of the words that lie mostly before a time, and the pauses up to it."""
    for word, group in groupby(heard, key=lambda phone: phone.word):
        phones = list(group)
        middle = phones[0].start if word is None else (phones[0].start + phones[-1].end) / 2
        if middle < time:
            yield from phones


def _alignment(samples: Samples, phrases: Sequence[Phrase], heard: list[Heard]) -> Alignment:
    heard, duration = _with_true_pauses(heard), len(samples) / SAMPLE_RATE
    bounds = refined(samples, heard, _ascending([phone.start for phone in heard[1:]], duration))
    said = _as_said(phrases, heard, np.diff(bounds))
    return Alignment(said, bounds, _scores(samples, heard, bounds))


def _in_passes(samples: Samples, words: Sequence[Word]) -> Iterator[Heard]:
    """Place the phones of long sound a pass at a time. The next starts in a late, long pause."""
    first, start = 0, 0.0
    while len(rest := samples[round(start * SAMPLE_RATE) :]) > _PASS_SAMPLES:
        some = words[first : first + round(MOST_WORDS * LONGEST_PASS)]
        heard, cut = _up_to_a_pause(place_phones(rest[:_PASS_SAMPLES], some, opening=True))
        yield from _moved(heard, first, start)
        first, start = first + _count_words(heard), start + cut
    if not _has_time_for(words[first:], len(rest) / SAMPLE_RATE, pauses=2):
        raise WrongWords
    yield from _moved(place_phones(rest, words[first:]), first, start)


def _up_to_a_pause(heard: list[Heard]) -> tuple[list[Heard], float]:
    """The phones up to where two words lie furthest apart, and the time of that cut."""
    gaps = []
    for place, (phone, following) in enumerate(pairwise([*heard, heard[-1]]), 1):
        if phone.word is None or phone.word != following.word:
            start = max(phone.start if phone.word is None else phone.end, _CUT_WITHIN[0])
            end = min(phone.end, _CUT_WITHIN[1])
            gaps.append((end - start, (start + end) / 2, place))
    _, cut, place = max(gaps)
    cut = round(cut, 2)
    return [*heard[:place], Heard(None, SILENCE, cut, cut + MIN_PHONE, 0.0)], cut


def _moved(heard: Sequence[Heard], words: int, seconds: float) -> Iterator[Heard]:
    for word, phone, start, end, score in heard:
        word = None if word is None else words + word
        yield Heard(word, phone, seconds + start, seconds + end, score)


def _count_words(heard: Sequence[Heard]) -> int:
    return len({phone.word for phone in heard} - {None})


def _scores(
    samples: Samples, heard: Sequence[Heard], bounds: NDArray[np.float64]
) -> NDArray[np.float32]:
    """The recogniser's scores. It lets a pause hide speech, so count that against the pause."""
    level = levels(samples)
    phone_at = bounds[1:-1].searchsorted((np.arange(len(level)) + 0.5) * HOP / SAMPLE_RATE)
    is_pause = np.array([phone.word is None for phone in heard])
    if is_pause[phone_at].all():
        raise WrongWords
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
            way = ways_to_say(word)[tuple(phones[number])]
            words.append(replace(word, phones=way, variants=()))
            ends = place == len(phrase.words)
            if ends or number in pauses:
                kind = phrase.kind if ends else "continuation"
                said.append(Phrase(tuple(words), kind, pauses.get(number, 0.0)))
                words = []
            number += 1
    return tuple(said)
