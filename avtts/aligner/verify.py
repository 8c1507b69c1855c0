"""Find the alignments whose words differ from their text.

`check_fit` judges one alignment by limits that hold for any speaker, and finds a wrong sentence.
`doubted` knows how this speaker's phones usually fit, and so can find one wrong word.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.levels import FRAMES_PER_SECOND, levels
from avtts.errors import UnusableRecording
from avtts.media.formats import Samples
from avtts.phonetics import PAUSE
from avtts.store.records import Alignment
from avtts_frontend.features import word_ranges
from avtts_frontend.phones import PHONE_NUMBERS, SILENCE, bare

WORST_MEAN = -4.9
"""Of the scores of speech. Right texts give -1.5 to -3.5, and wrong ones -5 to -8."""
POOR_SCORE, WORST_RUN = -4.7, 2.5
"""A run of phones may fall short of a poor score by this much, times its seconds."""
WORST_END = 0.5
"""Likewise a word or a pause at the end of a stretch, where a false alarm costs only time."""
WORST_PAUSE = -9.0
FAINTEST_WORD = 22.0
"""Decibels by which a word's peak may lie below the usual word's. A weak "to" is 18 below."""

OWN_ALLOWANCE = 1.1
"""By how much a phone's score may fall short of those around it before that counts."""
WORST_PHONE, WORST_WORD = 0.15, 0.7
"""Shortfalls times seconds. An accent spoils one phone, and a wrong word several in a row."""
ONE_SENTENCE = 10.0
"""Seconds. A longer sound has more chances of an odd word, so each must be odder to count."""
SUSPECT_ALLOWANCE, SUSPECT_PHONE, SUSPECT_WORD = 1.9, 0.2, 0.31
"""The same three limits, for when a false alarm costs only a second listening."""

ALLOWANCE = 1.3
"""By how much a phone's score may fall short of the usual before that counts."""
NOISE_ALLOWANCE = 0.6
"""And by how much more if all its utterance does, as in another room or on another microphone."""
LENGTH_WEIGHT = 0.35
"""An unusual length counts as this much of a score, for each standard deviation."""
PAUSE_SECONDS = 0.1
"""A pause weighs as much as a phone of this length."""
DOUBT_FLOOR, DOUBT_FACTOR = 1.9, 6.0
"""An utterance is doubted above this floor, and above this multiple of the corpus's median."""
FEW = 6
"""The floor is higher by half for this many utterances, which show little of what is usual."""
PRIOR_COUNT = 3
"""A context is half trusted once it has this many other examples."""


class WrongWords(UnusableRecording):
    """The sound fits the words badly, which loud noise can cause too."""

    def __init__(self, reason: str = "its words differ from its text") -> None:
        super().__init__(reason)


def check_fit(alignment: Alignment) -> None:
    """Raise `UnusableRecording` if the text cannot be what was said."""
    seconds, scores = np.diff(alignment.bounds), alignment.scores
    is_pause = np.array(alignment.phones) == SILENCE
    if np.average(scores[~is_pause], weights=seconds[~is_pause]) < WORST_MEAN:
        raise WrongWords
    if scores[is_pause].min() < WORST_PAUSE:
        raise UnusableRecording("it has speech that is not in its text")
    worst, place = _worst_run((POOR_SCORE - scores) * seconds * ~is_pause)
    if worst > WORST_RUN:
        raise _wrong_near(alignment, place)


def check_all_said(alignment: Alignment, samples: Samples) -> None:
    """Raise `UnusableRecording` if the aligner hid a word in silence."""
    level = levels(samples)
    spans = (alignment.bounds[word_ranges(alignment.phrases)] * FRAMES_PER_SECOND).astype(int)
    peaks = np.array([level[min(start, len(level) - 1) : end + 1].max() for start, end in spans])
    if peaks.min() <= np.median(peaks) - FAINTEST_WORD:
        word = [word for phrase in alignment.phrases for word in phrase.words][peaks.argmin()]
        raise UnusableRecording(f'its text has "{word.text}", which was not heard')


def check_ends(alignment: Alignment) -> None:
    """Raise `WrongWords` unless the first and last word, and the pauses outside them, fit well."""
    shortfalls = (POOR_SCORE - alignment.scores) * np.diff(alignment.bounds)
    words = word_ranges(alignment.phrases)
    ends = slice(1), slice(*words[0]), slice(*words[-1]), slice(-1, None)
    if max(shortfalls[phones].sum() for phones in ends) > WORST_END:
        raise WrongWords


def check_each_word(alignment: Alignment, duration: float) -> None:
    """Raise `WrongWords` if one fits far worse than the rest, in a sound of `duration` seconds."""
    worst, phone = _worst_misfit(alignment, OWN_ALLOWANCE, WORST_PHONE)
    if worst > WORST_WORD * max(duration / ONE_SENTENCE, 1) ** (1 / 3):
        raise _wrong_near(alignment, phone)


def suspect_word(alignment: Alignment) -> str:
    """A word of one sentence that may be wrong, or "". It errs often, so let a person decide."""
    worst, phone = _worst_misfit(alignment, SUSPECT_ALLOWANCE, SUSPECT_PHONE)
    return _word_at(alignment, phone) if worst > SUSPECT_WORD else ""


def doubted(alignments: Sequence[Alignment]) -> dict[int, str]:
    """The reason to leave out each of a speaker's alignments that is not to be trusted."""
    if not alignments:
        return {}
    phones = np.array([PHONE_NUMBERS[bare(p)] for a in alignments for p in a.phones])
    scores = np.concatenate([a.scores for a in alignments]).astype(np.float64)
    seconds = np.concatenate([np.diff(a.bounds) for a in alignments])
    is_pause = phones == PAUSE
    oddness = np.abs(np.log(seconds) - _usual(np.log(seconds), phones)) * ~is_pause
    oddness /= max(np.sqrt(np.mean(oddness[~is_pause] ** 2)), 0.2)
    shortfalls = _usual(scores, phones) - scores
    weights = np.sqrt(np.where(is_pause, PAUSE_SECONDS, seconds))

    runs = []
    for part in starmap(slice, pairwise(np.cumsum([0, *(len(a.scores) for a in alignments)]))):
        allowance = ALLOWANCE + np.clip(np.median(shortfalls[part]), 0, NOISE_ALLOWANCE)
        surprise = shortfalls[part] + LENGTH_WEIGHT * oddness[part] - allowance
        runs.append(_worst_run(surprise * weights[part]))
    floor = DOUBT_FLOOR * (1 + FEW / (FEW + len(runs)))
    limit = max(floor, DOUBT_FACTOR * np.median([worst for worst, _ in runs]))
    reasons = {}
    for index, (alignment, (worst, place)) in enumerate(zip(alignments, runs, strict=True)):
        try:
            check_fit(alignment)
            if worst > limit:
                raise _wrong_near(alignment, place)
        except UnusableRecording as error:
            reasons[index] = str(error)
    return reasons


def _usual(values: NDArray, phones: NDArray[np.int64]) -> NDArray:
    """For each phone, the mean value of the others like it, trusting rare contexts less."""
    count = len(PHONE_NUMBERS)
    before, after = phones * count + np.roll(phones, 1), phones * count + np.roll(phones, -1)
    usual = np.full(len(values), np.median(values))
    for context in (phones, before, after, before * count + np.roll(phones, -1)):
        rest = values - usual
        rest = np.clip(rest, -2 * rest.std(), 2 * rest.std())
        others = np.bincount(context)[context] - 1
        usual += (np.bincount(context, rest)[context] - rest) / (others + PRIOR_COUNT)
    return usual


def _worst_misfit(alignment: Alignment, allowance: float, most: float) -> tuple[float, int]:
    """The worst run of phones that fit less well than the rest. Each counts for `most` at most."""
    spoken, scores = np.array(alignment.phones) != SILENCE, alignment.scores
    shortfalls = (np.median(scores[spoken]) - allowance - scores) * np.diff(alignment.bounds)
    return _worst_run(np.minimum(shortfalls, most) * spoken)


def _worst_run(values: NDArray) -> tuple[float, int]:
    """The greatest sum of neighbouring values, and the place of the greatest among those."""
    totals = np.cumsum(np.append([0], values))
    gains = totals - np.minimum.accumulate(totals)
    stop = max(int(gains.argmax()), 1)
    first = int(totals[:stop].argmin())
    return float(gains[stop]), first + int(values[first:stop].argmax())


def _wrong_near(alignment: Alignment, place: int) -> WrongWords:
    """The error for when the phone at `place` fits worst."""
    return WrongWords(f'{WrongWords()} near "{_word_at(alignment, place)}"')


def _word_at(alignment: Alignment, place: int) -> str:
    words = [word for phrase in alignment.phrases for word in phrase.words]
    spoken = sum(phone != SILENCE for phone in alignment.phones[:place])
    ends = np.cumsum([len(word.phones) for word in words])
    return words[min(int(ends.searchsorted(spoken, "right")), len(words) - 1)].text
