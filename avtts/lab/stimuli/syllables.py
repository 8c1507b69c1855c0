"""Syllables: how they are spelt, and when their consonant is first heard."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from avtts import aligner
from avtts.errors import AvttsError, UnusableRecording
from avtts.lab.stimuli.clips import RATE, Clip, Script, filmed, span, spoken
from avtts.media.decode_sound import resample
from avtts.media.formats import Samples
from avtts.phonetics import CLOSING
from avtts_frontend import read
from avtts_frontend.phones import ARTICULATION

FAMILIES = (("b", "d", "g"), ("p", "t", "k"), ("m", "n", "ng"))
"""Consonants that differ only in place, from the front of the mouth to the back."""
BURST_RISE = 12.0
"""Decibels by which the release of a stop stands above its closure."""
BURST_FLOOR = 1e-4
"""Power, as a share of the syllable's greatest, under which all is silence."""

_VOWELS = {"a": "AA", "e": "EY", "i": "IY", "o": "OW", "u": "UW"}
_CONSONANTS = {c: c.upper() for c in (*"bdfgklmnprstvwyz", "ch", "dh", "ng", "sh", "th", "zh")}
_CONSONANTS["j"] = "JH"
_SPELLING = re.compile(f"([aeiou]?)({'|'.join(_CONSONANTS)})([aeiou])")
_STEP = RATE // 1000
_BEFORE, _AFTER = 20, 8  # milliseconds that are compared
_SLACK = 0.02  # seconds by which a phone's bounds may be wrong
_MARGIN = 0.3  # seconds around the voice that the aligner hears


def parts(syllable: str) -> tuple[str, str, str]:
    """The letters of its first vowel, if it has one, its consonant and its last vowel."""
    if not (found := _SPELLING.fullmatch(syllable)):
        raise AvttsError(
            f"{syllable[:40]!r} is not a syllable such as ba, gi or aba. Write a consonant "
            f"({', '.join(sorted(_CONSONANTS))}), then a, e, i, o or u. A vowel may come first."
        )
    return found[1], found[2], found[3]


def usual_choices(syllables: Sequence[str]) -> tuple[str, ...]:
    """The responses that go with these syllables: ba, da and ga for ba and ga."""
    before, _, after = parts(syllables[0])
    for family in FAMILIES:
        choices = tuple(before + consonant + after for consonant in family)
        if set(syllables) <= set(choices):
            return choices
    raise AvttsError(
        f"There is no usual set of responses to {' and '.join(syllables)}. "
        "List them with --choices, from the front of the mouth to the back."
    )


def spoken_syllable(syllable: str, voice: Path | None) -> Clip:
    clip, phones = spoken(syllable, Script(voice, _ssml(syllable)))
    return _with_onset(clip, phones[-2].start, phones[-2].end)


def filmed_syllable(syllable: str, path: Path, onset: float | None) -> Clip:
    """The user's clip, whose consonant starts at `onset` seconds, or else where it is found."""
    clip = filmed(syllable, path)
    if clip.end - clip.start > 1.5:
        raise AvttsError(
            f"There is sound in {path} from {clip.start:.1f} to {clip.end:.1f} s, which is too "
            f"long for one syllable. Cut it down to one {syllable}."
        )
    if onset is not None:
        if not max(clip.start - _MARGIN, 0) <= onset < clip.end - 0.05:
            raise AvttsError(
                f"The voice in {path} lasts from {clip.start:.2f} to {clip.end:.2f} s, so its "
                f"consonant cannot start at {onset:g}. Give --onset in seconds."
            )
        return replace(clip, start=min(clip.start, onset), onset=onset)
    first = max(clip.start - _MARGIN, 0)
    heard = resample(clip.sound[span(first, clip.end + _MARGIN)], RATE, aligner.SAMPLE_RATE)
    try:
        bounds = (
            first
            + aligner.align(heard, next(read(f"<speak>{_ssml(syllable)}</speak>")).phrases).bounds
        )
    except UnusableRecording:
        raise AvttsError(
            f"Cannot find {syllable} in {path}. Check the file, or say when its consonant starts "
            f"with --onset {syllable}=SECONDS."
        ) from None
    return _with_onset(clip, float(bounds[-4]), float(bounds[-3]))


def _ssml(syllable: str) -> str:
    before, consonant, after = parts(syllable)
    phones = [f"{_VOWELS[before]}2"] if before else []
    phones += [_CONSONANTS[consonant], f"{_VOWELS[after]}1"]
    return f'<phoneme alphabet="x-arpabet" ph="{" ".join(phones)}">{syllable}</phoneme>'


def _with_onset(clip: Clip, start: float, end: float) -> Clip:
    """The clip with its onset, given its consonant's bounds. Those of a stop hold its closure."""
    before, consonant, _ = parts(clip.name)
    if not before:  # An aligner may put a faint consonant late, but the voice starts with it.
        start = min(start, clip.start)
    if ARTICULATION[_CONSONANTS[consonant]].manner in CLOSING:
        start = release(clip.sound, start - _SLACK, end + _SLACK)
    return replace(clip, start=min(clip.start, start), onset=start)


def release(sound: Samples, start: float, end: float) -> float:
    """When a stop bursts, to a millisecond: the first sharp rise of the high frequencies."""
    steps = np.diff(sound, prepend=sound[0])[: len(sound) // _STEP * _STEP].reshape(-1, _STEP)
    power = np.square(steps, dtype=float).mean(axis=1)
    power = np.pad(power + BURST_FLOOR * power.max(), (_BEFORE, _AFTER), "edge")
    total = np.cumsum(np.append([0], power))
    times = np.arange(max(round(start * 1000), 0), min(round(end * 1000), len(steps)))
    earlier, now, later = total[times], total[times + _BEFORE], total[times + _BEFORE + _AFTER]
    closure = (now - earlier) / _BEFORE
    rise = 10 * np.log10((later - now) / _AFTER / closure)
    # After a burst the sound goes on to the vowel. After a click of the lips it does not.
    onward = [np.percentile(power[_BEFORE:][time : times[-1] + _AFTER], 25) for time in times]
    lasting = np.minimum(rise, 10 * np.log10(onward / closure) + BURST_RISE / 2)
    first = int(np.argmax(lasting >= min(BURST_RISE, lasting.max())))
    return float(times[first + rise[first : first + _AFTER + 2].argmax()] / 1000)
