"""Recognise the words of a long take, a little at a time."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from avtts.aligner.script import Script
from avtts.aligner.sphinx import Listener, Token
from avtts.analysis.levels import (
    FRAMES_PER_SECOND,
    SAMPLE_RATE,
    chunks,
    is_silent,
    levels,
    pause_depth,
)
from avtts.pool import Pool

BREATH_LEVEL = 18.0
"""Decibels below the speech around it, from where on a sound is faint."""


@lru_cache(maxsize=1)  # Many recordings may share one script.
def _listeners(names: tuple[str, ...], hasty: bool) -> Pool[Listener]:
    return Pool(partial(Listener, names, hasty))


def listen(
    path: Path, script: Script, since: float = 0.0, until: float | None = None, hasty: bool = False
) -> tuple[list[Token], float]:
    """The words that were heard, in the recording's time, and the time at which it ends."""
    listeners = _listeners(tuple(entry.name for entry in script.entries), hasty)
    tokens, end = [], since
    for start, chunk in chunks(path, since, until):
        end = start + len(chunk) / SAMPLE_RATE
        if is_silent(chunk):
            continue
        level = pause_depth(levels(chunk), 0.04)
        with listeners.lent() as listener:
            heard = listener.hear(chunk)
        for token in heard:
            first, last = (max(round(t * FRAMES_PER_SECOND), 0) for t in (token.start, token.end))
            around = level[max(first - FRAMES_PER_SECOND, 0) : last + FRAMES_PER_SECOND]
            faint = level[first:last].max(initial=-np.inf) < around.max() - BREATH_LEVEL
            times = np.clip([start + token.start, start + token.end], start, end).tolist()
            tokens.append(Token(token.name, times[0], times[1], bool(faint)))
    return tokens, end
