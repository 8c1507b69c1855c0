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
    """What a command reads. Values that name no file or folder are passed over, so a writer can
    give all its options. A folder stands for everything in it."""

    def __init__(self, values: Iterable[object]) -> None:
        paths = (value for value in values if isinstance(value, str | os.PathLike))
        self._identities = set(filter(None, map(_identity, paths)))

    def protect(self, path: Path) -> None:
        """Stop if `path` is an input, by whichever of its names."""
        target = real_path(path)
        if target.exists() and self._identities & set(map(_identity, [target, *target.parents])):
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
        if path.is_file():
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


def _identity(path: str | os.PathLike) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116  Path("") would be the current folder.
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
