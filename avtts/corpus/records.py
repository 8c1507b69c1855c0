"""The records of a corpus: what was found in a folder, and what was heard in it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from avtts.store.records import Alignment, LeftOut

NO_PICTURES = "it has no pictures, and most of the other recordings do"
NO_TEXT = (
    "it has no text: put its words in a .txt file of the same name or in transcripts.tsv, "
    "or use --transcribe"
)
CORRECT_THEM = "Correct these recordings or their text, or take them out of the folder."


@dataclass(frozen=True)
class Recording:
    """One clip or long take, with its words."""

    name: str
    """Its path within the corpus, with forward slashes and no extension."""
    sound: Path
    pictures: Path | None
    text: str
    """A transcript, a script, or the words of its subtitles."""
    shares_text: bool = False
    """Whether other recordings have the same script, so that it reads only a part."""
    start: float = 0.0
    end: float | None = None
    """The seconds to use, if this is one piece of a long take."""


@dataclass(frozen=True)
class Corpus:
    """The recordings of a folder in order of name, and those that lack sound or words."""

    recordings: tuple[Recording, ...]
    faulty: tuple[LeftOut, ...]
    wordless: tuple[Recording, ...] = ()
    """Those for which no text is meant. A speech recogniser can give them one."""
    speakers: Mapping[str, str] = field(default_factory=dict)
    """Who speaks in a recording, by its name, where a list says so."""

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        wordless = (LeftOut(recording.name, NO_TEXT) for recording in self.wordless)
        return tuple(sorted([*self.faulty, *wordless], key=lambda part: part.name))

    @property
    def filmed(self) -> bool:
        """Whether enough recordings have pictures for the voice to have a face."""
        count = sum(recording.pictures is not None for recording in self.recordings)
        return 2 * count >= len(self.recordings) > 0


@dataclass(frozen=True)
class Segment:
    """One utterance of a recording, from `start` to `end` in the recording's seconds."""

    start: float
    end: float
    text: str
    alignment: Alignment
    """Its times count from `start`."""
    noise: float = math.nan
    """As `excess_noise` measures it."""


class Unrecorded(LeftOut):
    """A row of a list that has no recording. A list may well name more than was recorded."""


def count_recorded(left_out: Iterable[LeftOut]) -> int:
    return sum(not isinstance(part, Unrecorded) for part in left_out)


def describe_span(start: float, end: float) -> str:
    """Two times in seconds as a player shows them: "1:05 to 1:09"."""
    return " to ".join(f"{int(time // 60)}:{int(time % 60):02}" for time in (start, end + 0.5))
