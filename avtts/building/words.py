"""The first stage of a build: find out when each word of each recording is said.

A recording's cache entry holds its alignments or, for a long take, where it was cut into pieces.
The pieces are then aligned side by side, and each has an entry of its own.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from avtts.building.cache import Cache, cache_key, join_packets, split_packets
from avtts.corpus import takes
from avtts.corpus.records import Recording, Segment
from avtts.errors import UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.media.decode_sound import free_resamplers
from avtts.media.probe import probe
from avtts.progress import Progress
from avtts.store.records import LeftOut
from avtts.store.utterances import pack_utterance, unpack_utterance
from avtts_frontend import Lexicon

WORDS_VERSION = 8
"""Raise this with any change to what the front end or the aligner makes of a recording."""


@dataclass(frozen=True)
class AlignedRecording:
    """A recording, and what was heard in it."""

    recording: Recording
    sound_digest: str = ""
    pictures_digest: str = ""
    key: str = ""
    """Of its cache entry; empty if the file cannot be opened."""
    pieces: tuple["AlignedRecording", ...] = ()
    duration: float = 0.0
    """Seconds, or 0 if the file cannot be read."""
    sample_rate: int = 0
    segments: tuple[Segment, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it, or parts of it, cannot be used."""


def align_corpus(
    recordings: Sequence[Recording],
    lexicon: Lexicon | None,
    cache: Cache,
    workers: Workers,
    progress: Progress,
) -> list[AlignedRecording]:
    """Align whatever is not in the cache, and read it all from there."""

    def run(sources: list[AlignedRecording], stage: str, split: bool) -> list[AlignedRecording]:
        missing = {s.key: s for s in sources if s.key and s.key not in cache}
        longest_first = sorted(missing.values(), key=lambda source: -len(source.recording.text))
        results = workers.run(partial(_align, lexicon, cache, split), longest_first)
        crashed = {}
        if missing:
            progress(stage, 0, len(missing))
        for done, (source, result) in enumerate(results, start=1):
            if isinstance(result, Crashed):
                crashed[source.key] = (result.reason,)
            progress(stage, done, len(missing))
        return [
            replace(s, reasons=crashed[s.key]) if s.key in crashed else _heard(s, cache)
            for s in sources
        ]

    workers.warm_up(__name__)
    sources = []
    for recording in recordings:
        sources.append(_identified(recording, lexicon))
        progress("Reading", len(sources), len(recordings))
    sources = run(sources, "Aligning", split=True)
    pieces = [piece for source in sources for piece in source.pieces]
    heard = {piece.key: piece for piece in run(pieces, "Aligning long takes", split=False)}
    return [_joined(source, [heard[piece.key] for piece in source.pieces]) for source in sources]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identified(recording: Recording, lexicon: Lexicon | None) -> AlignedRecording:
    try:
        sound = _digest(recording.sound)
        filmed = recording.pictures
        pictures = sound if filmed == recording.sound else _digest(filmed) if filmed else ""
    except OSError as error:
        return AlignedRecording(recording, reasons=(f"it cannot be read ({error.strerror})",))
    words = recording.text, recording.shares_text, lexicon and lexicon.digest
    return AlignedRecording(
        recording, sound, pictures, cache_key("words", WORDS_VERSION, sound, words)
    )


def _align(lexicon: Lexicon | None, cache: Cache, split: bool, source: AlignedRecording) -> None:
    recording = source.recording
    cache.check_shared_with(recording.sound)
    free_resamplers()
    try:
        facts = probe(recording.sound)
        duration, sample_rate = facts.duration, facts.sample_rate or 0
    except UnusableRecording:
        duration, sample_rate = 0.0, 0
    pieces = takes.split_recording(recording) if split else [recording]
    parts = list(takes.align_recording(recording, lexicon)) if len(pieces) == 1 else []
    segments = [part for part in parts if isinstance(part, Segment)]
    summary = {
        "file": recording.sound.name,
        "duration": duration,
        "sample_rate": sample_rate,
        "pieces": [(piece.start, piece.end) for piece in pieces if len(pieces) > 1],
        "segments": [(segment.start, segment.end, segment.noise) for segment in segments],
        "reasons": [part.reason for part in parts if isinstance(part, LeftOut)],
    }
    packets = [pack_utterance(segment.text, segment.alignment) for segment in segments]
    cache.save(source.key, join_packets([json.dumps(summary).encode(), *packets]))


def _heard(source: AlignedRecording, cache: Cache) -> AlignedRecording:
    if not source.key:
        return source
    first, *packets = split_packets(cache.load(source.key))
    summary, recording, key = json.loads(first), source.recording, source.key
    pieces = (
        AlignedRecording(replace(recording, start=a, end=b), key=cache_key("words", key, a, b))
        for a, b in summary["pieces"]
    )
    segments = (
        Segment(start, end, *unpack_utterance(packet), noise)
        for (start, end, noise), packet in zip(summary["segments"], packets, strict=True)
    )
    # A reason can quote the file's name, and the entry may be that of a copy.
    reasons = (text.replace(summary["file"], recording.sound.name) for text in summary["reasons"])
    return replace(
        source,
        pieces=tuple(pieces),
        duration=summary["duration"],
        sample_rate=summary["sample_rate"],
        segments=tuple(segments),
        reasons=tuple(reasons),
    )


def _joined(source: AlignedRecording, pieces: list[AlignedRecording]) -> AlignedRecording:
    segments = tuple(segment for part in (source, *pieces) for segment in part.segments)
    reasons = tuple(reason for part in (source, *pieces) for reason in part.reasons)
    return replace(source, segments=segments, reasons=reasons)
