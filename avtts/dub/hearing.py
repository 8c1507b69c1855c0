"""When each phone of a text is said, in a sound of any length."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from avtts import aligner
from avtts.aligner import LONGEST_PASS, MOST_WORDS, SAMPLE_RATE, Division, Portion
from avtts.analysis.levels import SILENT, is_silent
from avtts.errors import AvttsError, UnusableRecording
from avtts.media.decode_sound import read_segments, read_sound, stream_channels
from avtts.media.formats import Samples
from avtts.store.records import Alignment
from avtts_frontend import Phrase, place

LONGEST_PART = 120.0
"""Seconds of speech. So much without two words of the text in a row is some other text."""
_QUOTED = 60


class Mismatch(AvttsError):
    """The text is not what the sound says."""


class AlignedPortion(NamedTuple):
    """Some of the words, as they were heard."""

    start: float
    """The second of the sound from which the alignment's times count."""
    alignment: Alignment


class _Misfit(NamedTuple):
    reason: str
    remedy: str = ""


_Fitted = tuple[Portion, Alignment | _Misfit]


def hearing(
    path: Path,
    text: str,
    phrases: Sequence[Phrase],
    force: bool = False,
    left_out: list[Portion] | None = None,
) -> tuple[Iterator[AlignedPortion], float]:
    """The parts of the speech in order, aligned shortly before their use, and its seconds.

    `Mismatch` is raised on reaching a part that does not say its share of `text` or, with
    `force`, only one that the words cannot be fitted to at all. Given a list `left_out`, such
    parts are put there instead, unless all are such.
    """
    duration = sum(piece.shape[1] / rate for rate, piece in stream_channels(path))
    if (duration := round(duration, 6)) <= LONGEST_PASS:
        samples = read_sound(path, SAMPLE_RATE)
        if is_silent(samples):
            raise UnusableRecording(SILENT)
        fit = _fit(samples, phrases, duration, force)
        return _parts([(Portion(0.0, duration, text, phrases), fit)], left_out), duration
    return _parts(_LongSound(path, duration, text).fits(phrases, force), left_out), duration


class _LongSound(NamedTuple):
    path: Path
    duration: float
    text: str

    def fits(self, phrases: Sequence[Phrase], force: bool) -> Iterator[_Fitted]:
        since, rest = yield from self._followed(phrases)
        if rest:
            yield from self._divided(since, rest, force)

    def _followed(
        self, phrases: Sequence[Phrase]
    ) -> Generator[_Fitted, None, tuple[float, Sequence[Phrase]]]:
        """Give each stretch between pauses the words that come next, for as long as they fit.

        Returns the second at which that ends, and the words that are then left.
        """
        entries, done, since = aligner.entries_of(phrases), 0, 0.0
        for begin, samples, ahead, more_to_come in aligner.sounding_stretches(self.path):
            most = math.ceil(MOST_WORDS * (len(samples) + len(ahead)) / SAMPLE_RATE)
            words = aligner.phrases_of(entries[done : done + most])
            try:
                if (fit := aligner.align_opening(samples, ahead, words)) is None:
                    continue
                _check(fit, self.duration)
            except UnusableRecording:
                break
            said = done + sum(len(phrase.words) for phrase in fit.phrases)
            words_to_come = said < len(entries)
            if words_to_come != more_to_come:
                break
            done, since = said, begin + len(samples) / SAMPLE_RATE
            yield Portion(begin, since, self.text, fit.phrases), fit
            if not words_to_come:
                break
        return since, aligner.phrases_of(entries[done:])

    def _divided(self, since: float, phrases: Sequence[Phrase], force: bool) -> Iterator[_Fitted]:
        """Listen first for where the words are, so that one wrong portion spoils no other."""
        divisions = aligner.divide_text(self.path, self.text, phrases, since)
        if not (divisions or since):
            raise UnusableRecording(SILENT)
        divisions = divisions or [Division(Portion(since, self.duration, self.text, phrases), ())]
        for whole, _ in divisions:
            if whole.end - whole.start > LONGEST_PART:
                raise _mismatch(whole, _Misfit(str(aligner.WrongWords())))
        sounds = read_segments(self.path, SAMPLE_RATE, [whole[:2] for whole, _ in divisions])
        for (whole, parts), samples in zip(divisions, sounds, strict=True):
            fit = _fit(samples, whole.phrases, self.duration, force)
            if isinstance(fit, _Misfit) and len(parts) > 1:
                for part in parts:
                    first, last = (round((time - whole.start) * SAMPLE_RATE) for time in part[:2])
                    yield part, _fit(samples[first:last], part.phrases, self.duration, force)
            else:
                yield whole, fit


def _fit(
    samples: Samples, phrases: Sequence[Phrase], duration: float, force: bool
) -> Alignment | _Misfit:
    """Align and check one portion of a sound that lasts `duration` seconds."""
    remedy = ""
    try:
        alignment = aligner.align(samples, phrases)
        if not force:
            remedy = " If the text is right, use --force."
            _check(alignment, duration)
    except UnusableRecording as error:
        return _Misfit(str(error), remedy)
    return alignment


def _check(alignment: Alignment, duration: float) -> None:
    aligner.check_fit(alignment)
    aligner.check_each_word(alignment, duration)


def _parts(fits: Iterable[_Fitted], left_out: list[Portion] | None) -> Iterator[AlignedPortion]:
    any_heard, error = False, None
    for portion, fit in fits:
        if not isinstance(fit, _Misfit):
            any_heard = True
            yield AlignedPortion(portion.start, fit)
        elif left_out is None:
            raise _mismatch(portion, fit)
        else:
            left_out.append(portion)
            error = _mismatch(portion, fit)
    if error and not any_heard:
        raise error


def _mismatch(portion: Portion, misfit: _Misfit) -> Mismatch:
    (start, end, text, phrases), (reason, remedy) = portion, misfit
    first, last = phrases[0].words[0].span[0], phrases[-1].words[-1].span[1]
    words = " ".join(text[first:last][: 4 * _QUOTED].split())
    quote = words if len(words) <= _QUOTED else words[:_QUOTED] + "..."
    return Mismatch(
        f"The text does not match the sound. From {start:.1f} s to {end:.1f} s it should say "
        f'"{quote}" ({place(text, first)}), but {reason}. Give every word that is spoken and no '
        f"others, and any unusual pronunciation with --lexicon.{remedy}"
    )
