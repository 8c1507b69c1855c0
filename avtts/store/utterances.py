"""An utterance's text and alignment as one small packet: JSON, deflated."""

import json
import zlib
from functools import lru_cache
from sys import intern

import numpy as np

from avtts.store.records import Alignment
from avtts_frontend.records import Phrase, Pronunciation, Word

MAX_JSON_BYTES = 16_000_000
"""A packet is not inflated past this, which is thousands of times the usual size."""


def pack_utterance(text: str, alignment: Alignment) -> bytes:
    """Times keep their microseconds, and scores four digits. Unspoken variants are dropped."""
    phrases = [
        {
            "kind": phrase.kind,
            "pause": phrase.pause and round(float(phrase.pause), 6),
            "words": [[w.text, *w.span, " ".join(w.phones), w.pos] for w in phrase.words],
        }
        for phrase in alignment.phrases
    ]
    fields = {
        "text": text,
        "phrases": phrases,
        "bounds": [round(bound, 6) for bound in alignment.bounds.tolist()],
        "scores": [float(f"{score:.4g}") for score in alignment.scores.tolist()],
    }
    return zlib.compress(json.dumps(fields, separators=(",", ":")).encode(), 9)


def unpack_utterance(packet: bytes | memoryview) -> tuple[str, Alignment]:
    """Undo `pack_utterance`. ValueError if the packet is anything else."""
    try:
        fields = json.loads(zlib.decompressobj().decompress(packet, MAX_JSON_BYTES))
        phrases = tuple(
            Phrase(
                tuple(
                    Word(intern(text), (start, stop), _pronunciation(phones), intern(pos))
                    for text, start, stop, phones, pos in phrase["words"]
                ),
                phrase["kind"],
                phrase["pause"],
            )
            for phrase in fields["phrases"]
        )
        bounds, scores = np.array(fields["bounds"], float), np.array(fields["scores"], np.float32)
        return fields["text"], Alignment(phrases, bounds, scores)
    except (zlib.error, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not an utterance") from error


@lru_cache(maxsize=8192)
def _pronunciation(phones: str) -> Pronunciation:
    """Shared between words, since a build holds the alignments of a whole corpus."""
    return tuple(map(intern, phones.split()))
