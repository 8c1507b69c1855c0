"""The first stage of a build: find out when each word of each recording is said."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from avtts.build.cache import Cache, cache_key, join_packets, split_packets
from avtts.corpus.records import Recording, Stretch
from avtts.errors import UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.progress import Progress
from avtts.store.records import LeftOut
from avtts.store.utterances import pack_utterance, unpack_utterance
from avtts_frontend import Lexicon

WORDS_VERSION = 1
"""Raise this with any change to what the front end or the aligner makes of a recording."""


@dataclass(frozen=True)
class Take:
    """A recording, and what was heard in it."""

    recording: Recording
    sound_digest: str = ""
    pictures_digest: str = ""
    key: str = ""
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
    """Align every recording that is not in the cache, and read them all from there."""
    takes = []
    for recording in recordings:
        takes.append(_identified(recording, lexicon))
        progress("Reading", len(takes), len(recordings))
    missing = {take.key: take for take in takes if take.key and take.key not in cache}
    longest_first = sorted(missing.values(), key=lambda take: -len(take.recording.text))
    crashed, done = {}, 0
    total = sum(len(take.recording.text) for take in longest_first)
    for take, result in workers.run(partial(_align, lexicon, cache), longest_first):
        if isinstance(result, Crashed):
            crashed[take.key] = result.reason
        done += len(take.recording.text)
        progress("Aligning", done, total)
    return [
        replace(take, reasons=(crashed[take.key],)) if take.key in crashed else _heard(take, cache)
        for take in takes
    ]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identified(recording: Recording, lexicon: Lexicon | None) -> Take:
    try:
        digests = {path: _digest(path) for path in {recording.sound, recording.pictures} if path}
    except OSError as error:
        return Take(recording, reasons=(f"it cannot be read ({error.strerror})",))
    sound = digests[recording.sound]
    # The name is in the key because the reasons for leaving a recording out can quote it.
    inputs = (sound, recording.sound.name, recording.text, lexicon and lexicon.digest)
    key = cache_key("words", WORDS_VERSION, *inputs)
    return Take(recording, sound, digests[recording.pictures] if recording.pictures else "", key)


def _align(lexicon: Lexicon | None, cache: Cache, take: Take) -> None:
    from avtts.corpus.takes import align_recording
    from avtts.media.probe import probe

    cache.check_shared_with(take.recording.sound)
    try:
        facts = probe(take.recording.sound)
        duration, rate = facts.duration, facts.sample_rate or 0
    except UnusableRecording:
        duration, rate = 0.0, 0
    parts = list(align_recording(take.recording, lexicon))
    stretches = [part for part in parts if isinstance(part, Stretch)]
    summary = {
        "duration": duration,
        "sample_rate": rate,
        "times": [(stretch.start, stretch.end) for stretch in stretches],
        "reasons": [part.reason for part in parts if isinstance(part, LeftOut)],
    }
    packets = [pack_utterance(stretch.text, stretch.alignment) for stretch in stretches]
    cache.save(take.key, join_packets([json.dumps(summary).encode(), *packets]))


def _heard(take: Take, cache: Cache) -> Take:
    if not take.key:
        return take
    first, *packets = split_packets(cache.load(take.key))
    summary = json.loads(first)
    stretches = (
        Stretch(start, end, *unpack_utterance(packet))
        for (start, end), packet in zip(summary["times"], packets, strict=True)
    )
    return replace(
        take,
        duration=summary["duration"],
        sample_rate=summary["sample_rate"],
        stretches=tuple(stretches),
        reasons=tuple(summary["reasons"]),
    )
