"""Find the recordings of a folder, and the words of each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from avtts.analysis.levels import SAMPLE_RATE, is_silent
from avtts.corpus.folder import MEDIA, VIDEO, Directory, Key, key_of, list_files
from avtts.corpus.records import Corpus, Recording, Unrecorded
from avtts.corpus.transcripts import FESTIVAL_LIST, SUBTITLES, is_list, read_list, read_words
from avtts.errors import AvttsError, UnusableRecording
from avtts.media.decode_sound import read_sound
from avtts.media.probe import probe
from avtts.store.records import LeftOut

LIST_NAMES = ("transcripts", "transcript", "metadata", "prompts")
TABLES = (".tsv", ".csv", ".xlsx", ".ods", ".numbers")
SCRIPT_NAMES = ("script", "prompts", "transcript", "transcripts")
NOTES = re.compile(r"readme|licen[cs]e|copying|notes?|consent", re.IGNORECASE)
LENGTH_TOLERANCE = 1.0
"""Seconds by which a silent video and its sound may differ in length."""
NO_TEXT = "it has no text: put its words in a .txt file of the same name, or in transcripts.tsv"
NO_RECORDING = "it is in the list of transcripts, but there is no such recording"
NAMED_STRAYS = 20


class _Claim(NamedTuple):
    """A text for a recording. The lowest rank wins."""

    rank: tuple[int, bool]
    source: str
    text: str = ""
    fault: str = ""
    shared: bool = False


def find_corpus(folder: Path) -> Corpus:
    """Pair each recording under `folder` with its words, or say why it has none."""
    folder = Path(folder)
    files = [path.relative_to(folder) for path in list_files(folder)]
    media: dict[Key, list[Path]] = defaultdict(list)
    recorded = [path for path in files if _kind(path) in MEDIA]
    for path in sorted(recorded, key=lambda path: MEDIA.index(_kind(path))):
        media[key_of(path)].append(path)
    filmed = _filmed(folder, [path for paths in media.values() for path in paths])
    _join_folders(folder, media, filmed)
    claims, left_out = _claims(folder, files, list(media))

    recordings = []
    for key, (path, *others) in media.items():
        name = _name(path.with_suffix(""))
        try:
            unfilmed = [other for other in others if other not in filmed]
            sound = _sound_for(folder, path, unfilmed) if path in filmed else path
            claim = _chosen(claims.get(key, []))
        except UnusableRecording as error:
            left_out.append(LeftOut(name, str(error)))
            continue
        pictures = folder / path if path in filmed else None
        recordings.append(Recording(name, folder / sound, pictures, claim.text, claim.shared))
        left_out += (
            LeftOut(_name(other), f"{_name(path)} has the same name, and is used in its place")
            for other in others
            if other != sound
        )
    if not recordings and not left_out:
        raise AvttsError(f"There are no recordings in {folder}. Name the folder that holds them.")
    return Corpus(
        tuple(sorted(recordings, key=lambda recording: recording.name)),
        tuple(sorted(left_out, key=lambda part: part.name)),
    )


def _kind(path: Path) -> str:
    return path.suffix.lower()


def _name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix()).encode(errors="replace").decode()


def _filmed(folder: Path, paths: Sequence[Path]) -> set[Path]:
    """The files with pictures. A few stand for all, unless one of them is sound alone."""

    def has_pictures(path: Path) -> bool:
        try:
            return probe(folder / path).size is not None
        except UnusableRecording:
            return True

    videos = [path for path in paths if _kind(path) in VIDEO]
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


def _claims(
    folder: Path, files: Sequence[Path], keys: Sequence[Key]
) -> tuple[dict[Key, list[_Claim]], list[LeftOut]]:
    """The texts that are meant for each recording, and the rows that find no recording."""
    directory = Directory(keys)
    claims: dict[Key, list[_Claim]] = defaultdict(list)
    strays: list[LeftOut] = []
    lists, loose = [], []
    for path in files:
        if _kind(path) in (".txt", *SUBTITLES) and (key := _owner(path, directory)):
            rank = (0 if _kind(path) in SUBTITLES else 1, key[:-1] != key_of(path.parent))
            claims[key].append(_read(folder, path, rank))
        elif path.name.casefold() == FESTIVAL_LIST or (
            path.stem.casefold() in LIST_NAMES and _is_table(folder / path)
        ):
            lists.append(path)
        elif _kind(path) in (".txt", *SUBTITLES, *TABLES) and not NOTES.match(path.name):
            loose.append(path)
    # A workbook is read only to say that it must be saved as text.
    lists = [path for path in lists if _kind(path) not in TABLES[2:]] or (
        lists if not claims else []
    )
    if not lists and not claims and len(loose) == 1 and _is_table(folder / loose[0]):
        lists = [loose.pop()]

    for path in lists:
        home = key_of(path.parent)
        for name, text in _rows(folder / path, directory, home):
            found = directory.meant(key_of(name), home) if text else []
            if len(found) == 1:
                claims[found[0]].append(
                    _Claim((2, found[0][: len(home)] != home), _name(path), text)
                )
            elif found:
                fault = f"'{name}' in {_name(path)} fits several recordings: add its folder"
                for key in found:
                    claims[key].append(_Claim((3, True), _name(path), fault=fault))
            elif text:
                strays.append(Unrecorded(name, NO_RECORDING))
    for key, claim in _scripts(folder, loose, keys, claims):
        claims[key].append(claim)
    if len(strays) > NAMED_STRAYS:
        strays = [Unrecorded(f"{strays[0].name} and {len(strays) - 1} more", NO_RECORDING)]
    return claims, strays


def _rows(path: Path, directory: Directory, home: Key) -> list[tuple[str, str]]:
    """Each name with its text. In a list without a header, the names may be the second column."""
    rows = list(read_list(path))
    return max(
        (rows, [(text, name) for name, text in rows]),
        key=lambda rows: sum(bool(directory.meant(key_of(name), home)) for name, _ in rows[:100]),
    )


def _is_table(path: Path) -> bool:
    return _kind(path) in TABLES or (_kind(path) == ".txt" and is_list(path))


def _owner(path: Path, directory: Directory) -> Key | None:
    """The recording that a text is named after: take.txt, take.mp4.txt or take.en.srt."""
    for stem in (path.stem, re.sub(r"\.[A-Za-z]{2,3}([-_]\w+)?$", "", path.stem)):
        if len(found := directory.meant(key_of(stem), key_of(path.parent))) == 1:
            return found[0]
    return None


def _scripts(
    folder: Path, loose: Sequence[Path], keys: Sequence[Key], claims: Mapping[Key, object]
) -> Iterator[tuple[Key, _Claim]]:
    """For each recording without words, the nearest script: one so named, or the only text."""
    texts = [path for path in loose if _kind(path) not in TABLES]
    named = [path for path in texts if path.stem.casefold() in SCRIPT_NAMES]
    if not named and len(texts) == 1 and not claims:
        named = texts
    scripts = {key_of(path.parent): _read(folder, path, (4, True)) for path in named}
    wordless = [key for key in keys if key not in claims]
    for key in wordless:
        homes = (key[:depth] for depth in reversed(range(len(key))))
        if script := next((scripts[home] for home in homes if home in scripts), None):
            yield key, script._replace(shared=len(wordless) > 1)


def _read(folder: Path, path: Path, rank: tuple[int, bool]) -> _Claim:
    try:
        text = read_words(folder / path)
    except AvttsError as error:
        return _Claim(rank, _name(path), fault=str(error))
    if not text:
        return _Claim((5, True), _name(path), fault=f"{_name(path)} has no words")
    return _Claim(rank, _name(path), text)


def _chosen(claims: Sequence[_Claim]) -> _Claim:
    if not claims:
        raise UnusableRecording(NO_TEXT)
    best = min(claims)
    if best.fault:
        raise UnusableRecording(best.fault)
    for other in claims:
        if other.rank == best.rank and other.text.split() != best.text.split():
            sources = " and ".join(dict.fromkeys([best.source, other.source]))
            raise UnusableRecording(f"it has two different texts, in {sources}: keep one")
    return best
