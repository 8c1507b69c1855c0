"""From a folder of recordings to a voice: align, analyse, store, index."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

from avtts.aligner import doubted
from avtts.analysis.noise import are_noisy
from avtts.building.cache import Cache
from avtts.building.corpus_filter import CorpusFilter
from avtts.building.corrections import describe_delays, describe_noise
from avtts.building.lip_sync import track_in_step
from avtts.building.one_person import check_one_speaker, find_strangers
from avtts.building.signals import Analyser, Utterance, VoiceFormat, cached_mouth, cached_sound
from avtts.building.words import align_corpus
from avtts.corpus.find import find_corpus
from avtts.corpus.records import NO_PICTURES
from avtts.corpus.speakers import of_one_speaker
from avtts.corpus.transcribe import transcribe_corpus
from avtts.errors import AvttsError
from avtts.indexing.index import write_index
from avtts.jobs import Workers, open_workers
from avtts.progress import Progress, no_progress
from avtts.store.left_out import save_left_out
from avtts.store.media import Media, MediaWriter
from avtts.store.records import LeftOut
from avtts.store.revision import check_replaceable, revise
from avtts.store.sound import voice_sample_rate
from avtts_frontend import Lexicon

PathName = str | PathLike[str]

LONGEST_SOUND_DELAY = 10_000
"""Milliseconds."""
INDEXING = "Indexing"
"""The last stage. It reads no recording, and the voice changes only once its end is reported."""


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
    corrections: tuple[str, ...] = ()
    """The faults of the recordings that were corrected, in words."""
    transcripts: tuple[Path, ...] = ()
    """The files in which the recogniser's texts were saved."""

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
    transcribe: bool = False,
    sound_delay: float | None = None,
    noise: Literal["reduce", "keep"] = "reduce",
    speaker: str | None = None,
    same_person: bool = False,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> BuiltVoice:
    """Make the voice `output` from the folder of recordings, or the one recording, `corpus`.

    The work goes to `jobs` processes (by default, one a core), or to the Dask `scheduler`.
    `background` is a clip of the speaker at rest, and `size` the greatest height of the picture
    in pixels. A `compact` voice is several times smaller, with slightly lossy sound.
    With `transcribe`, a speech recogniser gives words to the recordings that have none.
    `sound_delay` is the milliseconds by which the sound is behind the picture; by default it is
    measured. Steady `noise` is reduced where there is some, unless it is to be kept.
    `speaker` chooses among those that the corpus's lists name. With `same_person`, no recording
    is taken for another person's by its face or its pitch.
    A voice that is already at `output` stays usable until the new one is whole.
    """
    voice = Path(output).resolve()
    clip = None if background is None else Path(background).resolve()
    check_replaceable(Path(output))
    _check_choices(sound_delay, noise)
    if lexicon is not None and not isinstance(lexicon, Lexicon):
        lexicon = Lexicon.load(Path(lexicon))
    found = of_one_speaker(find_corpus(Path(corpus).absolute()), speaker)
    transcripts: list[Path] = []
    if transcribe:
        spare = voice.with_name(f"{voice.name}.transcripts")
        found, transcripts = transcribe_corpus(found, spare, progress)
    pictures = None
    if found.filmed:
        from avtts.building.pictures import plan_pictures

        pictures = plan_pictures(size, compact, clip)
    elif found.recordings and (clip or size or sound_delay):
        raise AvttsError(
            f"Most recordings in {corpus} have no pictures, so the voice will have no face. "
            "Leave out the background, the size and the sound delay."
        )

    with (
        revise(voice) as revision,
        Cache.of_voice(voice) as cache,
        open_workers(jobs, scheduler) as workers,
    ):
        sources = align_corpus(found.recordings, lexicon, cache, workers, progress)
        usable = _believable(CorpusFilter(sources, found.left_out), found.filmed)
        sample_rate = voice_sample_rate(source.sample_rate for source, _ in usable.kept)
        format = VoiceFormat(sample_rate, compact, pictures)
        utterances = _utterances(usable, format, reduce_noise=noise == "reduce")

        analyser = Analyser(cache, workers, progress)
        reasons = analyser.analyse("sound", utterances)
        if pictures:
            seconds = None if sound_delay is None else sound_delay / 1000
            track = partial(analyser.analyse, "mouth")
            utterances, unseen = track_in_step(utterances, seconds, cache, track)
            strangers = {} if same_person else find_strangers(utterances, unseen, cache)
            reasons = strangers | unseen | reasons
        usable = usable.without(reasons)
        utterances = [u for place, u in enumerate(utterances) if place not in reasons]
        if not (pictures or same_person):
            check_one_speaker(utterances, cache)

        folder = revision.new_folder("media")
        _write_media(folder, utterances, clip, cache, workers, progress)
        progress(INDEXING, 0, 1)
        write_index(Media(folder), revision.new_folder("index"), workers)
        progress(INDEXING, 1, 1)
        revision.commit()
        save_left_out(voice, usable.left_out)
        used = {part.key for source in sources for part in (source, *source.pieces)}
        cache.prune(used.union(analyser.reasons))
    return BuiltVoice(
        path=Path(output),
        recordings=sum(bool(source.segments) for source in usable.sources),
        minutes=sum(segment.end - segment.start for _, segment in usable.kept) / 60,
        pictures=bool(pictures),
        left_out=tuple(usable.left_out),
        cache=cache.folder,
        corrections=_corrections(utterances),
        transcripts=tuple(transcripts),
    )


def _believable(usable: CorpusFilter, needs_pictures: bool) -> CorpusFilter:
    """Leave out, before the costly analysis, what is already known to be of no use."""
    reasons = doubted([segment.alignment for _, segment in usable.kept])
    for place, (source, _) in enumerate(usable.kept):
        if needs_pictures and not source.recording.pictures:
            reasons[place] = NO_PICTURES
    return usable.without(reasons)


def _check_choices(sound_delay: float | None, noise: str) -> None:
    if not abs(sound_delay or 0) <= LONGEST_SOUND_DELAY:
        raise AvttsError(
            f"The sound delay must be within {LONGEST_SOUND_DELAY} ms of zero, not {sound_delay}."
        )
    if noise not in ("reduce", "keep"):
        raise AvttsError(f"The choices for noise are 'reduce' and 'keep', not {noise!r}.")


def _utterances(usable: CorpusFilter, format: VoiceFormat, reduce_noise: bool) -> list[Utterance]:
    noisy = are_noisy([segment.noise for _, segment in usable.kept])
    return [
        Utterance(source, segment, format, is_noisy and reduce_noise)
        for (source, segment), is_noisy in zip(usable.kept, noisy, strict=True)
    ]


def _corrections(utterances: Sequence[Utterance]) -> tuple[str, ...]:
    names = [utterance.source.recording.name for utterance in utterances]
    noisy = [name for name, u in zip(names, utterances, strict=True) if u.noisy]
    return (*describe_delays(names, [u.sound_delay for u in utterances]), *describe_noise(noisy))


def _write_media(
    folder: Path,
    utterances: Sequence[Utterance],
    background: Path | None,
    cache: Cache,
    workers: Workers,
    progress: Progress,
) -> None:
    format, pictures = utterances[0].format, None
    if format.pictures:
        from avtts.building.pictures import PictureWriter

        pictures = PictureWriter(folder, format.pictures, format.sample_rate)
    with MediaWriter(folder, format.sample_rate, format.compact) as media:
        for done, utterance in enumerate(utterances):
            recording, segment = utterance.source.recording, utterance.segment
            sound = cached_sound(utterance, cache)
            first = media.add(recording.name, segment.start, segment.text, segment.alignment, sound)
            if pictures and recording.pictures:
                mouth, samples = cached_mouth(utterance, cache), range(first, first + sound.length)
                start = round(segment.start - utterance.sound_delay, 6)
                pictures.add(mouth, samples, recording.pictures, start)
            progress("Storing", done + 1, len(utterances))
        if pictures:
            pictures.finish(background, workers)
        media.finish(pictures=bool(pictures))
