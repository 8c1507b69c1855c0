"""What a study asks, and of whom."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

MAX_TRIALS = 20_000
"""Of a set of stimuli."""


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    place: float | None = None
    """For a direction, its point on the screen: 0 is the left edge and 1 the right."""


@dataclass(frozen=True)
class Task:
    """One question, asked about each sample of a block. Participants see all of this."""

    title: str
    instructions: tuple[str, ...]
    question: str
    choices: tuple[Choice, ...]
    timed: bool = False
    """A forced choice: the sample plays once, and the first answer counts."""
    full_screen: bool = False
    sound_only: bool = False


@dataclass(frozen=True)
class Question:
    """A question about the participant, who may leave it open."""

    column: str
    text: str
    answers: tuple[str, ...]


@dataclass(frozen=True)
class Trial:
    """One showing of a sample. `file` and `cells` never reach the participant."""

    task: str
    block: int
    file: str
    """The sample's path within the study's folder."""
    cells: Mapping[str, str]
    """What the table of results says of the sample."""
    practice: bool = False


@dataclass(frozen=True)
class Layout:
    """The table of results: its file's name, and its columns."""

    name: str
    person: str
    sample: tuple[str, ...]
    answer: str
    extras: tuple[str, ...]
    """New columns go at the end, so that an older table is still known as unedited."""
    by_file: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """Cells that come from the set, and are not stored with the answers."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.person, *self.sample, self.answer, *self.extras)


@dataclass(frozen=True)
class Study:
    folder: Path
    welcome: str
    tasks: Mapping[str, Task]
    questions: tuple[Question, ...]
    samples: tuple[Trial, ...]
    """Everything that may be shown."""
    plan: Callable[[int, int], list[Trial]]
    """From a seed and a participant's number, counted from 0, to that participant's trials."""
    layout: Layout
