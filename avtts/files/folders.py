"""Output folders, each with a record of what avtts wrote there."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from avtts.errors import AvttsError
from avtts.files.drafts import check_writable, draft_folder, names_in, put_in_place, whole_file
from avtts.files.outputs import Inputs
from avtts.files.unrecorded import OWN, unrecorded_outputs

RECORD = f"{OWN}-outputs.jsonl"
_CLUTTER = {OWN, ".DS_Store", "Thumbs.db", "desktop.ini"}
_REMEDY = "Choose another folder, or move that file away."


class _Entry(NamedTuple):
    """A line of the record."""

    name: str
    kind: str
    sha256: str
    recipe: str = ""


class OutputFolder:
    """Lets a writer replace its own earlier files in a folder, and no others.

    `kind` says what the writer makes, such as "a test set". Names are paths within the folder.
    """

    def __init__(self, path: Path, kind: str, inputs: Iterable[object] = ()) -> None:
        self.path, self._kind, self._inputs = path, kind, Inputs(inputs)
        self._entries: dict[str, list[_Entry]] = {}
        for entry in _read_record(path):
            self._entries.setdefault(entry.name, []).append(entry)
        self._saved = False

    def earlier(self) -> list[str]:
        """The files here that avtts wrote."""
        return [name for name in self._entries if (self.path / name).is_file()]

    def check(self, name: str) -> None:
        """Stop unless a file of this name may be written."""
        path = self.path / name
        if not os.path.lexists(path):
            return
        self._inputs.protect(path, [self.path / parent for parent in Path(name).parents])
        if name not in self._entries or not path.is_file():
            raise AvttsError(f"avtts did not write {path}, and will not replace it. {_REMEDY}")
        if (kind := self._entries[name][-1].kind) != self._kind:
            raise AvttsError(f"{self.path} holds {kind}, not {self._kind}. Choose another folder.")
        if self.is_edited(name):
            raise AvttsError(
                f"{path} has changed since avtts wrote it, so it will not be replaced. {_REMEDY}"
            )
        check_writable(path)

    def is_edited(self, name: str) -> bool:
        """Whether a file that is here differs from what avtts wrote."""
        return _digest(self.path / name) not in (entry.sha256 for entry in self._entries[name])

    def is_made_by(self, name: str, recipe: str) -> bool:
        """Whether the file is here, and was last put in place with this `recipe`."""
        entries = self._entries.get(name, [])
        if not entries or not (self.path / name).is_file() or entries[-1].recipe != recipe:
            return False
        # Several entries mean that a run was cut short, perhaps before the file was replaced.
        return len(entries) == 1 or _digest(self.path / name) == entries[-1].sha256

    def place(self, draft: Path, name: str, recipe: str = "") -> None:
        """Make a draft the file `name`, once checked. `recipe` says what it was made from."""
        entry = _Entry(name, self._kind, _digest(draft), recipe)
        if not self._saved:
            self.save()
        # The line comes first, so that the file is known as ours wherever we are stopped.
        with (self.path / RECORD).open("ab") as record:
            record.write(_line(entry))
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        self._entries.setdefault(name, []).append(entry)
        put_in_place(draft, self.path / name)
        self._entries[name] = [entry]

    def remove(self, name: str) -> None:
        """Delete a checked file, and the subfolders that this leaves empty."""
        (self.path / name).unlink(missing_ok=True)
        del self._entries[name]
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (self.path / parent).rmdir()

    def save(self) -> None:
        """Write the record anew, without the lines that no longer hold."""
        self.path.mkdir(parents=True, exist_ok=True)
        with whole_file(self.path / RECORD) as draft:
            entries = (entry for name in sorted(self._entries) for entry in self._entries[name])
            draft.write_bytes(b"".join(map(_line, entries)))
        self._saved = True


@contextmanager
def output_folder(
    path: Path, kind: str, inputs: Iterable[object] = (), *, last: str = ""
) -> Iterator[Path]:
    """Yield an empty draft folder, whose files take the place of an earlier run's in `path`.

    The folder is new, empty, or an earlier output of the same `kind`; other files there stay.
    `last` is the file that appears last, if readers take it to mean that all are there.
    """
    folder = OutputFolder(path, kind, inputs)
    if path.is_file() or not (folder.earlier() or _is_empty(path) or (path / RECORD).exists()):
        raise AvttsError(f"{path} already holds something else. Choose a new or empty folder.")
    for name in folder.earlier():
        folder.check(name)
    with draft_folder(path) as draft:
        yield draft
        made, earlier = names_in(draft), folder.earlier()
        for name in sorted({*made, *earlier}):
            folder.check(name)
        for name in set(earlier) - set(made):
            folder.remove(name)
        for name in sorted(made, key=lambda name: name == last):
            folder.place(draft / name, name)
        folder.save()


def _is_empty(folder: Path) -> bool:
    return all(entry.name in _CLUTTER for entry in folder.glob("*"))


def _read_record(folder: Path) -> Iterator[_Entry]:
    if not (folder / RECORD).is_file():
        for name, kind, unchanged in unrecorded_outputs(folder):
            yield _Entry(name, kind, _digest(folder / name) if unchanged else "")
        return
    for line in (folder / RECORD).read_bytes().splitlines():
        with suppress(ValueError, TypeError):  # A file whose line is damaged is the user's.
            entry = _Entry(**json.loads(line))
            if not (within := PureWindowsPath(entry.name)).root and ".." not in within.parts:
                yield entry


def _line(entry: _Entry) -> bytes:
    return json.dumps(entry._asdict()).encode() + b"\n"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
