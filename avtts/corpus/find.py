"""Find the recordings of a folder, and the words of each."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from avtts.analysis.levels import SAMPLE_RATE, is_silent
from avtts.corpus.claims import find_claims, strongest
from avtts.corpus.folder import (
    MEDIA,
    VIDEO,
    Directory,
    Key,
    files_beside,
    key_of,
    kind_of,
    list_files,
    name_of,
)
from avtts.corpus.records import Corpus, Recording
from avtts.errors import AvttsError, UnusableRecording
from avtts.media.decode_sound import read_sound
from avtts.media.probe import probe
from avtts.store.records import LeftOut

LENGTH_TOLERANCE = 1.0
"""Seconds by which a silent video and its sound may differ in length."""


def find_corpus(corpus: Path) -> Corpus:
    """Pair each recording of a folder, or one file, with its words, or say why it has none."""
    corpus = Path(corpus)
    is_single = corpus.is_file()
    folder = corpus.parent if is_single else corpus
    found = files_beside(corpus) if is_single else list_files(folder)
    files = [path.relative_to(folder) for path in found]
    media: dict[Key, list[Path]] = defaultdict(list)
    recorded = [path for path in files if kind_of(path) in MEDIA]
    for path in sorted(recorded, key=lambda path: MEDIA.index(kind_of(path))):
        media[key_of(path)].append(path)
    filmed = _filmed(folder, [path for paths in media.values() for path in paths])
    _join_folders(folder, media, filmed)
    claims, strays = find_claims(folder, files, list(media), guess=not is_single)

    recordings, left_out = [], [] if is_single else strays
    speakers: dict[str, str] = {}
    for key, (path, *others) in media.items():
        name = name_of(path.with_suffix(""))
        if speaker := max((listed.speaker for listed in claims.get(key, ())), default=""):
            speakers[name] = speaker
        try:
            unfilmed = [other for other in others if other not in filmed]
            sound = _sound_for(folder, path, unfilmed) if path in filmed else path
            claim = strongest(claims[key]) if key in claims else None
        except UnusableRecording as error:
            left_out.append(LeftOut(name, str(error)))
            continue
        pictures = folder / path if path in filmed else None
        text, shared = (claim.text, claim.shared) if claim else ("", False)
        recordings.append(Recording(name, folder / sound, pictures, text, shared))
        left_out += (
            LeftOut(name_of(other), f"{name_of(path)} has the same name, and is used in its place")
            for other in others
            if other != sound
        )
    if not recordings and not left_out:
        raise AvttsError(f"There are no recordings in {folder}. Name the folder that holds them.")
    recordings.sort(key=lambda recording: recording.name)
    wordless = tuple(recording for recording in recordings if not recording.text)
    return Corpus(tuple(r for r in recordings if r.text), tuple(left_out), wordless, speakers)


def _filmed(folder: Path, paths: Sequence[Path]) -> set[Path]:
    """The files with pictures. A few stand for all, unless one of them is sound alone."""

    def has_pictures(path: Path) -> bool:
        try:
            return probe(folder / path).size is not None
        except UnusableRecording:
            return True

    videos = [path for path in paths if kind_of(path) in VIDEO]
    if all(map(has_pictures, videos[:: len(videos) // 10 + 1])):
        return set(videos)
    return set(filter(has_pictures, videos))


def _is_mute(path: Path) -> bool:
    return probe(path).sample_rate is None or is_silent(read_sound(path, SAMPLE_RATE, end=60))


def _join_folders(folder: Path, media: dict[Key, list[Path]], filmed: set[Path]) -> None:
    """Give each silent video in one folder the sound of the same name in another."""
    sounds = Directory(key for key, paths in media.items() if filmed.isdisjoint(paths))
    for key in [key for key, paths in media.items() if filmed.issuperset(paths)]:
        found = sounds.meant(key[-1:], key[:-1])
        with suppress(UnusableRecording):  # The build names the files that cannot be read.
            if len(found) == 1 and found[0] in media and _is_mute(folder / media[key][0]):
                media[key] += media.pop(found[0])


def _sound_for(folder: Path, video: Path, sounds: Sequence[Path]) -> Path:
    """A video's own sound if it has any, since only that is sure to be in step with it."""
    if not sounds or not _is_mute(folder / video):
        return video
    seen, heard = (probe(folder / path).duration for path in (video, sounds[0]))
    if abs(seen - heard) > LENGTH_TOLERANCE:
        raise UnusableRecording(
            f"its pictures last {seen:.1f} s and its sound {heard:.1f} s: "
            "trim them so that they start and end together"
        )
    return sounds[0]
