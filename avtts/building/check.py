"""Find in seconds what is wrong with a corpus, and what its build will cost."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from statistics import median
from typing import TypeVar

import loky

from avtts.aligner import LONGEST_PASS, SAMPLE_RATE, check_length
from avtts.analysis.levels import SILENT, is_clipped, is_noisy, is_silent
from avtts.building.preview import PREVIEWED, preview
from avtts.corpus.find import find_corpus
from avtts.corpus.records import NO_PICTURES, Corpus, Recording, count_recorded
from avtts.corpus.speakers import of_one_speaker
from avtts.corpus.takes import CLIPPED, LONGEST_TRANSCRIPT, read_transcript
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

# What a second of recording costs, in CPU seconds and in bytes.
CLIP_TIME, TAKE_TIME = 0.025, 0.04
FACE_TIME, MEGAPIXEL_TIME = 0.03, 0.05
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
    corrections: tuple[str, ...]
    """What the build will correct, as far as the sample shows."""
    cores: int
    build_seconds: float
    voice_bytes: float


def check_corpus(
    folder: Path,
    lexicon: Lexicon | None = None,
    progress: Progress = no_progress,
    transcribe: bool = False,
    speaker: str | None = None,
) -> Findings:
    """Open every recording and read every text. Try the sound and the face of a sample.

    With `transcribe` a recording needs no text, and without one its delay and noise are not tried.
    """
    corpus = of_one_speaker(find_corpus(folder), speaker)
    if transcribe:
        corpus = Corpus(corpus.recordings + corpus.wordless, corpus.faulty)
    cores = loky.cpu_count()
    faults: dict[Recording, str] = {}

    def tried(test: Callable[[Recording], Item], recording: Recording) -> Item | None:
        try:
            return test(recording)
        except UnusableRecording as error:
            faults[recording] = str(error)
            return None

    probes: dict[Recording, Probe] = {}
    with ThreadPoolExecutor(min(cores, 8)) as pool:
        opened = pool.map(partial(tried, _opened), corpus.recordings)
        for done, (recording, facts) in enumerate(zip(corpus.recordings, opened, strict=True), 1):
            if facts:
                probes[recording] = facts
                tried(partial(_check_text, facts, lexicon), recording)
            progress("Checking", done, len(corpus.recordings))
        sound = [r for r in probes if r not in faults]
        usual = median([probes[r].duration for r in sound] or [1.0])
        heard = _spread(sound, int(HEARD_SECONDS / min(max(usual, 1.0), LONGEST_PASS)))
        noisy = list(compress(heard, pool.map(partial(tried, _is_noisy), heard)))

    pictures = corpus.filmed
    if pictures:
        faults |= {r: NO_PICTURES for r in probes if not r.pictures}
    previewed = _spread([r for r in probes if r not in faults], PREVIEWED)
    corrections, unseen = preview({r: probes[r].duration for r in previewed}, pictures, lexicon)
    seen, faults = previewed if pictures else [], faults | unseen

    usable = {r: facts for r, facts in probes.items() if r not in faults}
    seconds = sum(facts.duration for facts in usable.values())
    unopened = len(corpus.recordings) - len(probes) + count_recorded(corpus.left_out)
    total = sum(facts.duration for facts in probes.values()) + unopened * min(usual, 10.0)
    # A fault that shows in most of a sample is taken to be in most of the corpus.
    samples_fail = any(2 * sum(r in faults for r in some) > len(some) > 9 for some in (heard, seen))
    problems = [*corpus.left_out, *(LeftOut(r.name, fault) for r, fault in faults.items())]
    return Findings(
        recordings=len(usable),
        minutes=seconds / 60,
        pictures=pictures,
        problems=tuple(sorted(problems, key=lambda problem: problem.name)),
        mostly_unusable=not usable or 2 * seconds < total or samples_fail,
        heard=len(heard),
        seen=len(seen),
        noisy=tuple(r.name for r in noisy),
        corrections=corrections,
        cores=cores,
        build_seconds=START_TIME + sum(_cpu_seconds(f, pictures) for f in usable.values()) / cores,
        voice_bytes=_voice_bytes(list(usable.values()), pictures),
    )


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]


def _opened(recording: Recording) -> Probe:
    """The facts of a recording's sound, with the size of its pictures."""
    facts = probe(recording.sound)
    if recording.pictures not in (None, recording.sound):
        facts = replace(facts, size=probe(recording.pictures).size)
    if not facts.sample_rate:
        raise UnusableRecording(f"{recording.sound.name} has no sound")
    return facts


def _check_text(facts: Probe, lexicon: Lexicon | None, recording: Recording) -> None:
    # Any line of a script may be missing, and all but the first phrase of a transcript.
    if 0 < len(recording.text) <= LONGEST_TRANSCRIPT and facts.duration <= LONGEST_PASS:
        phrases = read_transcript(recording.text, lexicon)
        check_length(phrases[0].words if phrases else (), facts.duration)


def _is_noisy(recording: Recording) -> bool:
    """Silent or clipped sound is worse than noisy: it raises `UnusableRecording`."""
    samples = read_sound(recording.sound, SAMPLE_RATE, end=2 * LONGEST_PASS)
    if is_silent(samples):
        raise UnusableRecording(SILENT)
    if is_clipped(samples):
        raise UnusableRecording(CLIPPED)
    return is_noisy(samples)


def _cpu_seconds(facts: Probe, pictures: bool) -> float:
    cost = CLIP_TIME if facts.duration <= LONGEST_PASS else TAKE_TIME
    if pictures and facts.size:
        cost += FACE_TIME + MEGAPIXEL_TIME * facts.size[0] * facts.size[1] / 1e6
    return cost * facts.duration


def _voice_bytes(probes: Sequence[Probe], pictures: bool) -> float:
    sample_rate = voice_sample_rate(facts.sample_rate or 0 for facts in probes)
    total = 2 * sample_rate * sum(facts.duration for facts in probes)
    for facts in probes:
        if pictures and facts.size:
            total += FACE_BYTES * (min(*facts.size, 720) / FACE_HEIGHT) ** 1.5 * facts.duration
    return total
