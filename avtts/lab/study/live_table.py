"""A CSV copy of the answers, which grows by a row as each arrives."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files import whole_file
from avtts.tables import csv_bytes

_Rows = Iterable[Mapping[str, object]]

EDITED = "-edited-"
_HOW = "To leave somebody out, give --exclude to study analyse or fit."


def lacking_bytes(path: Path, columns: Sequence[str], rows: _Rows) -> int | None:
    """How much a copy of the answers lacks at its end, or None if it differs in another way.

    A copy from an earlier release may lack the last columns.
    """
    content = path.read_bytes()
    width = content.partition(b"\n")[0].count(b",") + 1
    table = csv_bytes(columns[:width], rows)
    return len(table) - len(content) if table.startswith(content) else None


class LiveTable:
    """Keeps a file equal to `all_rows()`, though a spreadsheet may hold it open or save over it."""

    def __init__(self, path: Path, columns: Sequence[str], all_rows: Callable[[], _Rows]) -> None:
        self.path = path
        self._columns = columns
        self._all_rows = all_rows
        self._stamp: tuple[int, int] | None = None
        self._rewrite()

    def append(self, row: Mapping[str, object]) -> None:
        """Add the newest of all rows. If that fails, the next call or the next start catches up."""
        try:
            if self._stamp and self._stamp == self._stamp_now():
                with self.path.open("ab") as file:
                    file.write(csv_bytes(self._columns, [row], header=False))
                self._stamp = self._stamp_now()
            else:
                self._rewrite()
        except (OSError, AvttsError):
            if self._stamp:
                print(f"Cannot update {self.path}. Close it; no answer is lost.", file=sys.stderr)
            self._stamp = None

    def _rewrite(self) -> None:
        rows = list(self._all_rows())
        lacking = lacking_bytes(self.path, self._columns, rows) if self.path.exists() else 0
        if lacking is None:
            names = (self.path.with_stem(f"{self.path.stem}{EDITED}{n}") for n in count(1))
            kept = self.path.rename(next(name for name in names if not name.exists()))
            print(f"{self.path} was edited. That version is now {kept}. {_HOW}", file=sys.stderr)
        elif lacking:
            print(f"{self.path} lacked some answers, which are back. {_HOW}", file=sys.stderr)
        with whole_file(self.path) as draft:
            draft.write_bytes(csv_bytes(self._columns, rows))
        self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns
