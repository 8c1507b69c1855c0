"""How closely a mouth follows the real take of the same words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from avtts.lab.evaluation.holdout import HeldOut
from avtts.lab.evaluation.summaries import correlation, mean
from avtts.lab.evaluation.takes import Take, read_take
from avtts.lab.evaluation.tracks import LipTrack, planned_lips
from avtts.timing import TimedPhone, TimedWord
from avtts_frontend.phones import SILENCE, bare

_RETAKES = 5
"""How many other takes of its words each sentence is compared with."""


def measure_agreement(synthetic: Sequence[LipTrack], real: Sequence[LipTrack]) -> float:
    """The mean over sentences of the correlation of opening, in the real take's speech."""
    pairs = zip(synthetic, real, strict=True)
    return mean(
        [correlation(aligned_opening(ours, theirs), theirs.opening) for ours, theirs in pairs]
    )


def aligned_opening(track: LipTrack, real: LipTrack) -> NDArray[np.float64]:
    """The opening of `track` at each frame of `real`, phone for phone; NaN outside its speech."""
    opening = np.interp(_warp(real.times, real.phones, track.phones), track.times, track.opening)
    return np.where(real.from_speech() == 0, opening, np.nan)


def natural_agreement(held: HeldOut) -> float:
    """The same for the speaker: each word is taken from some other recording of that word.

    It is NaN if no sentence has other takes of at least half of its speech.
    """
    media = held.voice.media
    assert media.pictures
    others: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for number in sorted(set(range(len(media))) - held.utterances):
        words = (word for phrase in media.utterance(number)[1].phrases for word in phrase.words)
        for place, said in enumerate(words):
            others[said.text.casefold()].append((number, place))
    random, scores = np.random.default_rng(0), []
    stored = np.where(media.pictures.tracked, media.pictures.opening, np.nan)
    stored_times = media.pictures.times / media.sample_rate
    for take in held.takes:
        real = planned_lips(take)
        for _ in range(_RETAKES):
            opening = np.full(len(real.times), np.nan)
            for word in take.words:
                if choices := others[word.word.casefold()]:
                    number, place = choices[random.integers(len(choices))]
                    other = read_take(media, number)
                    within = (real.times >= word.start) & (real.times < word.end)
                    ours, theirs = _phones_of(take, word), _phones_of(other, other.words[place])
                    times = other.start / media.sample_rate + _warp(
                        real.times[within], ours, theirs
                    )
                    opening[within] = np.interp(times, stored_times, stored)
            enough = 2 * np.isfinite(opening).sum() >= (real.from_speech() == 0).sum()
            scores.append(correlation(opening, real.opening) if enough else math.nan)
    return mean(scores)


def _phones_of(take: Take, word: TimedWord) -> list[TimedPhone]:
    return [phone for phone in take.phones if word.start <= phone.start < word.end]


def _warp(times: NDArray, ours: Sequence[TimedPhone], theirs: Sequence[TimedPhone]) -> NDArray:
    """Their times for ours: linear within each phone, and across any that do not pair off."""
    ours, theirs = ([p for p in phones if p.phone != SILENCE] for phones in (ours, theirs))
    our_names, their_names = ([bare(phone.phone) for phone in phones] for phones in (ours, theirs))
    matcher = SequenceMatcher(a=our_names, b=their_names, autojunk=False)
    knots = [(ours[0].start, theirs[0].start)]
    for _, first, stop, other, other_stop in matcher.get_opcodes():
        if stop - first == other_stop - other:
            for one, two in zip(ours[first:stop], theirs[other:other_stop], strict=True):
                knots += [(one.start, two.start), (one.end, two.end)]
    return np.interp(times, *np.array([*knots, (ours[-1].end, theirs[-1].end)]).T)
