"""The speech recogniser behind the aligner: pocketsphinx, with our words and our time."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pocketsphinx

from avtts.media.decode_sound import Samples
from avtts_frontend.phones import bare
from avtts_frontend.records import Pronunciation, Word

RATE = 16000
HOP = 160
"""Samples from one of the recogniser's frames to the next."""
PAD_FRAMES = 12
"""Quiet frames that are added at each end, so that speech may touch the ends of the sound."""
FRAME_LAG = 0.0078
"""Frames are stamped at the start of their 25.6 ms window: two meet this long after the stamp."""
LOUD_LEVEL = 3000.0
FLOOR_LEVEL = 3.0
"""The level of speech, and of the noise that hides digital silence, in 16-bit steps."""
NATS_PER_POINT = 1024 * np.log(1.0001)


class Heard(NamedTuple):
    """One phone as the recogniser placed it."""

    word: int | None
    """Its word's place in the text, or None for a pause."""
    phone: str
    start: float
    end: float
    score: float
    """Log likelihood per frame, less that of the best of all the model's states."""


@cache
def _decoder() -> pocketsphinx.Decoder:
    return pocketsphinx.Decoder(
        lm=None, dict=None, bestpath=False, loglevel="FATAL", beam=1e-80, pbeam=1e-80, wbeam=1e-60
    )


def pronunciations(word: Word) -> list[Pronunciation]:
    """The ways to say a word that the recogniser can tell apart: it is deaf to stress."""
    distinct: dict[Pronunciation, Pronunciation] = {}
    for phones in (word.phones, *word.variants):
        distinct.setdefault(tuple(map(bare, phones)), phones)
    return list(distinct.values())


def _entry(word: Word) -> str:
    """A word's name in the recogniser's dictionary. It spells out the pronunciations."""
    ways = [" ".join(map(bare, phones)) for phones in pronunciations(word)]
    name = "|".join(ways).replace(" ", "_")
    if _decoder().lookup_word(name) is None:
        for number, phones in enumerate(ways, 1):
            _decoder().add_word(name if number == 1 else f"{name}({number})", phones, update=False)
    return name


def _prepared(samples: Samples) -> bytes:
    """16-bit sound at one level, padded with its own quietest moment."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    power = frames.var(axis=1)
    quietest = np.convolve(power, np.ones(4), "valid").argmin()
    pad = np.resize(frames[quietest : quietest + 4], PAD_FRAMES * HOP)
    sound = np.concatenate([pad, samples, pad]) - samples.mean()
    sound *= LOUD_LEVEL / max(np.sqrt(np.percentile(power, 95)), 1e-6)
    sound += FLOOR_LEVEL * np.random.default_rng(0).standard_normal(len(sound), np.float32)
    return np.clip(sound, -32768, 32767).astype("<i2").tobytes()


def _decode(sound: bytes) -> None:
    decoder = _decoder()
    decoder.start_stream()  # Forget the noise of the sound before.
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()


def _seconds(frame: int) -> float:
    return (frame - PAD_FRAMES) * HOP / RATE + FRAME_LAG


def place_phones(samples: Samples, words: Sequence[Word]) -> list[Heard] | None:
    """Place every phone of `words` in 16 kHz sound, or return None if they do not fit it."""
    decoder, sound = _decoder(), _prepared(samples)
    names = [_entry(word) for word in words]
    decoder.set_align_text(" ".join(["<sil>", *names, "<sil>"]))
    _decode(sound)
    hypothesis = decoder.hyp()
    if hypothesis is None or hypothesis.hypstr.split() != names:
        return None
    try:
        decoder.set_alignment()
        _decode(sound)  # After this pass, `hyp` would crash the process.
    except RuntimeError:
        return None
    heard, count = [], 0
    for entry in decoder.get_alignment():
        is_word = not entry.name.startswith(("<", "["))
        for phone in entry:
            start, end = _seconds(phone.start), _seconds(phone.start + phone.duration)
            score = phone.score * NATS_PER_POINT / max(phone.duration, 1)
            heard.append(Heard(count if is_word else None, phone.name, start, end, score))
        count += is_word
    return heard if count == len(words) else None
