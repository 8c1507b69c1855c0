"""Taking sentences out of a voice, so that it must make them from the others."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.indexing.index import make_index
from avtts.indexing.measurements import Measurements, measure_voice
from avtts.lab.evaluation.takes import Take, read_take
from avtts.selection.context import COLUMN
from avtts.speak.options import Options
from avtts.speak.settings import make_settings
from avtts.speak.speech import Speech
from avtts.speak.voice import Voice
from avtts.store.media import Media
from avtts.store.voice import StoredVoice
from avtts_frontend import TextError
from avtts_frontend.phones import PHONES

USUAL_COUNT = 50
USUAL_SHARE = 0.1
"""Of a small voice, no more than this is held out unless more is asked for."""


@dataclass(frozen=True)
class HeldOut:
    """Any number of weights can be tried on one of these."""

    voice: Voice
    """It has no unit from `utterances`, and has learned nothing from them."""
    takes: list[Take]
    """The natural recording of each sentence to be spoken."""
    utterances: frozenset[int]
    """Those takes, and every other that shares a sentence with one."""
    skipped: int
    """Sentences passed over because they need a phone that the rest lacks."""

    def speak(self, **options: Unpack[Options]) -> list[Speech]:
        """The synthetic counterpart of each take."""
        return [self.voice.say(take.text, **options) for take in self.takes]


def hold_out(
    stored: StoredVoice,
    count: int | None = None,
    seed: int = 0,
    measured: Measurements | None = None,
) -> HeldOut:
    """Hold out up to `count` random sentences. Pass `measured` to share it between draws."""
    media = stored.media
    if count is None:
        count = min(USUAL_COUNT, max(round(USUAL_SHARE * len(media)), 1))
    if len(media) < 2:
        raise AvttsError("The voice has one sentence, so none can be held out. Record more.")
    if not 1 <= count < len(media):
        raise AvttsError(
            f"Cannot hold out {count} of the voice's {len(media)} sentences. "
            f"Give --hold-out a number from 1 to {len(media) - 1}."
        )
    measured = measured or measure_voice(media)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(_fit_to_compare(stored)))
    chosen, held, skipped = _choose(order.tolist(), count, media, measured)
    voice = Voice(stored, make_index(media, measured, held))
    takes = [take for n in sorted(chosen) if _can_say(voice, (take := read_take(media, n)).text)]
    if not takes:
        raise AvttsError(
            "No sentence can be held out: each is blocked, has lost the face, or needs a phone "
            f"that the rest of the voice lacks. Record more: avtts prompts --for {stored.path}"
        )
    return HeldOut(voice, takes, frozenset(held), skipped + len(chosen) - len(takes))


def _fit_to_compare(stored: StoredVoice) -> NDArray[np.bool_]:
    """(utterances,) whether each is free of blocks and shows its face throughout."""
    media = stored.media
    fit = np.ones(len(media), bool)
    names, ends = (
        np.array(media.recordings),
        media.offsets + np.diff(media.starts) / media.sample_rate,
    )
    for block in stored.blocked:
        fit &= (names != block.recording) | (ends <= block.start) | (media.offsets >= block.end)
    if pictures := media.pictures:
        lost = np.append([0], np.cumsum(~pictures.tracked))[pictures.first_frames]
        fit &= (np.diff(lost) == 0) & (np.diff(pictures.first_frames) > 0)
    return fit


def _choose(
    order: list[int], count: int, media: Media, measured: Measurements
) -> tuple[list[int], set[int], int]:
    """The utterances to speak, all that go with them, and how many were passed over."""
    utterances = np.arange(len(media)).repeat(np.diff(measured.first_phones))
    has = np.zeros((len(media), len(PHONES)), bool)
    has[utterances, measured.demiphones.features[:, COLUMN["phone"]]] = True
    twins = _twins(media, measured)
    chosen: list[int] = []
    held: set[int] = set()
    seen: set[int] = set()
    skipped = 0
    for number in order:
        if len(chosen) < count and number not in seen:
            seen |= twins[number]
            rest = np.delete(has, list(held | twins[number]), axis=0).any(axis=0)
            if np.all(has[[*chosen, number]] <= rest):
                chosen.append(number)
                held |= twins[number]
            else:
                skipped += 1
    return chosen, held, skipped


def _twins(media: Media, measured: Measurements) -> dict[int, set[int]]:
    """For each utterance, all that have the words of one of its sentences, itself included."""
    by_words: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for number, first, stop in measured.sentence_places.tolist():
        phrases = media.utterance(number)[1].phrases
        for part in (phrases, phrases[first:stop]):
            by_words[tuple(w.text.casefold() for p in part for w in p.words)].add(number)
    twins: dict[int, set[int]] = defaultdict(set)
    for numbers in by_words.values():
        for number in numbers:
            twins[number] |= numbers
    return twins


def _can_say(voice: Voice, text: str) -> bool:
    try:
        voice.check(text, make_settings())
    except TextError:
        return False
    return True
