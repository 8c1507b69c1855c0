"""Read a list of recordings' names and texts: a reader for each layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from avtts.corpus.texts import read_limited, uncapitalised
from avtts.errors import AvttsError
from avtts.tables import MAX_BYTES, read_rows

Rows = Iterator[tuple[str, str]]

FESTIVAL_LIST = "txt.done.data"
LIBRISPEECH_LIST = ".trans.txt"
TABLES, WORKBOOKS = (".tsv", ".csv"), (".xlsx", ".ods", ".numbers")

_NAME_HEADINGS = "id,file,filename,file path,path,clip,recording,utterance id,audio,audio file"
_NAMES = {
    "name": (*_NAME_HEADINGS.split(","), "video", "wav", "wav filename"),
    "text": ("transcript", "transcription", "sentence", "words", "prompt", "script"),
    "spoken": ("normalized text", "normalised text", "normalized transcription"),
}
_FESTIVAL_ROW = re.compile(r'\(\s*([^"\s][^"]*)"(.*)"\s*\)')
_MORE_CELLS = [f"cell {number}" for number in range(4, 10)]
_LABEL = re.compile(r"[\d.]*|\S*(?:_|[A-Za-z]\d)\w*|EN|en|[a-z]{2}[-_][A-Za-z]{2}")
"""A number, a name such as p225 or speaker_a, or a language's code."""


def read_list(path: Path, is_name: Callable[[str], bool]) -> list[tuple[str, str]]:
    """The name and text of each row. `is_name` says whether there is such a recording."""
    if path.name.casefold() == FESTIVAL_LIST:
        return list(_festival_rows(path))
    text = "" if path.suffix.lower() in WORKBOOKS else read_limited(path, MAX_BYTES)
    if _most_lines_hold("|", text):
        return list(_barred_rows(path, is_name))
    has_tabs = _most_lines_hold("\t", text)
    if not has_tabs and path.suffix.lower() not in TABLES + WORKBOOKS:
        return list(_spaced_rows(text))
    rows = list(_table_rows(path, spare_cells=has_tabs))
    swapped = [(text, name) for name, text in rows]  # Without a header, the text may come first.
    return max(rows, swapped, key=lambda rows: sum(is_name(name) for name, _ in rows[:100]))


def is_list(path: Path, is_name: Callable[[str], bool]) -> bool:
    """Whether a file has a name before each text, and is not a plain script."""
    if path.suffix.lower() not in (".txt", ".list", ""):
        return path.suffix.lower() in TABLES + WORKBOOKS
    text = read_limited(path, MAX_BYTES)
    # A number before a line, or a word that happens to name a recording, makes no list.
    names = [name for name, _ in _spaced_rows(text) if re.search(r"[^\d.):]", name)]
    is_spaced = 2 * len({*filter(is_name, names)}) > max(len(text.strip().splitlines()), 2)
    return is_spaced or _most_lines_hold("|", text) or _most_lines_hold("\t", text)


def _most_lines_hold(separator: str, text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return 2 * sum(separator in line for line in lines) > len(lines)


def _table_rows(path: Path, spare_cells: bool) -> Rows:
    """A spreadsheet's. After a tab a third cell is spare, but after a comma it may be text."""
    optional = ["cell 3", *_MORE_CELLS] if spare_cells else []
    for row in read_rows(path, ["name", "text"], optional, aliases=_NAMES, headerless=True):
        yield row["name"], row["text"]


def _barred_rows(path: Path, is_name: Callable[[str], bool]) -> Rows:
    """LJSpeech's name|text|spoken text, and its kin, which add a speaker or a language."""
    headings = ["name", "text", "spoken", *_MORE_CELLS]
    rows = read_rows(path, headings[:2], headings[2:], aliases=_NAMES, headerless=True)
    columns = [[row[heading] for row in rows] for heading in headings]
    names = max(columns, key=lambda column: len({*filter(is_name, column[:100])}))
    columns.remove(names)
    for name, *texts in zip(names, *_text_columns(columns), strict=True):
        yield name, next(filter(None, reversed(texts)), "")


def _text_columns(columns: Sequence[list[str]]) -> list[list[str]]:
    """Those that hold the words. The others hold labels, or far fewer words."""

    def wordiness(column: list[str]) -> float:
        cells = [cell for cell in column if cell]
        if all(map(_LABEL.fullmatch, cells)):
            return 0.0
        repeats = len(cells) > 1 and len(set(cells)) == 1
        return sum(len(cell.split()) for cell in cells) / len(cells) / (10 if repeats else 1)

    scores = list(map(wordiness, columns))
    chosen = [c for c, score in zip(columns, scores, strict=True) if score > 0.5 * max(scores)]
    return chosen or [columns[0]]


def _spaced_rows(text: str) -> Rows:
    """LibriSpeech's and Kaldi's: a name, a space, and the words."""
    rows = (line.split() for line in text.splitlines())
    return ((row[0], uncapitalised(" ".join(row[1:]))) for row in rows if row)


def _festival_rows(path: Path) -> Rows:
    for number, line in enumerate(map(str.strip, read_limited(path, MAX_BYTES).splitlines()), 1):
        if row := _FESTIVAL_ROW.fullmatch(line):
            yield row[1].strip(), re.sub(r"\\(.)", r"\1", row[2])
        elif line.startswith("("):
            raise AvttsError(f'{path}, line {number}: write each row as ( name "Its words." )')
