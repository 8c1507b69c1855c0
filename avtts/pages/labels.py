"""Users' names of groups and conditions, as the labels of a plot."""

import textwrap
from collections.abc import Iterable
from os.path import commonprefix

_LINES = 3


def plot_labels(names: Iterable[str], width: int) -> list[str]:
    """Labels in a few lines of `width` characters. Names that differ get labels that differ."""
    names, room = list(names), _LINES * width
    labels = names
    shared = len(commonprefix(names))  # noqa: RUF071  These are no paths.
    if shared > width and max(map(len, names)) > room:
        labels = [f"{name[: width // 2]}…{name[shared - width // 2 :]}" for name in names]
    labels = [s if len(s) <= room else f"{s[: room // 2]}…{s[-room // 2 + 1 :]}" for s in labels]
    if len(set(labels)) < len(labels):
        labels = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return [textwrap.fill(label, width) for label in labels]
