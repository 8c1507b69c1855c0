"""Turn a recording, be it one sentence or one long take, into aligned utterances."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from avtts.aligner.align import LONGEST_PASS, NO_WORDS, align
from avtts.aligner.follow import Reading, follow, seconds_of_speech
from avtts.aligner.levels import (
    FRAMES_PER_SECOND,
    is_clipped,
    is_noisy,
    is_silent,
    levels,
    pause_depth,
)
from avtts.aligner.listen import chunks, listen
from avtts.aligner.script import read_script
from avtts.aligner.sphinx import RATE, Token
from avtts.aligner.verify import WRONG_WORDS, misfit, unsaid_word
from avtts.corpus.records import Recording, Stretch, describe_span
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import Samples, read_sound, read_stretches
from avtts.store.records import Alignment, LeftOut
from avtts_frontend import Lexicon, TextError, read
from avtts_frontend.records import Phrase

MARGIN = 0.6
"""Seconds of silence that an utterance keeps on each side, at most."""
LONGEST_TRANSCRIPT = 1000
"""Characters. A longer text is a script, of which any part may be missing from the sound."""
SHORTEST_PIECE = 120.0
MOST_PIECES = 16
"""Each piece decodes the sound before it too, so their number is bounded."""
WORTH_TELLING = 1.0
"""Seconds. Shorter sounds between passages are left out without a word."""

SILENT = "it is silent"
CLIPPED = "it is clipped: record it again at a lower level"
NOISY = "noise hides its words, or they differ from its text: record in a quieter place"


def split_recording(recording: Recording) -> list[Recording]:
    """Cut a long take at long pauses, into pieces that can be aligned side by side."""
    if len(recording.text) <= LONGEST_TRANSCRIPT:
        return [recording]
    try:
        level = np.concatenate([levels(chunk) for _, chunk in chunks(recording)])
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


def align_recording(recording: Recording, lexicon: Lexicon | None) -> Iterator[Stretch | LeftOut]:
    """The usable utterances of a recording in order of time, and what had to be left out."""
    try:
        if len(recording.text) <= LONGEST_TRANSCRIPT:
            samples = read_sound(recording.sound, RATE, end=LONGEST_PASS + 1)
            if len(samples) <= LONGEST_PASS * RATE:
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
) -> list[Stretch | LeftOut]:
    """A short recording as one utterance or, failing that, the parts of it that match its text."""
    if is_silent(samples):
        raise UnusableRecording(SILENT)
    phrases = read_transcript(recording.text, lexicon)
    try:
        return [_utterance(samples, 0.0, recording.text, phrases)]
    except UnusableRecording as error:
        if recording.shares_text:
            return list(_long_take(recording, lexicon, whole_lines=True))
        parts: list[Stretch | LeftOut] = []
        with suppress(UnusableRecording):
            parts += _long_take(recording, lexicon, whole_lines=True)
        if not any(isinstance(part, Stretch) for part in parts):
            raise
        if not any(isinstance(part, LeftOut) for part in parts):
            parts.append(LeftOut(recording.name, f"in part: {error}"))
        return parts


def _utterance(samples: Samples, offset: float, text: str, phrases: Sequence[Phrase]) -> Stretch:
    """Align and judge sound that starts at `offset`, and drop its needless silence."""
    if is_clipped(samples):
        raise UnusableRecording(CLIPPED)
    alignment = _believed(samples, phrases)
    bounds = alignment.bounds
    start = max(0.0, round(float(bounds[1]) - MARGIN, 2))
    end = min(float(bounds[-1]), round(float(bounds[-2]) + MARGIN, 2))
    last = replace(alignment.phrases[-1], pause=end - float(bounds[-2]))
    bounds = np.concatenate([[start], bounds[1:-1], [end]]) - start
    alignment = Alignment((*alignment.phrases[:-1], last), bounds, alignment.scores)
    return Stretch(round(offset + start, 6), round(offset + end, 6), text, alignment)


def _believed(samples: Samples, phrases: Sequence[Phrase]) -> Alignment:
    """The alignment, if the text can be what was said. Loud noise makes any text misfit."""
    try:
        alignment = align(samples, phrases)
        if reason := misfit(alignment) or unsaid_word(alignment, levels(samples)):
            raise UnusableRecording(reason)
    except UnusableRecording as error:
        if str(error).startswith(WRONG_WORDS) and is_noisy(samples):
            raise UnusableRecording(NOISY) from None
        raise
    return alignment


def _long_take(
    recording: Recording, lexicon: Lexicon | None, whole_lines: bool = False
) -> Iterator[Stretch | LeftOut]:
    """Listen to all the sound to find the script in it, then align each passage that was found."""
    script = read_script(recording.text, lexicon)
    if not script.entries:
        raise UnusableRecording(NO_WORDS)
    tokens, end = listen(recording, script)
    whole = (
        ""
        if (recording.start, recording.end) == (0, None)
        else f"{describe_span(recording.start, end)}: "
    )
    if not tokens:
        raise UnusableRecording(whole + SILENT)
    passages = follow(tokens, script)
    if whole_lines:
        passages = [
            p
            if script.starts_line(p.words.start) and script.starts_line(p.words.stop)
            else p._replace(words=range(0))
            for p in passages
        ]
    if not any(passage.words for passage in passages):
        raise UnusableRecording(f"{whole}none of its text was heard")

    pauses = [recording.start, *((a.end + b.start) / 2 for a, b in pairwise(tokens)), end]
    times = [
        (
            round(max(pauses[p.tokens.start], tokens[p.tokens.start].start - MARGIN), 2),
            round(min(pauses[p.tokens.stop], tokens[p.tokens[-1]].end + MARGIN), 2),
        )
        for p in passages
    ]
    wanted = [time for passage, time in zip(passages, times, strict=True) if passage.words]
    sounds = zip(wanted, read_stretches(recording.sound, RATE, wanted), strict=True)
    for is_read, group in groupby(passages, lambda passage: bool(passage.words)):
        if not is_read:
            yield from _unscripted(recording, tokens, list(group))
            continue
        for passage in group:
            (start, stop), samples = next(sounds)
            text, phrases = script.excerpt(passage.words.start, passage.words.stop)
            try:
                yield _utterance(samples, start, text, phrases)
            except UnusableRecording as error:
                yield LeftOut(recording.name, f"{describe_span(start, stop)}: {error}")


def _unscripted(
    recording: Recording, tokens: Sequence[Token], passages: Sequence[Reading]
) -> Iterator[LeftOut]:
    heard = tokens[passages[0].tokens.start : passages[-1].tokens.stop]
    if seconds_of_speech(heard) >= WORTH_TELLING:
        yield LeftOut(
            recording.name,
            f"{describe_span(heard[0].start, heard[-1].end)}: these words are not in its text",
        )
