"""The recogniser that checks the takes: whisper-base, scored in phones so that homophones pass."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import jiwer
import numpy as np
from faster_whisper import WhisperModel

from avtts_frontend import TextError, read
from avtts_frontend.phones import bare

RATE = 16000
WINDOW = 29 * RATE
"""Whisper costs the same for anything up to 30 s, so it hears several takes at once."""
MODEL = Path.home() / ".cache" / "whisper-base-int8"


@cache
def _recogniser() -> WhisperModel:
    if not (MODEL / "preprocessor_config.json").exists():
        from ctranslate2.converters import TransformersConverter

        extras = ["tokenizer.json", "preprocessor_config.json"]
        converter = TransformersConverter("openai/whisper-base", copy_files=extras)
        converter.convert(str(MODEL), quantization="int8", force=True)
    return WhisperModel(str(MODEL), compute_type="int8", cpu_threads=1)


def misheard(sounds: Sequence[np.ndarray], texts: Sequence[str]) -> Iterator[int]:
    """How many phones the recogniser gets wrong in each 16 kHz sound."""
    first = 0
    while first < len(sounds):
        lengths = np.cumsum([len(sound) for sound in sounds[first:]])
        last = first + max(1, int(np.searchsorted(lengths, WINDOW)))
        segments, _ = _recogniser().transcribe(
            np.concatenate(sounds[first:last]),
            language="en",
            beam_size=1,
            temperature=0,
            without_timestamps=True,
            max_new_tokens=160,
        )
        yield from phone_errors(texts[first:last], " ".join(part.text for part in segments))
        first = last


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
