"""Write down the words of a sound that has no text. It needs the `transcribe` extra."""

import re
from pathlib import Path

from avtts.analysis.levels import SAMPLE_RATE, chunks, is_silent
from avtts.media.decode_sound import stream_sound
from avtts.media.probe import probe
from avtts.progress import Progress, no_progress
from avtts.whisper import load_whisper, transcribe

TOKENS_PER_SECOND, SPARE_TOKENS = 7, 20
"""More than anyone says. It cuts short the recogniser's runaway repetitions."""
_UNSPOKEN = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[♪♫<>]")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!])\s+|(?<=\b[a-z]{2}[.?!])\s+")


def transcribe_sound(path: Path, progress: Progress = no_progress) -> str:
    """What Whisper hears in a file, with a sentence on each line. It is empty for silence."""
    model, duration, lines = load_whisper(extra="transcribe"), probe(path).duration, []
    for start, chunk in chunks(stream_sound(path, SAMPLE_RATE)):
        progress("Transcribing", min(start, duration), duration)
        if not is_silent(chunk):
            most = SPARE_TOKENS + TOKENS_PER_SECOND * len(chunk) // SAMPLE_RATE
            words = _UNSPOKEN.sub("", transcribe(model, chunk, most)).split()
            lines += _SENTENCE_END.split(" ".join(words))
    progress("Transcribing", duration, duration)
    return "".join(f"{line}\n" for line in lines if re.search(r"\w", line))
