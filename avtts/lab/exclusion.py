"""Leaving named people out of an analysis."""

from collections.abc import Collection, Iterable
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files.names import folded


def excluded(asked: Iterable[str], people: Collection[str], source: Path) -> list[str]:
    """Those of `people` that are asked for, in any letter case, alone or in lists with commas."""
    known = {_key(person): person for person in people}
    found = []
    for entry in [asked] if isinstance(asked, str) else asked:
        for name in [entry] if _key(entry) in known else filter(str.strip, entry.split(",")):
            if _key(name) not in known:
                some = ", ".join(sorted(known.values())[:5])
                raise AvttsError(
                    f"{source} has nobody called {name!r}. Give a name such as {some}."
                )
            found.append(known[_key(name)])
    return list(dict.fromkeys(found))


def _key(name: str) -> str:
    return folded(" ".join(name.split()))
