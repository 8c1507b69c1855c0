"""Output files that the user names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar, cast

from avtts.errors import AvttsError
from avtts.files.drafts import check_writable, real_path, whole_file
from avtts.files.kinds import Kind, kind_of
from avtts.files.names import folded

Named = TypeVar("Named", bound=Path | None)


class Inputs:
    """What a command reads. Values that name no file are passed over, so a writer can give all
    its options. A folder counts only if it is a `Path`, for "balanced" may be a folder too."""

    def __init__(self, values: Iterable[object]) -> None:
        paths = (
            value
            for value in values
            if isinstance(value, os.PathLike) or (isinstance(value, str) and _is_file(value))
        )
        self._identities = set(filter(None, map(_identity, paths)))

    def protect(self, path: Path, folders: Iterable[Path] = ()) -> None:
        """Stop if `path` is an input, by whichever of its names, or one of its `folders` is."""
        if path.is_file() and self._identities & set(map(_identity, [path, *folders])):
            raise AvttsError(
                f"The output would replace {path}, which is an input. Give the output another name."
            )


def check_outputs(
    paths: Iterable[Path | None], inputs: Iterable[object] = (), kind: Kind | None = None
) -> None:
    """Stop unless each of `paths` is new, or an earlier output that may be replaced.

    Each is of the kind that its ending says, unless `kind` is given.
    """
    read, taken = Inputs(inputs), dict[str, Path]()
    for path in filter(None, paths):
        if (target := folded(str(real_path(path)))) in taken:
            raise AvttsError(
                f"Two outputs would be one file: {taken[target]} and {path}. Rename one."
            )
        taken[target] = path
        read.protect(path)
        check_writable(path)
        if path.exists() and not (wanted := kind or kind_of(path)).holds(path):
            raise AvttsError(
                f"{path} exists and is not {wanted.name}, so it will not be replaced. "
                "Give another name, or move that file away."
            )


@contextmanager
def output_files(
    paths: Sequence[Named], inputs: Iterable[object] = (), kind: Kind | None = None
) -> Iterator[list[Named]]:
    """Check `paths`, and yield a draft for each, or None for None. All appear, or none does."""
    check_outputs(paths, inputs, kind)
    with ExitStack() as stack:
        drafts = [None if path is None else stack.enter_context(whole_file(path)) for path in paths]
        yield cast(list[Named], drafts)


def _is_file(name: str) -> bool:
    return os.path.isfile(name)  # noqa: PTH113  Unlike a Path, this takes any text.


def _identity(path: str | os.PathLike) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
