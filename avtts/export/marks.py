"""The marks file: when each word, phone, unit and SSML mark comes, as JSON."""

import json
import shutil
from fractions import Fraction
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from avtts.timeline import Timeline

_LISTS = ("words", "phones", "units", "marks")
_IN_MEMORY = 1 << 20
_DECIMALS = 4


def as_json(record: NamedTuple) -> dict[str, object]:
    """A timed record as the marks file gives it."""
    fields = record._asdict().items()
    return {k: round(v, _DECIMALS) if isinstance(v, float) else v for k, v in fields}


class TimedSlide(NamedTuple):
    number: int
    title: str
    notes: str
    """The text that the spans of its words refer to."""
    start: float
    end: float


class MarksWriter:
    """Collects the four lists side by side, and writes the file at the end."""

    def __init__(self, path: Path, fps: Fraction | None) -> None:
        self._path, self._duration = path, 0.0
        self._fps = fps and (int(fps) if fps.denominator == 1 else float(fps))
        self._lists = [SpooledTemporaryFile(_IN_MEMORY) for _ in _LISTS]  # noqa: SIM115
        self._slides: list[TimedSlide] = []

    def begin_slide(self, number: int, title: str, notes: str) -> None:
        self._slides.append(TimedSlide(number, title, notes, self._duration, self._duration))

    def add(self, timeline: Timeline, offset: float) -> None:
        """Add a timeline that starts `offset` seconds into the speech."""
        self._duration = offset + timeline.duration
        if self._slides:
            self._slides[-1] = self._slides[-1]._replace(end=self._duration)
        for spool, name in zip(self._lists, _LISTS, strict=True):
            records = getattr(timeline, name)(offset)
            if lines := ",\n  ".join(json.dumps(as_json(record)) for record in records):
                spool.write(f"{',' * bool(spool.tell())}\n  {lines}".encode())

    def close(self, write: bool) -> None:
        if write:
            with self._path.open("wb") as file:
                head = json.dumps({"duration": round(self._duration, _DECIMALS), "fps": self._fps})
                file.write(head.removesuffix("}").encode())
                for name, spool in zip(_LISTS, self._lists, strict=True):
                    file.write(f',\n "{name}": ['.encode())
                    spool.seek(0)
                    shutil.copyfileobj(spool, file)
                    file.write(b"]")
                if slides := ",\n  ".join(json.dumps(as_json(each)) for each in self._slides):
                    file.write(f',\n "slides": [\n  {slides}]'.encode())
                file.write(b"}\n")
        for spool in self._lists:
            spool.close()
