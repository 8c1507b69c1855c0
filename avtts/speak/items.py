"""The items of a batch, from a folder of texts, a table, or a list with one item a line."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files.folders import OWN, OutputFolder
from avtts.files.names import folded, name_problem
from avtts.sink.outputs import SOUND_FORMATS, VIDEO_FORMATS
from avtts.tables import read_rows
from avtts_frontend import TextError, read_document, read_text
from avtts_frontend.documents import DOCUMENT_SUFFIXES

log = logging.getLogger(__name__)

TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rmd", ".qmd", ".ssml")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
HEADER_LINES = 10
MAX_NAMED = 50
"""Of the files in a folder that are not read."""
_MEDIA_SUFFIX = re.compile(rf"(?i)\.({'|'.join(VIDEO_FORMATS + SOUND_FORMATS)})$")


@dataclass(frozen=True)
class Item:
    """One text, and the name of its files: a path within the output folder, with no extension."""

    name: str
    text: str
    source: str
    """Where it came from, for messages: a file, or a line of one."""
    problem: str = ""
    """Why it cannot be made, if that is known."""


def read_items(source: Path) -> list[Item]:
    """Every item of `source`. One that cannot be read or safely named comes with its problem."""
    if source.is_dir():
        items = _files(source)
    elif not source.exists():
        raise AvttsError(f"There is no file or folder {source}. Check the name.")
    elif source.suffix.lower() in TABLE_SUFFIXES:
        items = _rows(source)
    elif source.suffix.lower() in DOCUMENT_SUFFIXES:
        items = [_file(source, source.stem)]
    else:
        lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(source))]
        is_table = any(map(_is_header, lines[:HEADER_LINES]))  # Spreadsheets save TSV as .txt.
        items = _rows(source) if is_table else _lines(source, lines)
    if not items:
        raise AvttsError(
            f"There is nothing to say in {source}. Give a folder of .txt, .md or .docx files, "
            "a text file with one item a line, or a CSV with the columns name and text."
        )
    taken: dict[str, Item] = {}
    for place, item in enumerate(items):
        first = taken.setdefault(folded(item.name), item)
        problem = item.problem or name_problem(item.name)
        if first is not item and not problem:
            problem = f"{first.source} has the same name. Rename one of them."
        items[place] = replace(item, problem=problem)
    return items


def _files(folder: Path) -> list[Item]:
    """The texts and documents in a folder. Other files, unless avtts made them, are named."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_dir()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    texts = {path.with_suffix("") for path in paths if path.suffix.lower() in TEXT_SUFFIXES}
    outputs = {own.parent for own in folder.rglob(f"{OWN}*")}
    made = {place / name for place in outputs for name in OutputFolder(place, "").earlier()}
    items, others = [], []
    for path in (path for path in paths if path not in made):
        suffix, within = path.suffix.lower(), path.relative_to(folder)
        if suffix in TEXT_SUFFIXES or (
            suffix in DOCUMENT_SUFFIXES and path.with_suffix("") not in texts
        ):
            items.append(_file(path, within.with_suffix("").as_posix()))
        else:
            others.append(str(within))
    if others:
        more = f" and {len(others) - MAX_NAMED} more" * (len(others) > MAX_NAMED)
        log.warning("Not reading %s%s.", ", ".join(others[:MAX_NAMED]), more)
    return items


def _file(path: Path, name: str) -> Item:
    try:
        return Item(name, read_document(path), str(path))
    except (TextError, OSError) as error:
        return Item(name, "", str(path), str(error))


def _rows(table: Path) -> list[Item]:
    return [
        Item(_MEDIA_SUFFIX.sub("", row["name"]), row["text"], f"{table}, line {row.line}")
        for row in read_rows(table, ["name", "text"])
    ]


def _is_header(line: str) -> bool:
    return {"name", "text"} <= {cell.strip(' "') for cell in re.split(r"[\t,;|]", line.lower())}


def _lines(path: Path, lines: list[str]) -> list[Item]:
    filled = [(number, line) for number, line in enumerate(lines, start=1) if line]
    return [
        Item(f"{count:04}", line, f"{path}, line {number}")
        for count, (number, line) in enumerate(filled, start=1)
    ]
