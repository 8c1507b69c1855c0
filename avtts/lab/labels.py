"""Labels that people type, such as the names of participants: a slip makes no second one."""

import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from avtts.errors import AvttsError
from avtts.tables import Row


def label_key(label: str) -> str:
    """The same for labels that differ only in case, width, spacing or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


class Spellings:
    """Reads each label of a column as it is `usually` spelt, or else as it first was."""

    def __init__(self, usually: Iterable[str] = ()) -> None:
        self._known = {label_key(label): label for label in usually}

    def __call__(self, row: Row, column: str) -> str:
        if not row[column]:
            raise row.error(f"{column} is empty. Fill it in, or remove the row.")
        return self._known.setdefault(label_key(row[column]), " ".join(row[column].split()))


def excluded(asked: Iterable[str], people: Collection[str], source: Path) -> list[str]:
    """Those of `people` that are asked for, alone or in lists with commas."""
    known = {label_key(person): person for person in people}
    found = []
    for entry in [asked] if isinstance(asked, str) else asked:
        for name in [entry] if label_key(entry) in known else filter(str.strip, entry.split(",")):
            if label_key(name) not in known:
                some = ", ".join(sorted(known.values())[:5])
                raise AvttsError(
                    f"{source} has nobody called {name!r}. Give a name such as {some}."
                )
            found.append(known[label_key(name)])
    return list(dict.fromkeys(found))
