"""Recognise the words of a long take, a little at a time."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from avtts.aligner.levels import FRAMES_PER_SECOND, is_silent, levels, pause_depth
from avtts.aligner.script import Script
from avtts.aligner.sphinx import HOP, RATE, Listener, Token
from avtts.corpus.records import Recording
from avtts.media.decode_sound import Samples, stream_sound

SHORTEST_CHUNK, LONGEST_CHUNK = 10 * RATE, 25 * RATE
BREATH_LEVEL = 18.0
"""Decibels below the speech around it, from where on a sound is faint."""

_listener = lru_cache(maxsize=1)(Listener)  # Many recordings may share one script.


def listen(recording: Recording, script: Script) -> tuple[list[Token], float]:
    """The words that were heard, in the recording's time, and the time at which it ends."""
    listener = _listener(tuple(entry.name for entry in script.entries))
    tokens, end = [], recording.start
    for start, chunk in chunks(recording):
        end = start + len(chunk) / RATE
        if is_silent(chunk):
            continue
        level = pause_depth(levels(chunk), 0.04)
        for token in listener.hear(chunk):
            first, last = (max(round(t * FRAMES_PER_SECOND), 0) for t in (token.start, token.end))
            around = level[max(first - FRAMES_PER_SECOND, 0) : last + FRAMES_PER_SECOND]
            faint = level[first:last].max(initial=-np.inf) < around.max() - BREATH_LEVEL
            times = np.clip([start + token.start, start + token.end], start, end).tolist()
            tokens.append(Token(token.name, times[0], times[1], bool(faint)))
    return tokens, end


def chunks(recording: Recording) -> Iterator[tuple[float, Samples]]:
    """The sound in parts that end in pauses, each with its start in seconds."""
    held, position = np.zeros(0, np.float32), 0
    for block in stream_sound(recording.sound, RATE, recording.start, recording.end):
        held = np.concatenate([held, block])
        while len(held) >= LONGEST_CHUNK:
            depth = pause_depth(levels(held[SHORTEST_CHUNK:LONGEST_CHUNK]), 0.5)
            cut = SHORTEST_CHUNK + HOP * int(depth.argmin())
            yield recording.start + position / RATE, held[:cut]
            held, position = held[cut:], position + cut
    yield recording.start + position / RATE, held
