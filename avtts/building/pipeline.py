"""From a folder of recordings to a voice: align, analyse, store, index."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from avtts.aligner import doubted
from avtts.building.cache import Cache
from avtts.building.corpus_filter import CorpusFilter
from avtts.building.signals import (
    Utterance,
    VoiceFormat,
    analyse_utterances,
    cached_mouth,
    cached_sound,
    utterance_of,
)
from avtts.building.words import align_corpus
from avtts.corpus.find import find_corpus
from avtts.corpus.records import NO_PICTURES
from avtts.errors import AvttsError
from avtts.indexing.index import write_index
from avtts.jobs import open_workers
from avtts.progress import Progress, no_progress
from avtts.store.left_out import save_left_out
from avtts.store.media import Media, MediaWriter
from avtts.store.records import LeftOut
from avtts.store.revision import check_replaceable, revise
from avtts.store.sound import voice_sample_rate
from avtts_frontend import Lexicon

PathName = str | PathLike[str]


@dataclass(frozen=True)
class BuiltVoice:
    """What a build made. It can stand wherever the voice's path can."""

    path: Path
    recordings: int
    """How many recordings the voice uses, in whole or in part."""
    minutes: float
    pictures: bool
    left_out: tuple[LeftOut, ...]
    cache: Path

    def __fspath__(self) -> str:
        return str(self.path)


def build_voice(
    corpus: PathName,
    output: PathName,
    *,
    jobs: int | None = None,
    lexicon: Lexicon | PathName | None = None,
    background: PathName | None = None,
    size: int | None = None,
    compact: bool = False,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> BuiltVoice:
    """Make the voice `output` from the recordings in the folder `corpus`.

    The work goes to `jobs` processes (by default, one a core), or to the Dask `scheduler`.
    `background` is a clip of the speaker at rest, and `size` the greatest height of the picture
    in pixels. A `compact` voice is several times smaller, with slightly lossy sound.
    A voice that is already at `output` stays usable until the new one is whole.
    """
    voice = Path(output).resolve()
    clip = None if background is None else Path(background).resolve()
    check_replaceable(Path(output))
    if lexicon is not None and not isinstance(lexicon, Lexicon):
        lexicon = Lexicon.load(Path(lexicon))
    found = find_corpus(Path(corpus).absolute())
    pictures = None
    if found.filmed:
        from avtts.building.pictures import plan_pictures

        pictures = plan_pictures(size, compact, clip)
    elif found.recordings and (clip or size):
        raise AvttsError(
            f"Most recordings in {corpus} have no pictures, so the voice will have no face. "
            "Leave out the background and the size."
        )

    with revise(voice) as revision, Cache.of_voice(voice) as cache:
        with open_workers(jobs, scheduler) as workers:
            sources = align_corpus(found.recordings, lexicon, cache, workers, progress)
            usable = _believable(CorpusFilter(sources, found.left_out), found.filmed)
            sample_rate = voice_sample_rate(source.sample_rate for source, _ in usable.kept)
            format = VoiceFormat(sample_rate, compact, pictures)
            tried = _utterances(usable, format)
            usable = usable.without(analyse_utterances(tried, format, cache, workers, progress))
        if pictures:
            usable = usable.without(_strangers(_utterances(usable, format), cache))
        folder = revision.new_folder("media")
        _write_media(folder, usable, format, clip, cache, progress)
        progress("Indexing", 0, 1)
        write_index(Media(folder), revision.new_folder("index"))
        revision.commit()
        save_left_out(voice, usable.left_out)
        used = {part.key for source in sources for part in (source, *source.pieces)}
        cache.prune(used.union(*(utterance.keys.values() for utterance in tried)))
    return BuiltVoice(
        path=Path(output),
        recordings=sum(bool(source.segments) for source in usable.sources),
        minutes=sum(segment.end - segment.start for _, segment in usable.kept) / 60,
        pictures=bool(pictures),
        left_out=tuple(usable.left_out),
        cache=cache.folder,
    )


def _believable(usable: CorpusFilter, needs_pictures: bool) -> CorpusFilter:
    """Leave out, before the costly analysis, what is already known to be of no use."""
    reasons = doubted([segment.alignment for _, segment in usable.kept])
    for place, (source, _) in enumerate(usable.kept):
        if needs_pictures and not source.recording.pictures:
            reasons[place] = NO_PICTURES
    return usable.without(reasons)


def _utterances(usable: CorpusFilter, format: VoiceFormat) -> list[Utterance]:
    return [utterance_of(source, segment, format) for source, segment in usable.kept]


def _strangers(utterances: Sequence[Utterance], cache: Cache) -> dict[int, str]:
    from avtts.analysis.identity import strangers

    identities = [cache.load(u.keys["mouth"], "identity")["identity"] for u in utterances]
    return dict.fromkeys(map(int, strangers(identities)), "it shows another person")


def _write_media(
    folder: Path,
    usable: CorpusFilter,
    format: VoiceFormat,
    background: Path | None,
    cache: Cache,
    progress: Progress,
) -> None:
    pictures = None
    if format.pictures:
        from avtts.building.pictures import PictureWriter

        pictures = PictureWriter(folder, format.pictures, format.sample_rate)
    utterances = _utterances(usable, format)
    with MediaWriter(folder, format.sample_rate, format.compact) as media:
        for done, utterance in enumerate(utterances):
            recording, segment = utterance.source.recording, utterance.segment
            sound = cached_sound(utterance, cache)
            first = media.add(recording.name, segment.start, segment.text, segment.alignment, sound)
            if pictures and recording.pictures:
                mouth = cached_mouth(utterance, cache)
                pictures.add(mouth, first, recording.pictures, segment.start)
            progress("Storing", done + 1, len(utterances))
        if pictures:
            pictures.finish(background)
        media.finish(pictures=bool(pictures))
