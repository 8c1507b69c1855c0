"""Find in seconds what is wrong with a corpus, and what its build will cost."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import TypeVar

from avtts.aligner.align import FASTEST_PHONE, LONGEST_PASS, NO_WORDS, TOO_SHORT
from avtts.aligner.levels import is_clipped, is_noisy, is_silent
from avtts.aligner.sphinx import RATE
from avtts.corpus.find import NO_RECORDING, find_corpus
from avtts.corpus.records import NO_PICTURES, Recording
from avtts.corpus.takes import CLIPPED, LONGEST_TRANSCRIPT, NOISY, SILENT, read_transcript
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import read_sound
from avtts.media.probe import Probe, probe
from avtts.progress import Progress, no_progress
from avtts.store.records import LeftOut
from avtts.store.sound import voice_sample_rate
from avtts_frontend import Lexicon

Item = TypeVar("Item")

HEARD_SECONDS = 600.0
"""About this much sound is decoded, from recordings all over the corpus."""
SEEN_VIDEOS = 12
FACE_MOMENTS = (0.5, 0.25, 0.75)

# What a second of recording costs, in CPU seconds and in bytes. See docs/voices/corpus.md.
CLIP_TIME, TAKE_TIME = 0.05, 0.08
FACE_TIME, MEGAPIXEL_TIME = 0.11, 0.09
FACE_BYTES, FACE_HEIGHT = 30_000, 288
START_TIME = 3.0


@dataclass(frozen=True)
class Findings:
    """What a quick look at a corpus shows."""

    recordings: int
    """How many seem usable."""
    minutes: float
    pictures: bool
    problems: tuple[LeftOut, ...]
    mostly_unusable: bool
    heard: int
    seen: int
    """How many were tried for silence and clipping, and how many for a face."""
    noisy: tuple[str, ...]
    """The names of those that the build may or may not make out."""
    cores: int
    build_seconds: float
    voice_bytes: float


def check_corpus(
    folder: Path, lexicon: Lexicon | None = None, progress: Progress = no_progress
) -> Findings:
    """Open every recording and read every text. Try the sound and the face of a sample."""
    corpus = find_corpus(folder)
    cores = os.cpu_count() or 1
    probes: dict[Recording, Probe] = {}
    faults: dict[Recording, str | None] = {}
    with ThreadPoolExecutor(min(cores, 8)) as pool:
        for recording, facts in zip(
            corpus.recordings, pool.map(_opened, corpus.recordings), strict=True
        ):
            if isinstance(facts, Probe):
                probes[recording] = facts
            faults[recording] = (
                facts if isinstance(facts, str) else _text_fault(recording, facts, lexicon)
            )
            progress("Checking", len(faults), len(corpus.recordings))
        sound = [r for r in probes if not faults[r]]
        usual = median([probes[r].duration for r in sound] or [1.0])
        heard = _spread(sound, int(HEARD_SECONDS / min(max(usual, 1.0), LONGEST_PASS)))
        verdicts = dict(zip(heard, pool.map(_sound_fault, heard), strict=True))
        faults |= {r: fault for r, fault in verdicts.items() if fault != NOISY}

    pictures = corpus.filmed
    if pictures:
        faults |= {r: NO_PICTURES for r in probes if not r.pictures}
    seen = _spread([r for r in probes if pictures and not faults[r]], SEEN_VIDEOS)
    faults |= {r: _face_fault(r.pictures, probes[r].duration) for r in seen if r.pictures}

    usable = {r: facts for r, facts in probes.items() if not faults[r]}
    seconds = sum(facts.duration for facts in usable.values())
    unopened = len(faults) - len(probes) + sum(p.reason != NO_RECORDING for p in corpus.left_out)
    total = sum(facts.duration for facts in probes.values()) + unopened * min(usual, 10.0)
    # A fault that shows in most of a sample is taken to be in most of the corpus.
    samples_fail = any(
        2 * sum(bool(faults[r]) for r in tried) > len(tried) > 9 for tried in (heard, seen)
    )
    problems = [*corpus.left_out, *(LeftOut(r.name, fault) for r, fault in faults.items() if fault)]
    return Findings(
        recordings=len(usable),
        minutes=seconds / 60,
        pictures=pictures,
        problems=tuple(sorted(problems, key=lambda problem: problem.name)),
        mostly_unusable=not usable or 2 * seconds < total or samples_fail,
        heard=len(heard),
        seen=len(seen),
        noisy=tuple(r.name for r, fault in verdicts.items() if fault == NOISY),
        cores=cores,
        build_seconds=START_TIME + sum(_cpu_seconds(f, pictures) for f in usable.values()) / cores,
        voice_bytes=_voice_bytes(list(usable.values()), pictures),
    )


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]


def _opened(recording: Recording) -> Probe | str:
    """The facts of a recording's sound with the size of its pictures, or why it has none."""
    try:
        facts = probe(recording.sound)
        if recording.pictures not in (None, recording.sound):
            facts = replace(facts, size=probe(recording.pictures).size)
    except UnusableRecording as error:
        return str(error)
    return facts if facts.sample_rate else f"{recording.sound.name} has no sound"


def _text_fault(recording: Recording, facts: Probe, lexicon: Lexicon | None) -> str | None:
    if len(recording.text) > LONGEST_TRANSCRIPT or facts.duration > LONGEST_PASS:
        return None  # Any line of a script may be missing.
    try:
        phrases = read_transcript(recording.text, lexicon)
    except UnusableRecording as error:
        return str(error)
    if not phrases:
        return NO_WORDS
    fewest = sum(len(word.phones) for word in phrases[0].words)  # The rest may be skipped.
    return TOO_SHORT if facts.duration < FASTEST_PHONE * fewest else None


def _sound_fault(recording: Recording) -> str | None:
    try:
        samples = read_sound(recording.sound, RATE, end=2 * LONGEST_PASS)
    except UnusableRecording as error:
        return str(error)
    tests = ((is_silent, SILENT), (is_clipped, CLIPPED), (is_noisy, NOISY))
    return next((fault for test, fault in tests if test(samples)), None)


def _face_fault(path: Path, duration: float) -> str | None:
    from avtts.analysis.tracking import find_face
    from avtts.media.decode_pictures import read_frames

    try:
        frames = (next(read_frames(path, share * duration), None) for share in FACE_MOMENTS)
        found = any(frame is not None and find_face(frame) is not None for frame in frames)
    except UnusableRecording as error:
        return str(error)
    return None if found else "no face was found in it"


def _cpu_seconds(facts: Probe, pictures: bool) -> float:
    cost = CLIP_TIME if facts.duration <= LONGEST_PASS else TAKE_TIME
    if pictures and facts.size:
        cost += FACE_TIME + MEGAPIXEL_TIME * facts.size[0] * facts.size[1] / 1e6
    return cost * facts.duration


def _voice_bytes(probes: Sequence[Probe], pictures: bool) -> float:
    rate = voice_sample_rate(facts.sample_rate or 0 for facts in probes)
    total = 2 * rate * sum(facts.duration for facts in probes)
    for facts in probes:
        if pictures and facts.size:
            total += FACE_BYTES * (min(*facts.size, 720) / FACE_HEIGHT) ** 1.5 * facts.duration
    return total
