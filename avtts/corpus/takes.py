"""Turn a recording, be it one sentence or one long take, into aligned utterances."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from avtts.corpus.align import align
from avtts.corpus.records import Recording, Stretch
from avtts.corpus.sphinx import RATE
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import read_sound
from avtts.store.records import Alignment, LeftOut
from avtts_frontend import Lexicon, TextError, read

MARGIN = 0.6
"""Seconds of silence that an utterance keeps on each side, at most."""


def align_recording(recording: Recording, lexicon: Lexicon | None) -> Iterator[Stretch | LeftOut]:
    """The usable utterances of a recording in order of time, and what had to be left out."""
    try:
        phrases = [p for sentence in read(recording.text, lexicon) for p in sentence.phrases]
        yield _trimmed(recording.text, align(read_sound(recording.sound, RATE), phrases), 0.0)
    except (UnusableRecording, TextError) as error:
        yield LeftOut(recording.name, str(error))


def _trimmed(text: str, alignment: Alignment, offset: float) -> Stretch:
    """The stretch of an alignment that starts at `offset`, without needless silence."""
    bounds = alignment.bounds
    start = max(0.0, round(float(bounds[1]) - MARGIN, 2))
    end = min(float(bounds[-1]), round(float(bounds[-2]) + MARGIN, 2))
    last = replace(alignment.phrases[-1], pause=end - float(bounds[-2]))
    bounds = np.concatenate([[start], bounds[1:-1], [end]]) - start
    alignment = Alignment((*alignment.phrases[:-1], last), bounds, alignment.scores)
    return Stretch(offset + start, offset + end, text, alignment)
