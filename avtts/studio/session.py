"""One speaker's recordings: an ordinary corpus folder, which grows by a take at a time.

The folder's files are the record of what has been read. Its hidden `.studio` folder, which builds
pass over, holds the background, the latest take that failed, and some notes.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from itertools import count
from math import inf
from pathlib import Path

from avtts.corpus.prompts import SECONDS_PER_PHONE, choose_prompts, coverage
from avtts.corpus.takes import read_transcript
from avtts.corpus.texts import read_words
from avtts.errors import AvttsError, UnusableRecording
from avtts.files import whole_file
from avtts.studio.checks import Verdict, check_background, check_take
from avtts_frontend import Phrase

NOTES_FORMAT = 1
_SUFFIXES = (".webm", ".mp4")


@dataclass(frozen=True)
class NumberedPrompt:
    number: int
    """Its place in the script of `avtts prompts`, from 1."""
    text: str


@dataclass(frozen=True)
class Standing:
    """How far a speaker has come."""

    name: str
    folder: str
    takes: int
    minutes: float
    coverage: float
    """The share, from 0 to 1, of the diphones of running English that have been recorded."""
    missing_phones: tuple[str, ...]
    background: bool
    prompt: NumberedPrompt | None
    """The next to read, if any is left."""


@dataclass
class _Notes:
    format: int = NOTES_FORMAT
    seconds: dict[str, float] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)


@cache
def script() -> tuple[str, ...]:
    """Every prompt, the most useful first."""
    return tuple(prompt.text for prompt in choose_prompts(inf))


class RecordingSession:
    """Use all sessions from one thread: they share an aligner."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._own = folder, folder / ".studio"

    @property
    def background(self) -> Path | None:
        return _clip(self._own / "background")

    def standing(self) -> Standing:
        takes, notes = self._takes(), self._notes()
        passed = {*takes.values(), *notes.skipped}
        left = (NumberedPrompt(*prompt) for prompt in enumerate(script(), 1))
        covered = coverage(map(_phrases, takes.values()))
        seconds = sum(notes.seconds.get(name) or _estimate(text) for name, text in takes.items())
        return Standing(
            name=self.folder.name,
            folder=str(self.folder),
            takes=len(takes),
            minutes=seconds / 60,
            coverage=covered.running_diphones,
            missing_phones=covered.missing_phones,
            background=self.background is not None,
            prompt=next((prompt for prompt in left if prompt.text not in passed), None),
        )

    def add_take(self, number: int, clip: bytes) -> Verdict:
        """Save and check a reading of a prompt. Only a usable one replaces an earlier one."""
        text, notes = _prompt(number), self._notes()
        held = self._hold(clip)
        verdict = check_take(held, text)
        if verdict.usable:
            name = self._name_for(text)
            with whole_file(self.folder / f"{name}.txt") as draft:
                draft.write_text(f"{text}\n", encoding="utf-8")
            _move(held, self.folder / name)
            notes.seconds[name] = round(verdict.seconds, 2)
            self._save(notes)
        return verdict

    def set_background(self, clip: bytes) -> Verdict:
        """Save and check some still seconds. Only usable ones replace earlier ones."""
        verdict = check_background(held := self._hold(clip))
        if verdict.usable:
            _move(held, self._own / "background")
        return verdict

    def skip(self, number: int) -> None:
        """Never offer this prompt again."""
        notes = self._notes()
        notes.skipped = sorted({*notes.skipped, _prompt(number)})
        self._save(notes)

    def _takes(self) -> dict[str, str]:
        texts = sorted(self.folder.glob("take-*.txt"))
        return {path.stem: read_words(path) for path in texts if _clip(path.with_suffix(""))}

    def _name_for(self, text: str) -> str:
        """That of the earlier take of this text, or else one that no file has."""
        earlier = (name for name, said in self._takes().items() if said == text)
        used = {path.stem for path in self.folder.iterdir()}
        fresh = (name for number in count(1) if (name := f"take-{number:04}") not in used)
        return next(earlier, None) or next(fresh)

    def _hold(self, clip: bytes) -> Path:
        # No other kind is opened: a playlist, for one, would make the decoder read further files.
        if not (clip.startswith(b"\x1a\x45\xdf\xa3") or clip[4:8] == b"ftyp"):
            raise UnusableRecording("it is not a WebM or MP4 file")
        path = self._own / ("latest.mp4" if clip[4:8] == b"ftyp" else "latest.webm")
        self._write(path, clip)
        return path

    def _notes(self) -> _Notes:
        path = self._own / "notes.json"
        try:
            notes = _Notes(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return _Notes()
        except (ValueError, TypeError):
            notes = _Notes(format=0)
        if notes.format != NOTES_FORMAT:
            raise AvttsError(
                f"{path} is damaged, or from a newer avtts. Delete it: no take is lost."
            )
        return notes

    def _save(self, notes: _Notes) -> None:
        self._write(self._own / "notes.json", json.dumps(asdict(notes), indent=1).encode())

    def _write(self, path: Path, content: bytes) -> None:
        try:
            self._own.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AvttsError(
                f"Cannot make {self.folder}: {error.strerror}. Choose another place with --home."
            ) from error
        with whole_file(path) as draft:
            draft.write_bytes(content)


def _prompt(number: int) -> str:
    if not 1 <= number <= len(script()):
        raise AvttsError(f"There is no prompt {number}. They run from 1 to {len(script())}.")
    return script()[number - 1]


@lru_cache(maxsize=2048)
def _phrases(text: str) -> Sequence[Phrase]:
    return read_transcript(text, None)


def _estimate(text: str) -> float:
    """The seconds of a take that came into the folder some other way."""
    return SECONDS_PER_PHONE * sum(len(w.phones) for p in _phrases(text) for w in p.words)


def _clip(stem: Path) -> Path | None:
    return next(filter(Path.is_file, (Path(f"{stem}{suffix}") for suffix in _SUFFIXES)), None)


def _move(clip: Path, stem: Path) -> None:
    """Put a clip in the place of the one named `stem`, which may be of the other kind."""
    clip.replace(stem.with_suffix(clip.suffix))
    for suffix in {*_SUFFIXES} - {clip.suffix}:
        stem.with_suffix(suffix).unlink(missing_ok=True)
