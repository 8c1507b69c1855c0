"""When each phone of a text is said, in a sound of any length."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from avtts import aligner
from avtts.aligner import LONGEST_PASS, SAMPLE_RATE, Portion
from avtts.analysis.levels import SILENT, is_silent
from avtts.errors import AvttsError, UnusableRecording
from avtts.media.decode_sound import Samples, read_segments, read_sound
from avtts.store.records import Alignment
from avtts_frontend import Phrase, place

LONGEST_PART = 120.0
"""Seconds of speech. So much without two words of the text in a row is some other text."""
_QUOTED = 60


class Mismatch(AvttsError):
    """The text is not what the sound says."""


class Part(NamedTuple):
    """Some of the words, as they were heard."""

    start: float
    """The second of the sound from which the alignment's times count."""
    alignment: Alignment


def hear(
    path: Path,
    text: str,
    phrases: Sequence[Phrase],
    force: bool = False,
    left_out: list[Portion] | None = None,
) -> tuple[Iterator[Part], float]:
    """The parts of the speech in order, aligned as they are asked for, and its length in seconds.

    `Mismatch` is raised on reaching a part that does not say its share of `text` or, with
    `force`, only one that the words cannot be fitted to at all. Given a list `left_out`, such
    parts are put there instead, unless all are such.
    """
    samples = read_sound(path, SAMPLE_RATE, end=LONGEST_PASS + 1)
    if (duration := len(samples) / SAMPLE_RATE) <= LONGEST_PASS:
        portions = [] if is_silent(samples) else [Portion(0.0, duration, text, phrases)]
        sounds = iter([samples])
    else:
        portions, duration = aligner.divide_text(path, text, phrases)
        sounds = read_segments(path, SAMPLE_RATE, [(p.start, p.end) for p in portions])
    if not portions:
        raise UnusableRecording(SILENT)
    for portion in portions:
        if portion.end - portion.start > LONGEST_PART:
            raise _mismatch(portion, aligner.WrongWords())

    def parts() -> Iterator[Part]:
        for portion, sound in zip(portions, sounds, strict=True):
            try:
                yield Part(portion.start, _aligned(sound, portion, duration, force))
            except Mismatch:
                if left_out is None or len(left_out) == len(portions) - 1:
                    raise
                left_out.append(portion)

    return parts(), duration


def _aligned(samples: Samples, portion: Portion, duration: float, force: bool) -> Alignment:
    remedy = ""
    try:
        alignment = aligner.align(samples, portion.phrases)
        if not force:
            remedy = " If the text is right, use --force."
            aligner.check_fit(alignment)
            aligner.check_each_word(alignment, duration)
    except UnusableRecording as error:
        raise _mismatch(portion, error, remedy) from None
    return alignment


def _mismatch(portion: Portion, reason: UnusableRecording, remedy: str = "") -> Mismatch:
    start, end, text, phrases = portion
    first, last = phrases[0].words[0].span[0], phrases[-1].words[-1].span[1]
    words = " ".join(text[first:last][: 4 * _QUOTED].split())
    quote = words if len(words) <= _QUOTED else words[:_QUOTED] + "..."
    return Mismatch(
        f"The text does not match the sound. From {start:.1f} s to {end:.1f} s it should say "
        f'"{quote}" ({place(text, first)}), but {reason}. Give every word that is spoken and no '
        f"others, and any unusual pronunciation with --lexicon.{remedy}"
    )
