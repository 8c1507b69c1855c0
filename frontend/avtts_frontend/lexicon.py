"""A user's own pronunciations."""

from dataclasses import dataclass
from pathlib import Path

from avtts_frontend.source import read_text


@dataclass(frozen=True)
class Lexicon:
    entries: dict[str, tuple[str, ...]]
    digest: str

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        from hashlib import sha256

        text = read_text(path)
        rows = [line.split() for line in text.splitlines() if line.strip()]
        return cls({r[0].lower(): tuple(r[1:]) for r in rows}, sha256(text.encode()).hexdigest())
