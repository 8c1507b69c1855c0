"""Outputs that appear under their names only when whole."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avtts.errors import AvttsError


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{path.stem[:40]}.{secrets.token_hex(4)}.part")


def _unwritable(path: Path, error: OSError) -> AvttsError:
    return AvttsError(
        f"Cannot write {path}: {error.strerror}. "
        "Choose a folder that exists, that you may write to, and that has room."
    )


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which replaces it if the block ends well."""
    if path.is_dir():
        raise AvttsError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    draft = _draft_name(path)
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise _unwritable(path, error) from error
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path, *, marker: str) -> Iterator[Path]:
    """Yield an empty draft folder, whose files move into `path` if the block ends well.

    A folder that holds anything must hold `marker`, a file by which the same command's earlier
    output is known. Files of the same names are replaced, the marker last; others stay.
    """
    if path.is_file() or (path.is_dir() and any(path.iterdir()) and not (path / marker).exists()):
        raise AvttsError(f"{path} already holds something else. Choose a new or empty folder.")
    draft = _draft_name(path.resolve())
    try:
        draft.mkdir(parents=True)
        yield draft
        made = [file.relative_to(draft) for file in draft.rglob("*") if file.is_file()]
        for name in sorted(made, key=lambda name: name == Path(marker)):
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft / name, path / name)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
