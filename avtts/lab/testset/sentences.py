"""The recorded sentences from which a set is made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from avtts.corpus.records import Corpus, Recording, Segment
from avtts.corpus.takes import align_recording
from avtts.errors import AvttsError
from avtts.store.records import Alignment, Block, LeftOut
from avtts_frontend import Lexicon


@dataclass(frozen=True)
class Original:
    """One sentence as the speaker said it."""

    name: str
    """The recording's, with a number after it if the recording holds several sentences."""
    recording: Recording
    segment: Segment

    @property
    def pictures(self) -> Path:
        assert self.recording.pictures
        return self.recording.pictures

    @property
    def block(self) -> Block:
        """What a voice must not use of the sentence's own recording."""
        if self.name == self.recording.name:
            return Block(self.name)
        return Block(self.recording.name, self.segment.start, self.segment.end)


def wording(alignment: Alignment) -> str:
    """The spoken words, with a space on each side of each: the same for every take of a text."""
    return f" {' '.join(word.text for phrase in alignment.phrases for word in phrase.words)} "


def drawn(corpus: Corpus, seed: int, lexicon: Lexicon | None) -> Iterator[Original | LeftOut]:
    """Every sentence of the corpus in the seed's order, aligned only when it is reached."""
    random = Random(seed)
    filmed = [recording for recording in corpus.recordings if recording.pictures]
    for recording in random.sample(filmed, len(filmed)):
        parts = _parts(recording, lexicon)
        yield from random.sample(parts, len(parts))


def named(
    corpus: Corpus, names: Sequence[str], lexicon: Lexicon | None
) -> Iterator[Original | LeftOut]:
    """The sentences of these names. The name of a long take stands for all of its sentences."""
    recordings = {recording.name: recording for recording in corpus.recordings}
    reasons = {left.name: left.reason for left in corpus.left_out}
    aligned: dict[str, list[Original | LeftOut]] = {}
    for name in names:
        recording = recordings.get(name) or recordings.get(name.rpartition("-")[0])
        if name in reasons and name not in recordings:
            yield LeftOut(name, reasons[name])
            continue
        if recording and recording.name not in aligned:
            aligned[recording.name] = _parts(recording, lexicon)
        parts = aligned[recording.name] if recording else []
        usable = [part for part in parts if isinstance(part, Original)]
        wanted = usable or parts if name in recordings else [p for p in usable if p.name == name]
        if not wanted:
            raise AvttsError(
                f'The corpus has no recording named "{name}". Give a name without its extension.'
            )
        yield from wanted


def _parts(recording: Recording, lexicon: Lexicon | None) -> list[Original | LeftOut]:
    if not recording.pictures:
        return [LeftOut(recording.name, "it has no pictures")]
    parts = list(align_recording(recording, lexicon))
    segments = [part for part in parts if isinstance(part, Segment)]
    originals = [
        Original(recording.name + f"-{number:03}" * (len(segments) > 1), recording, segment)
        for number, segment in enumerate(segments, 1)
    ]
    return [*originals, *(part for part in parts if isinstance(part, LeftOut))]
