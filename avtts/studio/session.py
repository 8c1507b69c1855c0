"""One speaker's recordings: an ordinary corpus folder, which grows by a take at a time.

The folder's files are the record of what has been read. Notes hold only what they cannot show.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from math import inf
from pathlib import Path

from avtts.corpus.prompts import SECONDS_PER_PHONE, choose_prompts, coverage
from avtts.corpus.takes import read_transcript
from avtts.errors import AvttsError
from avtts.studio.checks import Check, Verdict, check_background, check_take
from avtts.studio.clips import BACKGROUND, PLACES, Clip, ClipStore, Place
from avtts.studio.contents import load_contents
from avtts.studio.likeness import check_person
from avtts_frontend import Phrase

NOTES_FORMAT = 2
"""Format 1 has no doubts, and nothing vouched for."""


@dataclass(frozen=True)
class NumberedPrompt:
    number: int
    """Its place in the script of `avtts prompts`, from 1."""
    text: str


@dataclass(frozen=True)
class ListedClip:
    name: str
    place: Place
    text: str
    """Empty for the background."""
    problem: str
    """Why the build left out a kept take, or why the words of a held one are in doubt."""


@dataclass(frozen=True)
class Standing:
    """How far a speaker has come. A take that the build could not use counts for nothing."""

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
    clips: tuple[ListedClip, ...]
    skipped: tuple[NumberedPrompt, ...]


@dataclass
class _Notes:
    format: int = NOTES_FORMAT
    seconds: dict[str, float] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    vouched: list[str] = field(default_factory=list)
    """The stamps of takes that the speaker says are theirs, whatever the face looks like."""


@cache
def script() -> tuple[str, ...]:
    """Every prompt, the most useful first."""
    return tuple(prompt.text for prompt in choose_prompts(inf))


class RecordingSession:
    """Use all sessions from one thread: they share an aligner."""

    def __init__(self, folder: Path, voice: Path) -> None:
        self.folder, self.voice, self.clips = folder, voice, ClipStore(folder)

    @property
    def background(self) -> Path | None:
        clip = self.clips.find("kept", BACKGROUND)
        return clip.path if clip else None

    @property
    def is_vouched_for(self) -> bool:
        """Whether a kept take has only the speaker's word that it shows them."""
        vouched = self._notes().vouched
        return any(clip.stamp in vouched for clip in self.clips.at("kept").values())

    def standing(self) -> Standing:
        notes, clips = self._notes(), {place: self.clips.at(place) for place in PLACES}
        unusable = self._unusable(clips["kept"])
        takes = {n: c.text for n, c in clips["kept"].items() if c.text and n not in unusable}
        read, prompts = {*takes.values()}, enumerate(script(), 1)
        unread = [NumberedPrompt(number, text) for number, text in prompts if text not in read]
        covered = coverage(map(_phrases, takes.values()))
        seconds = sum(notes.seconds.get(name) or _estimate(text) for name, text in takes.items())
        problems = {"kept": unusable, "held": notes.doubts, "removed": {}}
        return Standing(
            name=self.folder.name,
            folder=str(self.folder),
            takes=len(takes),
            minutes=seconds / 60,
            coverage=covered.running_diphones,
            missing_phones=covered.missing_phones,
            background=BACKGROUND in clips["kept"],
            prompt=next((prompt for prompt in unread if prompt.text not in notes.skipped), None),
            clips=tuple(
                ListedClip(name, place, clip.text, problems[place].get(name, ""))
                for place in PLACES
                for name, clip in clips[place].items()
            ),
            skipped=tuple(prompt for prompt in unread if prompt.text in notes.skipped),
        )

    def add_take(self, number: int, content: bytes, same_person: bool = False) -> Verdict:
        """Save and check a reading of a prompt. `same_person` vouches for its face."""
        text = _prompt(number)
        return self._add(self.clips.name_for(text), text, content, same_person)

    def set_background(self, content: bytes) -> Verdict:
        """Save and check some still seconds."""
        return self._add(BACKGROUND, "", content, same_person=False)

    def redo(self, name: str, content: bytes, same_person: bool = False) -> Verdict:
        """Save and check another recording of a clip, whether or not its text is a prompt."""
        return self._add(name, self.clips.get(name, *PLACES).text, content, same_person)

    def move(self, name: str, source: Place, place: Place) -> None:
        """Accept, delete or bring back a clip."""
        clip = self.clips.get(name, source)
        if place == source:
            return
        if place == "kept" and (stranger := self._check_person(clip, self._notes())):
            raise AvttsError(stranger.message)
        self.clips.put(clip, place, name)

    def skip(self, number: int, skipped: bool = True) -> None:
        """Stop offering this prompt, or offer it again."""
        notes, text = self._notes(), _prompt(number)
        notes.skipped = sorted({*notes.skipped, text} if skipped else {*notes.skipped} - {text})
        self._save(notes)

    def _add(self, name: str, text: str, content: bytes, same_person: bool) -> Verdict:
        """A usable clip is kept, unless it is in doubt or would replace a good one: then held."""
        notes, clip = self._notes(), self.clips.receive(content, text)
        verdict = check_take(clip.path, text) if text else check_background(clip.path)
        if same_person and text:  # Never the background, which puts a head on all the takes.
            notes.vouched.append(clip.stamp)
        if verdict.shows_face and (stranger := self._check_person(clip, notes)):
            verdict = replace(verdict, checks=(stranger, *verdict.checks))
        if not verdict.usable:
            return verdict
        kept = self.clips.at("kept")
        held = bool(verdict.doubt) or (name in kept and name not in self._unusable(kept))
        if passed_over := self.clips.find("held", name):
            self.clips.put(passed_over, "removed", name)
        notes.seconds[name], notes.doubts[name] = round(verdict.seconds, 2), verdict.doubt
        self._save(notes)
        self.clips.put(clip, "held" if held else "kept", name)
        return verdict

    def _check_person(self, clip: Clip, notes: _Notes) -> Check | None:
        return None if clip.stamp in notes.vouched else check_person(clip.path, self._faces())

    def _faces(self) -> list[Path]:
        """The clips that show who the speaker is: the takes or, until there is one, the rest."""
        kept = self.clips.at("kept")
        unusable = self._unusable(kept)
        good: list[Clip] = [clip for name, clip in kept.items() if name not in unusable]
        return [clip.path for clip in good if clip.text] or [clip.path for clip in good]

    def check_one_person(self) -> None:
        """Stop if the background would give the takes another person's head."""
        if self.background and check_person(self.background, self._faces()):
            raise AvttsError("The background shows another person than the takes. Record it again.")

    def _unusable(self, kept: dict[str, Clip]) -> dict[str, str]:
        contents = load_contents(self.clips, self.voice)
        return contents.unusable(kept) if contents else {}

    def _notes(self) -> _Notes:
        path = self.clips.own / "notes.json"
        try:
            notes = _Notes(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return _Notes()
        except (ValueError, TypeError):
            notes = _Notes(format=0)
        if notes.format not in range(1, NOTES_FORMAT + 1):
            raise AvttsError(
                f"{path} is damaged, or from a newer avtts. Delete it: no take is lost."
            )
        return replace(notes, format=NOTES_FORMAT)

    def _save(self, notes: _Notes) -> None:
        content = json.dumps(asdict(notes), indent=1).encode()
        self.clips.write(self.clips.own / "notes.json", content)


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
