"""Find in seconds what is wrong with a corpus, and what its build will cost."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np

from avtts.aligner import LONGEST_PASS, SAMPLE_RATE, check_length
from avtts.analysis.levels import SILENT, is_clipped, is_noisy, is_silent
from avtts.analysis.noise import are_noisy
from avtts.building.corrections import describe_delays, describe_noise
from avtts.building.sync import LipFit, estimate_delays, fit_lips
from avtts.corpus.find import find_corpus
from avtts.corpus.records import NO_PICTURES, Corpus, Recording, Segment, count_recorded
from avtts.corpus.takes import CLIPPED, LONGEST_TRANSCRIPT, align_recording, read_transcript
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
PIECE, MOST_PIECES, PIECE_SEGMENTS = 15.0, 5, 3
"""The seconds of each place at which a long take is aligned, and what is taken from each."""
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
) -> Findings:
    """Open every recording and read every text. Try the sound and the face of a sample.

    With `transcribe` a recording needs no text, and without one its delay and noise are not tried.
    """
    corpus = find_corpus(folder)
    if transcribe:
        corpus = Corpus(corpus.recordings + corpus.wordless, corpus.faulty)
    cores = os.cpu_count() or 1
    faults: dict[Recording, str] = {}

    def tried(test: Callable[[Recording], Item], recording: Recording) -> Item | None:
        try:
            return test(recording)
        except UnusableRecording as error:
            faults[recording] = str(error)
            return None

    probes: dict[Recording, Probe] = {}
    with ThreadPoolExecutor(min(cores, 8)) as pool:
        opened = zip(
            corpus.recordings, pool.map(partial(tried, _opened), corpus.recordings), strict=True
        )
        for done, (recording, facts) in enumerate(opened, 1):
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
    closely = _spread([r for r in probes if r not in faults], SEEN_VIDEOS)
    noise: list[tuple[str, float]] = []
    fits: list[tuple[str, LipFit]] = []
    for recording in closely:
        duration, places = probes[recording].duration, min(SEEN_VIDEOS // len(closely), MOST_PIECES)
        segments = _some_segments(recording, duration, places, lexicon)
        noise += [(recording.name, segment.noise) for segment in segments]
        if pictures:
            tried(partial(_check_face, duration), recording)
        if pictures and recording not in faults:
            fits += [
                (recording.name, f) for f in tried(partial(_lip_fits, segments), recording) or ()
            ]
    seen = closely if pictures else []
    delays = estimate_delays([fit for _, fit in fits]) if fits else np.zeros(0)
    noisy_names = list(compress([name for name, _ in noise], are_noisy([db for _, db in noise])))
    corrections = describe_delays([name for name, _ in fits], delays.tolist()) + describe_noise(
        noisy_names
    )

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
        corrections=tuple(corrections),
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


def _check_face(duration: float, recording: Recording) -> None:
    from avtts.analysis.tracking import find_face
    from avtts.media.decode_pictures import read_frames

    assert recording.pictures
    frames = (next(read_frames(recording.pictures, at * duration), None) for at in FACE_MOMENTS)
    if not any(frame is not None and find_face(frame) is not None for frame in frames):
        raise UnusableRecording("no face was found in it")


def _some_segments(
    recording: Recording, duration: float, places: int, lexicon: Lexicon | None
) -> list[Segment]:
    """Align a clip, or some seconds at a few places in a long take."""
    pieces = [recording]
    if duration > LONGEST_PASS:
        starts = np.linspace(0, duration - PIECE, min(places, int(duration / PIECE))).round(2)
        pieces = [replace(recording, start=start, end=start + PIECE) for start in starts.tolist()]
    parts = (align_recording(piece, lexicon) for piece in pieces if piece.text)
    found = ([part for part in some if isinstance(part, Segment)] for some in parts)
    return [segment for some in found for segment in some[:PIECE_SEGMENTS]]


def _lip_fits(segments: Sequence[Segment], recording: Recording) -> list[LipFit]:
    """Raises `UnusableRecording` only if no segment shows moving lips."""
    from avtts.building.framing import PictureFormat
    from avtts.building.mouths import track_mouths

    assert recording.pictures
    times, fits, faults = [(s.start, s.end) for s in segments], [], []
    tracks = track_mouths(recording.pictures, times, PictureFormat(size=96))
    for segment, track in zip(segments, tracks, strict=True):
        try:
            if isinstance(track, UnusableRecording):
                raise track
            fits.append(fit_lips(segment, track.times, track.opening, track.movement))
        except UnusableRecording as error:
            faults.append(error)
    if faults and not fits:
        raise faults[0]
    return fits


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
