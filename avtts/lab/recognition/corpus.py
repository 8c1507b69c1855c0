"""The clips of a corpus that hold a vocabulary's words, aligned and tracked as for a voice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from avtts.aligner import doubted
from avtts.building.cache import Cache, cache_key
from avtts.building.framing import PictureFormat
from avtts.building.level import levelled
from avtts.building.signals import Utterance, VoiceFormat, cached_mouth
from avtts.building.words import align_corpus
from avtts.corpus.find import find_corpus
from avtts.errors import AvttsError, UnusableRecording
from avtts.jobs import Crashed, Workers
from avtts.lab.recognition.mouths import MOUTH_VERSION, mouth_of, watch
from avtts.lab.recognition.records import RATE, Clip, Mouth, Said
from avtts.media.decode_sound import read_segments
from avtts.progress import Progress
from avtts.store.records import LeftOut
from avtts_frontend import Lexicon
from avtts_frontend.features import word_ranges

JOB_UTTERANCES = 32
"""Of one long take. Each job has to decode its sound from the top."""
MOST_COPIES = 2
"""More files than this with one name and the same words are takes, such as `day3/yes.mp4`."""
_FORMAT = VoiceFormat(RATE, compact=False, pictures=PictureFormat())


@dataclass(frozen=True, eq=False)
class Source:
    """An aligned utterance that has not been tracked yet."""

    name: str
    """As a test set would name it."""
    utterance: Utterance
    words: tuple[Said, ...]

    @property
    def key(self) -> str:
        keys = self.utterance.key("sound"), self.utterance.key("mouth")
        return cache_key("mouth", "recognition", MOUTH_VERSION, *keys)

    @property
    def fingerprints(self) -> set[str]:
        """One that a renamed copy shares, and those that a re-encoded copy does."""
        content = f"{self.utterance.source.sound_digest} {self.utterance.segment.start:.0f}"
        return {content, *name_prints(self.name, self.words)}


def name_prints(name: str, words: Sequence[Said]) -> set[str]:
    """An utterance's words after its name, with and without its folders."""
    text = " ".join(said.word for said in words)
    return {f"/{name} {text}", f"{name.rpartition('/')[2]} {text}"}


def telling_prints(used: Sequence[Source], corpus: Sequence[Source]) -> frozenset[str]:
    """The fingerprints of the `used` sources, less the names that the corpus gives to many."""
    counts = Counter(mark for source in corpus for mark in name_prints(source.name, source.words))
    marks = (mark for source in used for mark in source.fingerprints)
    return frozenset(mark for mark in marks if counts[mark] <= MOST_COPIES)


def find_sources(
    corpus: Path,
    vocabulary: Sequence[str],
    lexicon: Lexicon | None,
    cache: Cache,
    workers: Workers,
    progress: Progress,
) -> tuple[list[Source], list[LeftOut]]:
    """The utterances that hold any of the words, and the recordings that cannot be aligned."""
    found = find_corpus(corpus.absolute())
    filmed = [recording for recording in found.recordings if recording.pictures]
    if not filmed:
        raise AvttsError(f"{corpus} has no videos with their words. Name a folder that does.")
    recordings = align_corpus(filmed, lexicon, cache, workers, progress)
    left_out = [LeftOut(r.recording.name, why) for r in recordings for why in r.reasons]
    sources = []
    for aligned in recordings:
        for number, segment in enumerate(aligned.segments, 1):
            phrases, bounds = segment.alignment.phrases, segment.alignment.bounds.tolist()
            texts = (word.text for phrase in phrases for word in phrase.words)
            words = tuple(
                Said(text, bounds[first], bounds[stop])
                for text, (first, stop) in zip(texts, word_ranges(phrases), strict=True)
            )
            name = aligned.recording.name + f"-{number:03}" * (len(aligned.segments) > 1)
            sources.append(Source(name, Utterance(aligned, segment, _FORMAT), words))
    doubts = doubted([source.utterance.segment.alignment for source in sources])
    left_out += [LeftOut(sources[place].name, why) for place, why in doubts.items()]
    # Copies of one file count once, so that none lies on both sides of a split.
    distinct = {
        source.key: source
        for place, source in enumerate(sources)
        if place not in doubts and any(said.word in vocabulary for said in source.words)
    }
    return list(distinct.values()), [*found.left_out, *left_out]


def read_clips(
    sources: Sequence[Source], cache: Cache, workers: Workers, progress: Progress
) -> tuple[dict[Source, Clip], list[LeftOut]]:
    """The sound and the mouth of each source, and the sources that have no usable mouth."""
    jobs = list(_jobs([source for source in sources if source.key not in cache]))
    reasons: dict[str, str] = {}
    for done, (job, result) in enumerate(workers.run(partial(_measure, cache), jobs), 1):
        if isinstance(result, Crashed):
            reasons |= {source.key: result.reason for source in job}
        progress("Tracking the mouth", done, len(jobs))
    clips, left_out = {}, []
    for source in sources:
        arrays = {} if source.key in reasons else cache.load(source.key)
        if reason := reasons.get(source.key) or str(arrays.get("unusable", "")):
            left_out.append(LeftOut(source.name, reason))
        else:
            sound = arrays.pop("sound")
            clips[source] = Clip(source.name, source.words, Mouth(**arrays), sound)
    return clips, left_out


def _jobs(sources: Sequence[Source]) -> Iterator[list[Source]]:
    by_take: dict[str, list[Source]] = {}
    for source in sources:
        by_take.setdefault(source.utterance.source.key, []).append(source)
    for of_take in by_take.values():
        for first in range(0, len(of_take), JOB_UTTERANCES):
            yield of_take[first : first + JOB_UTTERANCES]


def _measure(cache: Cache, job: list[Source]) -> None:
    times = [(source.utterance.segment.start, source.utterance.segment.end) for source in job]
    sounds = read_segments(job[0].utterance.source.recording.sound, RATE, times)
    for source, sound in zip(job, sounds, strict=True):
        try:
            arrays = _mouth(source.utterance, cache)._asdict() | {"sound": levelled(sound, RATE)}
        except UnusableRecording as error:
            arrays = {"unusable": np.array(str(error))}
        cache.save(source.key, arrays)


def _mouth(utterance: Utterance, cache: Cache) -> Mouth:
    """From the track that a build left in the cache, if there is one."""
    segment, path = utterance.segment, utterance.source.recording.pictures
    assert path
    if utterance.key("mouth") in cache and not cache.load(utterance.key("mouth"), "unusable"):
        return mouth_of(cached_mouth(utterance, cache), segment.start)
    return watch(path, segment.start, segment.end, segment.start)
