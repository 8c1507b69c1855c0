"""Turn a recording, be it one sentence or one long take, into aligned utterances."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from avtts import aligner
from avtts.aligner import LONGEST_PASS, MARGIN, SAMPLE_RATE
from avtts.analysis.levels import (
    FRAMES_PER_SECOND,
    SILENT,
    chunks,
    is_clipped,
    is_noisy,
    is_silent,
    levels,
    pause_depth,
)
from avtts.analysis.noise import excess_noise
from avtts.corpus.records import Recording, Segment, describe_span
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import read_sound, stream_sound
from avtts.media.formats import Samples
from avtts.store.records import Alignment, LeftOut
from avtts_frontend import Lexicon, Phrase, TextError, read

LONGEST_TRANSCRIPT = 1000
"""Characters. A longer text is a script, of which any part may be missing from the sound."""
SHORTEST_PIECE = 120.0
MOST_PIECES = 4
"""Each piece decodes the sound before it too, so their number is bounded."""

CLIPPED = "it is clipped: record it again at a lower level"
STRAY = "these words are not in its text, or are a line that was read better elsewhere"
NOISY = "noise hides its words, or they differ from its text: record in a quieter place"


def split_recording(recording: Recording) -> list[Recording]:
    """Cut a long take at long pauses, into pieces that can be aligned side by side."""
    if len(recording.text) <= LONGEST_TRANSCRIPT:
        return [recording]
    try:
        parts = chunks(stream_sound(recording.sound, SAMPLE_RATE))
        level = np.concatenate([levels(chunk) for _, chunk in parts])
    except UnusableRecording:
        return [recording]
    count = min(int(len(level) / FRAMES_PER_SECOND / SHORTEST_PIECE), MOST_PIECES)
    if count < 2:
        return [recording]
    depth, reach = pause_depth(level, 1.0), round(SHORTEST_PIECE * FRAMES_PER_SECOND / 4)
    firsts = [len(level) * number // count - reach for number in range(1, count)]
    cuts = [(f + int(depth[f : f + 2 * reach].argmin())) / FRAMES_PER_SECOND for f in firsts]
    return [
        replace(recording, start=a, end=b) for a, b in zip([0.0, *cuts], [*cuts, None], strict=True)
    ]


def align_recording(recording: Recording, lexicon: Lexicon | None) -> Iterator[Segment | LeftOut]:
    """The usable utterances of a recording in order of time, and what had to be left out."""
    try:
        if len(recording.text) <= LONGEST_TRANSCRIPT:
            samples = read_sound(recording.sound, SAMPLE_RATE, end=LONGEST_PASS + 1)
            if len(samples) <= LONGEST_PASS * SAMPLE_RATE:
                yield from _clip(recording, samples, lexicon)
                return
        yield from _long_take(recording, lexicon)
    except UnusableRecording as error:
        yield LeftOut(recording.name, str(error))


def read_transcript(text: str, lexicon: Lexicon | None) -> list[Phrase]:
    """The phrases of a short recording's text."""
    try:
        return [phrase for sentence in read(text, lexicon) for phrase in sentence.phrases]
    except TextError as error:
        raise UnusableRecording(f"its text cannot be read: {error}") from None


def _clip(
    recording: Recording, samples: Samples, lexicon: Lexicon | None
) -> list[Segment | LeftOut]:
    """A short recording as one utterance or, failing that, the parts of it that match its text."""
    if is_silent(samples):
        raise UnusableRecording(SILENT)
    phrases = read_transcript(recording.text, lexicon)
    try:
        return [_utterance(samples, 0.0, recording.text, phrases)]
    except UnusableRecording as error:
        if recording.shares_text:
            return list(_long_take(recording, lexicon, whole_lines=True))
        parts: list[Segment | LeftOut] = []
        with suppress(UnusableRecording):
            parts += _long_take(recording, lexicon, whole_lines=True)
        if not any(isinstance(part, Segment) for part in parts):
            raise
        if not any(isinstance(part, LeftOut) for part in parts):
            parts.append(LeftOut(recording.name, f"in part: {error}"))
        return parts


def _utterance(samples: Samples, offset: float, text: str, phrases: Sequence[Phrase]) -> Segment:
    """Align and judge sound that starts at `offset`, and drop its needless silence."""
    if is_clipped(samples):
        raise UnusableRecording(CLIPPED)
    alignment = _believed(samples, phrases)
    bounds, noise = alignment.bounds, excess_noise(samples, SAMPLE_RATE, alignment)
    start = max(0.0, round(float(bounds[1]) - MARGIN, 2))
    end = min(float(bounds[-1]), round(float(bounds[-2]) + MARGIN, 2))
    last = replace(alignment.phrases[-1], pause=end - float(bounds[-2]))
    bounds = np.concatenate([[start], bounds[1:-1], [end]]) - start
    alignment = Alignment((*alignment.phrases[:-1], last), bounds, alignment.scores)
    return Segment(round(offset + start, 6), round(offset + end, 6), text, alignment, noise)


def _believed(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """The alignment, if the text can be what was said. Loud noise makes any text misfit."""
    try:
        alignment = aligner.align(samples, phrases)
        aligner.check_fit(alignment)
        aligner.check_all_said(alignment, samples)
    except aligner.WrongWords:
        if is_noisy(samples):
            raise UnusableRecording(NOISY) from None
        raise
    return alignment


def _long_take(
    recording: Recording, lexicon: Lexicon | None, whole_lines: bool = False
) -> Iterator[Segment | LeftOut]:
    """Listen to all the sound to find the script in it, then align each portion that was found."""
    since, until = recording.start, recording.end
    with TemporaryFile() as kept:  # To decode it again would mean all the sound before it too.
        blocks = _keeping(stream_sound(recording.sound, SAMPLE_RATE, since, until), kept)
        portions, end = aligner.find_portions(blocks, since, recording.text, lexicon, whole_lines)
        if not any(portion.phrases for portion in portions):
            where = f"{describe_span(since, end)}: " if since or until else ""
            raise UnusableRecording(where + ("none of its text was heard" if portions else SILENT))
        for start, stop, text, phrases in portions:
            try:
                if not phrases:
                    raise UnusableRecording(STRAY)
                yield _utterance(_recalled(kept, start - since, stop - since), start, text, phrases)
            except UnusableRecording as error:
                yield LeftOut(recording.name, f"{describe_span(start, stop)}: {error}")


def _keeping(blocks: Iterator[Samples], file: IO[bytes]) -> Iterator[Samples]:
    for block in blocks:
        file.write(block.tobytes())
        yield block


def _recalled(file: IO[bytes], start: float, stop: float) -> Samples:
    first, last = (np.float32().itemsize * round(time * SAMPLE_RATE) for time in (start, stop))
    file.seek(first)
    return np.frombuffer(file.read(last - first), np.float32)
