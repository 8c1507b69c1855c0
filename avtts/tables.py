"""Tables as people and spreadsheets save them: the one reader, and the one writer."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files import whole_file
from avtts_frontend import read_text

MAX_BYTES = 100_000_000
MAX_ROWS = 2_000_000
MAX_TITLE_ROWS = 100
"""The header must be among this many first rows that hold anything."""

_SEPARATORS = "\t|;,"  # The earlier, the less likely to be a part of the text.
_NO_SEPARATOR = "\x1f"
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_DECLARATION = re.compile(r'\A"?sep=(.)"?[\t;,]*(?=[\r\n])', re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = re.compile(r"'*\s*[=+\-@]")

_Values = Iterable[Sequence[object] | Mapping[str, object]]
_Record = tuple[int, list[str]]  # A line number and the cells that start on it.


@dataclass(frozen=True)
class _Table:
    path: Path
    positions: dict[str, int | None]
    records: list[_Record]

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks in those of the table's numbers that can be read in one way only."""
        cells = {cell for _, cells in self.records for cell in cells}
        plain = (c for c in cells if _NUMBER.fullmatch(c) and not _MAYBE_THOUSANDS.fullmatch(c))
        return {mark for cell in plain for mark in ".," if mark in cell}


@dataclass(frozen=True, slots=True, repr=False)
class Row:
    """One row. `row[column]` is its text without outer spaces, or "" where it has none."""

    line: int
    _cells: list[str]
    _table: _Table

    def __getitem__(self, column: str) -> str:
        position = self._table.positions[column]
        return "" if position is None or position >= len(self._cells) else self._cells[position]

    def __contains__(self, column: str) -> bool:
        """Whether the table has this optional column."""
        return self._table.positions[column] is not None

    def missing(self, column: str) -> bool:
        """Whether the cell is empty, or says so as statistics programs do: NA, NaN, null."""
        return self[column].casefold() in _MISSING

    def number(self, column: str) -> float:
        """The cell as a finite number, written with a decimal point or a decimal comma."""
        text = self[column].replace("−", "-")
        if not _NUMBER.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
            found = repr(self[column][:40]) if text else "empty"
            raise self.error(f"{column} is {found}. Write a plain number, such as 3 or -1.5.")
        if _MAYBE_THOUSANDS.fullmatch(text):
            marks = self._table.decimal_marks or {"."}
            if not any(mark in text for mark in marks) or ("," in text and "." in marks):
                raise self.error(
                    f"{column} is {text!r}, which may mean {value:.3f} or {value * 1000:.0f}. "
                    "Use one decimal mark throughout, and no thousands separator."
                )
        return value

    def error(self, message: str) -> AvttsError:
        """An error to raise, which names this row's file and line."""
        return _error(self._table.path, self.line, message)


def read_rows(
    path: Path,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Mapping[str, Sequence[str]] | None = None,
    headerless: bool = False,
) -> list[Row]:
    """Read the named columns of a table separated by commas, semicolons, tabs or bars.

    Names match whatever their case, spaces and punctuation, and `aliases` gives a column's other
    names. Other columns, empty rows, a title and repeats of the header are passed over. With
    `headerless`, a table that has no header holds `columns` and then `optional`, in order.
    """
    text = _text_of(path)
    declared = _DECLARATION.match(text)
    separators = declared[1] if declared else _SEPARATORS
    text = text[declared.end() :] if declared else text
    wanted = [*columns, *optional]
    names = {_key(alias): column for column in wanted for alias in (aliases or {}).get(column, ())}
    names |= {_key(column): column for column in wanted}
    heads = {s: list(islice(_split(text, s), MAX_TITLE_ROWS)) for s in separators}
    if not any(heads.values()):
        raise AvttsError(f"{path} is empty. It needs the columns {', '.join(columns)}.")

    def likeness(cells: list[str]) -> tuple[int, int, int]:
        found = {names[key] for key in map(_key, cells) if key in names}
        return len(found.intersection(columns)), len(found), len(cells)

    separator, header_line, header = max(
        ((s, line, cells) for s, head in heads.items() for line, cells in head),
        key=lambda candidate: likeness(candidate[2]),
    )
    if headerless and likeness(header)[0] < len(columns):
        separator = _usual_separator(heads, len(columns))
        header_line, header = 0, wanted
    elif len(header) == 1 and not declared:
        separator = _NO_SEPARATOR
    positions = {column: _position(path, header, column, names) for column in wanted}
    if lacking := [column for column in columns if positions[column] is None]:
        seen = header if likeness(header)[1] else heads[separators[-1]][0][1]
        raise AvttsError(
            f"{path} has no column named {' or '.join(map(repr, lacking))}. Its header must name "
            f"{', '.join(columns)}; it reads {', '.join(filter(None, seen))[:200]!r}."
        )

    table = _Table(path, positions, [])
    for line, cells in _records(path, text, separator):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            raise _error(
                path,
                line,
                f"there are more cells than the table's {len(header)} columns. "
                f"Put double quotes around a cell that holds {separator!r}.",
            )
        table.records.append((line, cells))
    return [Row(line, cells, table) for line, cells in table.records]


def write_table(path: Path, columns: Sequence[str], rows: _Values) -> None:
    """Write a CSV file, whole or not at all. A row is a sequence, or a mapping from columns."""
    with whole_file(path) as draft:
        draft.write_bytes(csv_bytes(columns, rows))


def csv_bytes(columns: Sequence[str], rows: _Values, *, header: bool = True) -> bytes:
    """A table as CSV in UTF-8. None and NaN become empty cells.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which `read_rows`
    takes off again.
    """
    text = io.StringIO()
    writer = csv.writer(text)
    for row in chain([columns] if header else [], rows):
        writer.writerow(map(_harmless, map(row.get, columns) if isinstance(row, Mapping) else row))
    return text.getvalue().encode()


def _harmless(value: object) -> object:
    if isinstance(value, str | Path):
        text = str(value)
        return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
    return None if value != value else value


def _error(path: Path, line: int, message: str) -> AvttsError:
    return AvttsError(f"{path}, line {line}: {message}")


def _text_of(path: Path) -> str:
    if path.suffix.lower() in _WORKBOOKS:
        raise AvttsError(f"{path} is a workbook. Save the sheet as CSV, and give that file.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise AvttsError(f"{path} is over {MAX_BYTES // 10**6} MB, a table's limit. Split it.")
        return read_text(path)
    except OSError as error:
        raise AvttsError(f"Cannot read {path}: {error.strerror}. Check the name.") from error


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name[:100].casefold()))


def _position(path: Path, header: list[str], column: str, names: dict[str, str]) -> int | None:
    """Where the header has a column: under its own name, or else under an alias."""
    keys = list(map(_key, header))
    found = [i for i, key in enumerate(keys) if key == _key(column)]
    found = found or [i for i, key in enumerate(keys) if names.get(key) == column]
    if len(found) > 1:
        both = " and ".join(repr(header[i]) for i in found)
        raise AvttsError(f"{path} has the columns {both}. Keep one of them for {column}.")
    return found[0] if found else None


def _usual_separator(heads: dict[str, list[_Record]], width: int) -> str:
    """The separator that gives the most rows their `width` cells, in a table with no header."""
    full = {s: sum(len(cells) >= max(width, 2) for _, cells in head) for s, head in heads.items()}
    best = max(full, key=lambda s: full[s] / max(len(heads[s]), 1))
    return best if width > 1 or (full[best] and best in "\t|") else _NO_SEPARATOR


class _BadQuote(Exception):
    """Its argument is the line on which the cell starts."""


def _split(
    text: str, separator: str, strict: bool = False, quote: bool = True
) -> Iterator[_Record]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=separator != " ",
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells):
                yield line, [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuote(line) from error


def _records(path: Path, text: str, separator: str) -> list[_Record]:
    """All rows. Lists with tabs or bars often leave quotation marks as they are in the text."""
    may_be_plain = separator not in ",;"
    try:
        records = list(islice(_split(text, separator, strict=True), MAX_ROWS + 1))
        plain = may_be_plain and any("\n" in c and separator in c for _, r in records for c in r)
    except _BadQuote as error:
        if not may_be_plain:
            raise _error(
                path,
                error.args[0],
                "a quotation mark does not enclose a whole cell. Put the cell in double quotes, "
                "and double each quotation mark inside it.",
            ) from error
        plain = True
    if plain:
        records = list(islice(_split(text, separator, quote=False), MAX_ROWS + 1))
    if len(records) > MAX_ROWS:
        raise AvttsError(f"{path} has over {MAX_ROWS:,} rows, a table's limit. Split it.")
    return records
