"""Decide which of a folder's texts is meant for each of its recordings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from avtts.corpus.folder import Directory, Key, key_of, kind_of, name_of
from avtts.corpus.lists import (
    FESTIVAL_LIST,
    LIBRISPEECH_LIST,
    TABLES,
    WORKBOOKS,
    is_list,
    read_list,
)
from avtts.corpus.records import Unrecorded
from avtts.corpus.texts import READERS, SUBTITLES, read_words
from avtts.errors import AvttsError, UnusableRecording
from avtts.store.records import LeftOut

LIST_NAMES = ("transcripts", "transcript", "metadata", "prompts", "text")
SCRIPT_NAMES = ("script", "prompts", "transcript", "transcripts")
SCRIPTS = (".txt", *SUBTITLES)
NOTES = re.compile(r"readme|licen[cs]e|copying|notes?|consent", re.IGNORECASE)
QUALIFIER = re.compile(r"\.(?:[a-z]{2,3}(?:[-_]\w+)?|normali[sz]ed|original)$", re.IGNORECASE)
"""What may follow a recording's name in that of its text."""
NO_RECORDING = "it is in the list of transcripts, but there is no such recording"
NAMED_STRAYS = 20


class Rank(IntEnum):
    """The kinds of claim, from the strongest."""

    SUBTITLES = auto()
    TEXT = auto()
    ORIGINAL_TEXT = auto()
    LIST = auto()
    LAB = auto()
    TEXTGRID = auto()
    UNCLEAR_ROW = auto()
    SCRIPT = auto()
    EMPTY = auto()


class Claim(NamedTuple):
    """A text for a recording."""

    rank: Rank
    is_elsewhere: bool
    source: str
    text: str = ""
    fault: str = ""
    shared: bool = False
    speaker: str = ""


def find_claims(
    folder: Path, files: Sequence[Path], keys: Sequence[Key], guess: bool
) -> tuple[dict[Key, list[Claim]], list[LeftOut]]:
    """The texts that are meant for each recording, and the rows that find no recording.

    With `guess`, the only text or table is taken for the recordings', whatever its name.
    """
    directory = Directory(keys)
    claims: dict[Key, list[Claim]] = defaultdict(list)
    lists, loose = [], []

    def is_name(path: Path) -> Callable[[str], bool]:
        return lambda name: bool(directory.meant(key_of(name), key_of(path.parent)))

    for path in files:
        name = path.name.casefold()
        if kind_of(path) in READERS and (key := _owner(path, directory)):
            claims[key].append(_read(folder, path, _rank(path), key[:-1] != key_of(path.parent)))
        elif (
            name == FESTIVAL_LIST
            or name.endswith(LIBRISPEECH_LIST)
            or (path.stem.casefold() in LIST_NAMES and is_list(folder / path, is_name(path)))
        ):
            lists.append(path)
        elif kind_of(path) in (*SCRIPTS, *TABLES, *WORKBOOKS, ".list") and not NOTES.match(name):
            loose.append(path)
    # A workbook is read only to say that it must be saved as text.
    lists = [path for path in lists if kind_of(path) not in WORKBOOKS] or ([] if claims else lists)
    guess = guess and not lists and not claims
    if guess and all(is_list(folder / path, is_name(path)) for path in _one_family(loose)):
        lists = _one_family(loose)

    strays: list[LeftOut] = []
    for path in lists:
        home, source = key_of(path.parent), name_of(path)
        for name, text, speaker in read_list(folder / path, is_name(path)):
            found = directory.meant(key_of(name), home) if text else []
            if len(found) == 1:
                is_elsewhere = found[0][: len(home)] != home
                claim = Claim(Rank.LIST, is_elsewhere, source, text, speaker=speaker)
                claims[found[0]].append(claim)
            elif found:
                fault = f"'{name}' in {source} fits several recordings: add its folder"
                for key in found:
                    claims[key].append(Claim(Rank.UNCLEAR_ROW, True, source, fault=fault))
            elif text:
                strays.append(Unrecorded(name, NO_RECORDING))
    for key, claim in _scripts(folder, loose, keys, claims, guess and not lists):
        claims[key].append(claim)
    if len(strays) > NAMED_STRAYS:
        strays = [Unrecorded(f"{strays[0].name} and {len(strays) - 1} more", NO_RECORDING)]
    return claims, strays


def strongest(claims: Sequence[Claim]) -> Claim:
    """The claim that wins, or `UnusableRecording` if it has a fault or an equal rival."""
    best = min(claims)
    if best.fault:
        raise UnusableRecording(best.fault)
    for other in claims:
        if other[:2] == best[:2] and other.text.split() != best.text.split():
            sources = " and ".join(dict.fromkeys([best.source, other.source]))
            raise UnusableRecording(f"it has two different texts, in {sources}: keep one")
    return best


def _one_family(loose: Sequence[Path]) -> list[Path]:
    """The only file, or else the parts into which a list was split to train a model."""
    parts = re.compile(r"(?<![a-z])(train|val|valid|eval|dev|test)(?![a-z])", re.IGNORECASE)
    return list(loose) if len(loose) == 1 else [path for path in loose if parts.search(path.stem)]


def _owner(path: Path, directory: Directory) -> Key | None:
    """The recording that a text is named after: take.txt, take.mp4.txt or take.en.srt."""
    for stem in (path.stem, QUALIFIER.sub("", path.stem)):
        if len(found := directory.meant(key_of(stem), key_of(path.parent))) == 1:
            return found[0]
    return None


def _rank(path: Path) -> Rank:
    if path.name.casefold().endswith(".original.txt"):  # LibriTTS has a normalised one too.
        return Rank.ORIGINAL_TEXT
    ranks = {".txt": Rank.TEXT, ".lab": Rank.LAB, ".textgrid": Rank.TEXTGRID}
    return ranks.get(kind_of(path), Rank.SUBTITLES)


def _scripts(
    folder: Path,
    loose: Sequence[Path],
    keys: Sequence[Key],
    claims: Mapping[Key, object],
    guess: bool,
) -> Iterator[tuple[Key, Claim]]:
    """For each recording without words, the nearest script: one so named, or the only text."""
    texts = [path for path in loose if kind_of(path) in SCRIPTS]
    named = [path for path in texts if path.stem.casefold() in SCRIPT_NAMES]
    if not named and len(texts) == 1 and guess:
        named = texts
    scripts = {key_of(path.parent): _read(folder, path, Rank.SCRIPT, True) for path in named}
    wordless = [key for key in keys if key not in claims]
    for key in wordless:
        homes = (key[:depth] for depth in reversed(range(len(key))))
        if script := next((scripts[home] for home in homes if home in scripts), None):
            yield key, script._replace(shared=len(wordless) > 1)


def _read(folder: Path, path: Path, rank: Rank, is_elsewhere: bool) -> Claim:
    source = name_of(path)
    try:
        text = read_words(folder / path)
    except AvttsError as error:
        return Claim(rank, is_elsewhere, source, fault=str(error))
    if not text:
        return Claim(Rank.EMPTY, True, source, fault=f"{source} has no words")
    return Claim(rank, is_elsewhere, source, text)
