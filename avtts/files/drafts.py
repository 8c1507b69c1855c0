"""Drafts: files that appear under their names only when whole."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from avtts.errors import AvttsError


def real_path(path: Path) -> Path:
    """Where a path leads. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Stop unless `path` leads to nothing yet, or to an ordinary file that is not read-only."""
    if path.is_dir():
        raise AvttsError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not os.path.lexists(real_path(path)):
        return
    if not path.is_file():
        raise AvttsError(f"Cannot write {path}: it is not an ordinary file. Give another name.")
    # The administrator has access to everything, but read-only still says "keep this".
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise AvttsError(f"{path} is read-only. Give another name, or make it writable.")


def put_in_place(draft: Path, path: Path) -> None:
    """Make a draft the file that `path` leads to. A link stays a link, and permissions stay."""
    target = real_path(path)
    if target.exists():
        shutil.copymode(target, draft)
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # A link may lead to another disk.
            raise
        with whole_file(target) as copy:
            shutil.copyfile(draft, copy)
        draft.unlink()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which replaces it if the block ends well."""
    check_writable(path)
    draft = _draft_name(path)
    with _blaming(path):
        draft.touch(exist_ok=False)
        try:
            yield draft
            put_in_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder beside `path`, which is gone after the block."""
    draft = _draft_name(path)
    with _blaming(path):
        try:
            draft.mkdir(parents=True)
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def names_in(folder: Path) -> list[str]:
    """The files at any depth of a folder, as paths within it."""
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]


def _draft_name(path: Path) -> Path:
    target = real_path(path)
    return target.parent / f".{target.stem[:40]}.{secrets.token_hex(4)}.part"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AvttsError(
            f"Cannot write {path}: {error.strerror}. "
            "Choose a folder that exists, that you may write to, and that has room."
        ) from error
