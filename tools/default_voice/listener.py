"""Drop the takes that a recogniser mishears, counting in phones so that homophones pass.

The recogniser is whisper-tiny. It must not be whisper-base, which judges the finished voice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import jiwer
import numpy as np

from avtts.aligner import SAMPLE_RATE
from avtts.media.decode_sound import read_sound
from avtts.whisper import load_whisper, transcribe
from avtts_frontend import TextError, read
from avtts_frontend.phones import bare
from tools.default_voice.speaker import MARGIN
from tools.default_voice.takes import SpokenPrompt, load_takes, records_folder

WINDOW = 28
"""Seconds. Whisper costs the same for anything up to 30, so it hears several takes at once."""
UNHEARD = 0.6 * MARGIN
"""Seconds of silence at each end that the recogniser is spared."""
MOST_MISHEARD = 3
"""Phones. The recogniser takes rare words for common ones, so a few errors mean little."""


def check(corpus: Path) -> list[SpokenPrompt]:
    """Hear the takes that are not yet checked, and move doubted ones out of the corpus."""
    for batch in _batches([take for take in load_takes(corpus) if take.misheard is None]):
        for take, errors in zip(batch, _misheard(batch, corpus), strict=True):
            # Among others a take may be skipped or run into the next, so hear it again alone.
            misheard = errors if errors <= MOST_MISHEARD else _misheard([take], corpus)[0]
            replace(take, misheard=misheard, doubted=misheard > MOST_MISHEARD).save(corpus)
    takes = load_takes(corpus)
    for take in (take for take in takes if take.doubted):
        for path in corpus.glob(f"{take.name}.*"):
            path.replace(records_folder(corpus) / path.name)
    return takes


def _batches(takes: Sequence[SpokenPrompt]) -> Iterator[Sequence[SpokenPrompt]]:
    while takes:
        ends = np.cumsum([take.seconds + 2 * (MARGIN - UNHEARD) for take in takes])
        count = max(1, int(np.searchsorted(ends, WINDOW)))
        yield takes[:count]
        takes = takes[count:]


def _misheard(takes: Sequence[SpokenPrompt], corpus: Path) -> list[int]:
    edge = round(UNHEARD * SAMPLE_RATE)
    sounds = [read_sound(take.sound(corpus), SAMPLE_RATE)[edge:-edge] for take in takes]
    texts = [take.text for take in takes]
    most_tokens = 10 + sum(map(len, texts)) // 2
    heard = transcribe(load_whisper("tiny"), np.concatenate(sounds), most_tokens)
    return phone_errors(texts, heard)


def phone_errors(texts: Sequence[str], heard: str) -> list[int]:
    """Share out among `texts` the phones that differ in `heard`, one transcript of them all."""
    said = [_phones(text) for text in texts]
    owners = np.repeat(np.arange(len(texts)), [len(phones) for phones in said])
    try:
        heard_phones = _phones(heard)
    except TextError:
        heard_phones = []
    match = jiwer.process_words(" ".join(map(" ".join, said)), " ".join(heard_phones))
    errors = np.zeros(len(texts), int)
    for chunk in match.alignments[0]:
        if chunk.type == "insert":
            errors[owners[max(chunk.ref_start_idx - 1, 0)]] += (
                chunk.hyp_end_idx - chunk.hyp_start_idx
            )
        elif chunk.type != "equal":
            np.add.at(errors, owners[chunk.ref_start_idx : chunk.ref_end_idx], 1)
    return errors.tolist()


def _phones(text: str) -> list[str]:
    return [bare(phone) for part in read(text) for word in part.words for phone in word.phones]
