"""Read a list of recordings' names and texts: a reader for each layout."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from avtts.corpus.folder import key_of
from avtts.corpus.texts import read_limited, uncapitalised
from avtts.errors import AvttsError
from avtts.tables import MAX_BYTES, read_rows


class Entry(NamedTuple):
    """A row of a list."""

    name: str
    text: str
    speaker: str = ""


Rows = Iterator[Entry]

FESTIVAL_LIST = "txt.done.data"
LIBRISPEECH_LIST = ".trans.txt"
TABLES, WORKBOOKS = (".tsv", ".csv"), (".xlsx", ".ods", ".numbers")

_NAME_HEADINGS = "id,file,filename,file path,path,clip,recording,utterance id,audio,audio file"
_NAMES = {
    "name": (*_NAME_HEADINGS.split(","), "video", "wav", "wav filename"),
    "text": ("transcript", "transcription", "sentence", "words", "prompt", "script"),
    "spoken": ("normalized text", "normalised text", "normalized transcription"),
    "speaker": ("speaker id", "speaker name", "spk", "spk id", "client id", "talker", "reader"),
}
_FESTIVAL_ROW = re.compile(r'\(\s*([^"\s][^"]*)"(.*)"\s*\)')
_MORE_CELLS = [f"cell {number}" for number in range(4, 10)]
_LANGUAGE = r"EN|en|[a-z]{2}[-_][A-Za-z]{2}"
_LABEL = re.compile(rf"[\d.]*|\S*(?:_|[A-Za-z]\d)\w*|{_LANGUAGE}")
"""A number, a name such as p225 or speaker_a, or a language's code."""
_NO_SPEAKER = re.compile(rf"|\d*[.,:][\d.,:]+|{_LANGUAGE}")
"""An empty cell, a time, or a language's code."""


def read_list(path: Path, is_name: Callable[[str], bool]) -> list[Entry]:
    """The rows of a list. `is_name` says whether there is such a recording."""
    if path.name.casefold() == FESTIVAL_LIST:
        return list(_festival_rows(path))
    text = "" if path.suffix.lower() in WORKBOOKS else read_limited(path, MAX_BYTES)
    if _most_lines_hold("|", text):
        return _with_headed_speakers(path, list(_barred_rows(path, is_name)))
    if path.name.casefold().endswith(LIBRISPEECH_LIST):
        return [row._replace(speaker=_librispeech_reader(row.name)) for row in _spaced_rows(text)]
    has_tabs = _most_lines_hold("\t", text)
    if not has_tabs and path.suffix.lower() not in TABLES + WORKBOOKS:
        return list(_spaced_rows(text))
    rows = list(_table_rows(path, spare_cells=has_tabs))
    # Without a header, the text may come first.
    swapped = [Entry(text, name, speaker) for name, text, speaker in rows]
    rows = max(rows, swapped, key=lambda rows: sum(is_name(row.name) for row in rows[:100]))
    return _with_headed_speakers(path, rows)


def is_list(path: Path, is_name: Callable[[str], bool]) -> bool:
    """Whether a file has a name before each text, and is not a plain script."""
    if path.suffix.lower() not in (".txt", ".list", ""):
        return path.suffix.lower() in TABLES + WORKBOOKS
    text = read_limited(path, MAX_BYTES)
    # A number before a line, or a word that happens to name a recording, makes no list.
    names = [row.name for row in _spaced_rows(text) if re.search(r"[^\d.):]", row.name)]
    is_spaced = 2 * len({*filter(is_name, names)}) > max(len(text.strip().splitlines()), 2)
    return is_spaced or _most_lines_hold("|", text) or _most_lines_hold("\t", text)


def _most_lines_hold(separator: str, text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return 2 * sum(separator in line for line in lines) > len(lines)


def _table_rows(path: Path, spare_cells: bool) -> Rows:
    """A spreadsheet's. After a tab a third cell is spare, but after a comma it may be text."""
    optional = ["cell 3", *_MORE_CELLS] if spare_cells else []
    rows = read_rows(path, ["name", "text"], optional, aliases=_NAMES, headerless=True)
    speakers = _speaker_column([[row[heading] for row in rows] for heading in optional])
    for row, speaker in zip(rows, speakers, strict=False):
        yield Entry(row["name"], row["text"], speaker)


def _barred_rows(path: Path, is_name: Callable[[str], bool]) -> Rows:
    """LJSpeech's name|text|spoken text, and its kin, which add a speaker or a language."""
    headings = ["name", "text", "spoken", *_MORE_CELLS]
    rows = read_rows(path, headings[:2], headings[2:], aliases=_NAMES, headerless=True)
    columns = [[row[heading] for row in rows] for heading in headings]
    names = max(columns, key=lambda column: len({*filter(is_name, column[:100])}))
    columns.remove(names)
    worded = _text_columns(columns)
    speakers = _speaker_column([column for column in columns if column not in worded])
    for name, speaker, *texts in zip(names, speakers, *worded, strict=False):
        yield Entry(name, next(filter(None, reversed(texts)), ""), speaker)


def _text_columns(columns: Sequence[list[str]]) -> list[list[str]]:
    """Those that hold the words. The others hold labels, or far fewer words."""

    def wordiness(column: list[str]) -> float:
        cells = [cell for cell in column if cell]
        if all(map(_LABEL.fullmatch, cells)):
            return 0.0
        repeats = 2 * len(set(cells)) <= len(cells)
        return sum(len(cell.split()) for cell in cells) / len(cells) / (10 if repeats else 1)

    scores = list(map(wordiness, columns))
    chosen = [c for c, score in zip(columns, scores, strict=True) if score > 0.5 * max(scores)]
    return chosen or [columns[0]]


def _speaker_column(columns: Sequence[list[str]]) -> Iterable[str]:
    """Of the spare columns of a list with no header, the first in which most cells are labels."""
    for column in columns:
        labels = [key_of(cell) for cell in column if not _NO_SPEAKER.fullmatch(cell)]
        recur = len(set(labels)) <= max(0.75 * len(labels), 2)  # Serial numbers do not.
        if recur and 2 * len(labels) > len(column):
            return column
    return repeat("")


def _with_headed_speakers(path: Path, rows: list[Entry]) -> list[Entry]:
    """The rows with the speakers of a column that is headed so, if there is one."""
    try:
        headed = read_rows(path, ["name", "text", "speaker"], aliases=_NAMES)
    except AvttsError:
        return rows
    speakers = {row["name"]: row["speaker"] for row in headed}
    return [row._replace(speaker=speakers.get(row.name, "")) for row in rows]


def _librispeech_reader(name: str) -> str:
    parts = re.fullmatch(r"(\d+)-\d+-\d+", name)  # The reader, the chapter, the utterance.
    return parts[1] if parts else ""


def _spaced_rows(text: str) -> Rows:
    """LibriSpeech's and Kaldi's: a name, a space, and the words."""
    rows = (line.split() for line in text.splitlines())
    return (Entry(row[0], uncapitalised(" ".join(row[1:]))) for row in rows if row)


def _festival_rows(path: Path) -> Rows:
    for number, line in enumerate(map(str.strip, read_limited(path, MAX_BYTES).splitlines()), 1):
        if row := _FESTIVAL_ROW.fullmatch(line):
            yield Entry(row[1].strip(), re.sub(r"\\(.)", r"\1", row[2]))
        elif line.startswith("("):
            raise AvttsError(f'{path}, line {number}: write each row as ( name "Its words." )')
