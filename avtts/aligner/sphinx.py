"""The speech recogniser behind the aligner: pocketsphinx, with our words and our time."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from avtts.aligner.library import ascii_folder, new_decoder
from avtts.analysis.levels import HOP, SAMPLE_RATE
from avtts.media.formats import Samples
from avtts.pool import Pool
from avtts_frontend.phones import bare
from avtts_frontend.records import Pronunciation, Word

if TYPE_CHECKING:
    from pocketsphinx import Decoder

PAD_FRAMES = 12
"""Quiet frames that are added at each end, so that speech may touch the ends of the sound."""
FRAME_LAG = 0.0078
"""Frames are stamped at the start of their 25.6 ms window: two meet this long after the stamp."""
LOUD_LEVEL = 3000.0
FLOOR_LEVEL = 3.0
"""The level of speech, and of the noise that hides digital silence, in 16-bit steps."""
NARROW_BAND = 0.001
"""The power above 4.6 kHz over that from 2 to 3.5 kHz, below which sound is a telephone's."""
NATS_PER_POINT = 1024 * math.log(1.0001)
STRAY = "?"
STRAY_PHONES = "AA AE AH AY EH ER EY IH IY OW UW D F K L M N R S SH T"
"""Each is a word of its own to a `Listener`, which spells speech outside its script with them."""
WORDS_PER_STRAY = 300

_aligners = Pool(partial(new_decoder, beam=1e-80, pbeam=1e-80, wbeam=1e-60))


class Heard(NamedTuple):
    """One phone as the recogniser placed it."""

    word: int | None
    """Its word's place in the text, or None for a pause."""
    phone: str
    start: float
    end: float
    score: float
    """Log likelihood per frame, less that of the best state in the search."""


class Token(NamedTuple):
    """One word as the recogniser placed it. Its name is empty if it is no word of the script."""

    name: str
    start: float
    end: float
    faint: bool = False
    """Whether it is so quiet that it may as well be a breath or a click."""


def pronunciations(word: Word) -> list[Pronunciation]:
    """The ways to say a word that the recogniser can tell apart: it is deaf to stress."""
    distinct: dict[Pronunciation, Pronunciation] = {}
    for phones in (word.phones, *word.variants):
        distinct.setdefault(tuple(map(bare, phones)), phones)
    return list(distinct.values())


def name_of(word: Word) -> str:
    """A word's name in the recogniser's dictionary. It spells out the pronunciations."""
    return "|".join(sorted("_".join(map(bare, phones)) for phones in pronunciations(word)))


def place_words(samples: Samples, words: Sequence[Word]) -> list[Token] | None:
    """Place each of `words` in 16 kHz sound, or return None if they do not fit it."""
    with _aligners.lent() as decoder:
        return _place_words(decoder, _prepared(samples), words)


def place_phones(
    samples: Samples, words: Sequence[Word], opening: bool = False
) -> list[Heard] | None:
    """Place every phone of `words` in 16 kHz sound, or return None if they do not fit it.

    An `opening` may say only the first few.
    """
    with _aligners.lent() as decoder:
        return _place_phones(decoder, _prepared(samples), words, opening)


class Listener:
    """A recogniser that expects the words of one script, mostly in their order."""

    def __init__(self, names: Sequence[str], hasty: bool = False) -> None:
        """A `hasty` one searches its model in every second frame only, and takes 40% less time."""
        self._decoder = new_decoder(fwdflat=False, maxhmmpf=3000, pl_window=0, ds=1 + hasty)
        strays = [f"{STRAY}{phone}" for phone in STRAY_PHONES.split()]
        for name in dict.fromkeys([*names, *strays]):
            _teach(self._decoder, name)
        lines = [" ".join(names[first : first + 52]) for first in range(0, len(names), 50)]
        lines += [" ".join(strays)] * (1 + len(names) // WORDS_PER_STRAY)
        from pocketsphinx.lm import ArpaBoLM

        model = ArpaBoLM(text="\n".join(lines), add_start=True)
        model.compute()
        with ascii_folder() as folder:
            with (path := Path(folder, "script.arpa")).open("w") as file:
                model.write(file)
            self._decoder.add_lm_file("script", str(path))
        self._decoder.activate_search("script")

    def hear(self, samples: Samples) -> list[Token]:
        """The words of up to about a minute of 16 kHz sound."""
        _decode(self._decoder, _prepared(samples))
        return [
            t._replace(name="") if t.name.startswith(STRAY) else t for t in _tokens(self._decoder)
        ]


def _place_phones(
    decoder: "Decoder", sound: bytes, words: Sequence[Word], opening: bool
) -> list[Heard] | None:
    if (tokens := _place_words(decoder, sound, words, opening)) is None:
        return None
    try:
        decoder.set_alignment()
        _decode(decoder, sound)  # After this pass, `hyp` would crash the process.
    except RuntimeError:
        return None
    heard, count = [], 0
    for entry in decoder.get_alignment():
        is_word = _is_word(entry.name)
        for phone in entry:
            start, end = _seconds(phone.start), _seconds(phone.start + phone.duration)
            score = phone.score * NATS_PER_POINT / max(phone.duration, 1)
            heard.append(Heard(count if is_word else None, phone.name, start, end, score))
        count += is_word
    return heard if count == len(tokens) else None


def _teach(decoder: "Decoder", name: str) -> None:
    if decoder.lookup_word(name) is None:
        for number, phones in enumerate(name.removeprefix(STRAY).replace("_", " ").split("|"), 1):
            decoder.add_word(name if number == 1 else f"{name}({number})", phones, update=False)


def _place_words(
    decoder: "Decoder", sound: bytes, words: Sequence[Word], opening: bool = False
) -> list[Token] | None:
    names = [name_of(word) for word in words]
    for name in names:
        _teach(decoder, name)
    if opening:
        _expect_opening(decoder, names)
    else:
        decoder.set_align_text(" ".join(["<sil>", *names, "<sil>"]))
    _decode(decoder, sound)
    tokens = _tokens(decoder)
    expected = names[: max(len(tokens), 1)] if opening else names
    return tokens if [token.name for token in tokens] == expected else None


def _expect_opening(decoder: "Decoder", names: Sequence[str]) -> None:
    """A grammar of a silence, the first few words, and a silence."""
    final = len(names) + 2
    arcs = [(state, state + 1, 1.0, name) for state, name in enumerate(["<sil>", *names])]
    arcs += [(state, final, 1.0, "<sil>") for state in range(2, final)]
    decoder.add_fsg("opening", decoder.create_fsg("opening", 0, final, arcs))
    decoder.activate_search("opening")


def _prepared(samples: Samples) -> bytes:
    """16-bit sound at one level, padded with its own quietest moment."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    power = frames.var(axis=1)
    quietest = np.convolve(power, np.ones(4), "valid").argmin()
    pad = np.resize(frames[quietest : quietest + 4], PAD_FRAMES * HOP)
    sound = np.concatenate([pad, samples, pad]) - samples.mean()
    spectrum = (np.abs(np.fft.rfft(frames * np.hanning(HOP))) ** 2).sum(axis=0)
    if spectrum[46:].sum() < NARROW_BAND * spectrum[20:35].sum():
        # The model expects sound up to 6.8 kHz. Give it a mirror image of what there is below 4.
        sound[1:-1] += 0.4 * np.diff(sound, 2) * np.resize([1, -1], len(sound) - 2)
    sound *= LOUD_LEVEL / max(np.sqrt(np.percentile(power, 95)), np.sqrt(power.max()) / 10, 1e-6)
    sound += FLOOR_LEVEL * np.random.default_rng(0).standard_normal(len(sound), np.float32)
    return np.clip(sound, -32768, 32767).astype("<i2").tobytes()


def _decode(decoder: "Decoder", sound: bytes) -> None:
    decoder.reinit_feat()  # Forget the noise of the sound before.
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()


def _tokens(decoder: "Decoder") -> list[Token]:
    return [
        Token(part.word.partition("(")[0], _seconds(part.start_frame), _seconds(part.end_frame + 1))
        for part in decoder.seg() or ()
        if _is_word(part.word)
    ]


def _is_word(name: str) -> bool:
    return not name.startswith(("<", "[", "("))


def _seconds(frame: int) -> float:
    return (frame - PAD_FRAMES) * HOP / SAMPLE_RATE + FRAME_LAG
