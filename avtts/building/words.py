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
from avtts.corpus.records import Recording, Stretch
from avtts.errors import UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.progress import Progress
from avtts.store.records import LeftOut
from avtts.store.utterances import pack_utterance, unpack_utterance
from avtts_frontend import Lexicon

WORDS_VERSION = 4
"""Raise this with any change to what the front end or the aligner makes of a recording."""


@dataclass(frozen=True)
class Take:
    """A recording, and what was heard in it."""

    recording: Recording
    sound_digest: str = ""
    pictures_digest: str = ""
    key: str = ""
    """Of its cache entry; empty if the file cannot be opened."""
    pieces: tuple["Take", ...] = ()
    duration: float = 0.0
    """Seconds, or 0 if the file cannot be read."""
    sample_rate: int = 0
    stretches: tuple[Stretch, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it, or parts of it, cannot be used."""


def align_corpus(
    recordings: Sequence[Recording],
    lexicon: Lexicon | None,
    cache: Cache,
    workers: Workers,
    progress: Progress,
) -> list[Take]:
    """Align whatever is not in the cache, and read it all from there."""

    def aligned(takes: list[Take], stage: str, split: bool) -> list[Take]:
        missing = {take.key: take for take in takes if take.key and take.key not in cache}
        longest_first = sorted(missing.values(), key=lambda take: -len(take.recording.text))
        results = workers.run(partial(_align, lexicon, cache, split), longest_first)
        crashed = {}
        if missing:
            progress(stage, 0, len(missing))
        for done, (take, result) in enumerate(results, start=1):
            if isinstance(result, Crashed):
                crashed[take.key] = (result.reason,)
            progress(stage, done, len(missing))
        return [
            replace(take, reasons=crashed[take.key]) if take.key in crashed else _heard(take, cache)
            for take in takes
        ]

    takes = []
    for recording in recordings:
        takes.append(_identified(recording, lexicon))
        progress("Reading", len(takes), len(recordings))
    takes = aligned(takes, "Aligning", split=True)
    pieces = [piece for take in takes for piece in take.pieces]
    heard = {piece.key: piece for piece in aligned(pieces, "Aligning long takes", split=False)}
    return [_joined(take, [heard[piece.key] for piece in take.pieces]) for take in takes]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identified(recording: Recording, lexicon: Lexicon | None) -> Take:
    try:
        digests = {path: _digest(path) for path in {recording.sound, recording.pictures} if path}
    except OSError as error:
        return Take(recording, reasons=(f"it cannot be read ({error.strerror})",))
    sound = digests[recording.sound]
    words = recording.text, recording.shares_text, lexicon and lexicon.digest
    key = cache_key("words", WORDS_VERSION, sound, words)
    return Take(recording, sound, digests[recording.pictures] if recording.pictures else "", key)


def _align(lexicon: Lexicon | None, cache: Cache, split: bool, take: Take) -> None:
    from avtts.corpus.takes import align_recording, split_recording
    from avtts.media.probe import probe

    recording = take.recording
    cache.check_shared_with(recording.sound)
    try:
        facts = probe(recording.sound)
        duration, rate = facts.duration, facts.sample_rate or 0
    except UnusableRecording:
        duration, rate = 0.0, 0
    pieces = split_recording(recording) if split else [recording]
    parts = list(align_recording(recording, lexicon)) if len(pieces) == 1 else []
    stretches = [part for part in parts if isinstance(part, Stretch)]
    summary = {
        "file": recording.sound.name,
        "duration": duration,
        "sample_rate": rate,
        "pieces": [(piece.start, piece.end) for piece in pieces if len(pieces) > 1],
        "times": [(stretch.start, stretch.end) for stretch in stretches],
        "reasons": [part.reason for part in parts if isinstance(part, LeftOut)],
    }
    packets = [pack_utterance(stretch.text, stretch.alignment) for stretch in stretches]
    cache.save(take.key, join_packets([json.dumps(summary).encode(), *packets]))


def _heard(take: Take, cache: Cache) -> Take:
    if not take.key:
        return take
    first, *packets = split_packets(cache.load(take.key))
    summary, recording = json.loads(first), take.recording
    pieces = (
        Take(replace(recording, start=start, end=end), key=cache_key("words", take.key, start, end))
        for start, end in summary["pieces"]
    )
    stretches = (
        Stretch(start, end, *unpack_utterance(packet))
        for (start, end), packet in zip(summary["times"], packets, strict=True)
    )
    # A reason can quote the file's name, and the entry may be that of a copy.
    reasons = (text.replace(summary["file"], recording.sound.name) for text in summary["reasons"])
    return replace(
        take,
        pieces=tuple(pieces),
        duration=summary["duration"],
        sample_rate=summary["sample_rate"],
        stretches=tuple(stretches),
        reasons=tuple(reasons),
    )


def _joined(take: Take, pieces: list[Take]) -> Take:
    stretches = tuple(stretch for part in (take, *pieces) for stretch in part.stretches)
    reasons = tuple(reason for part in (take, *pieces) for reason in part.reasons)
    return replace(take, stretches=stretches, reasons=reasons)
