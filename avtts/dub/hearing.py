"""When each phone of a text is said, in a sound of any length."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from avtts import aligner
from avtts.aligner import LONGEST_PASS, SAMPLE_RATE, Portion
from avtts.analysis.levels import SILENT, is_silent
from avtts.errors import AvttsError, UnusableRecording
from avtts.jobs import second_process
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


class _Misfit(NamedTuple):
    reason: str
    remedy: str = ""


@contextmanager
def hearing(
    path: Path,
    text: str,
    phrases: Sequence[Phrase],
    force: bool = False,
    left_out: list[Portion] | None = None,
) -> Iterator[tuple[Iterator[Part], float]]:
    """The parts of the speech in order, aligned shortly before their use, and its seconds.

    `Mismatch` is raised on reaching a part that does not say its share of `text` or, with
    `force`, only one that the words cannot be fitted to at all. Given a list `left_out`, such
    parts are put there instead, unless all are such.
    """
    samples = read_sound(path, SAMPLE_RATE, end=LONGEST_PASS + 1)
    if (duration := len(samples) / SAMPLE_RATE) <= LONGEST_PASS:
        portions = _checked([] if is_silent(samples) else [Portion(0.0, duration, text, phrases)])
        fits = [_fit(duration, force, (samples, phrases))]
        yield _parts(portions, fits, left_out), duration
        return
    # The recogniser holds Python's lock, and so would stop the frames from being drawn.
    with second_process(preload=__name__) as run:
        portions, duration = aligner.divide_text(path, text, phrases)
        sounds = read_segments(path, SAMPLE_RATE, [(p.start, p.end) for p in _checked(portions)])
        jobs = zip(sounds, (portion.phrases for portion in portions), strict=True)
        yield _parts(portions, run(partial(_fit, duration, force), jobs), left_out), duration


def _checked(portions: list[Portion]) -> list[Portion]:
    if not portions:
        raise UnusableRecording(SILENT)
    for portion in portions:
        if portion.end - portion.start > LONGEST_PART:
            raise _mismatch(portion, _Misfit(str(aligner.WrongWords())))
    return portions


def _fit(
    duration: float, force: bool, job: tuple[Samples, Sequence[Phrase]]
) -> Alignment | _Misfit:
    """Align one portion of a sound that lasts `duration` seconds."""
    remedy = ""
    try:
        alignment = aligner.align(*job)
        if not force:
            remedy = " If the text is right, use --force."
            aligner.check_fit(alignment)
            aligner.check_each_word(alignment, duration)
    except UnusableRecording as error:
        return _Misfit(str(error), remedy)
    return alignment


def _parts(
    portions: list[Portion], fits: Iterable[Alignment | _Misfit], left_out: list[Portion] | None
) -> Iterator[Part]:
    for portion, fit in zip(portions, fits, strict=True):
        if not isinstance(fit, _Misfit):
            yield Part(portion.start, fit)
        elif left_out is None or len(left_out) == len(portions) - 1:
            raise _mismatch(portion, fit)
        else:
            left_out.append(portion)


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
