"""Speak prompts into a sound-only corpus, and keep a record of each take beside it.

The records let the work resume, and show which takes a change to the front end has outdated.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from scipy.io import wavfile

from avtts.files import whole_file
from avtts.media.pcm import to_pcm
from avtts_frontend import read
from tools.default_voice.speaker import MARGIN, RATE, Speaker
from tools.default_voice.spelling import spell


@dataclass(frozen=True)
class SpokenPrompt:
    """The record of a take and, once it is checked, what the recogniser made of it."""

    name: str
    text: str
    speaker: str
    symbols: str
    """The phones that the model was given, in its own spelling."""
    seconds: float
    """Without the silence at the ends."""
    misheard: int | None = None
    """Phones; None until it is checked."""
    doubted: bool = False

    def sound(self, folder: Path) -> Path:
        return folder / f"{self.name}.wav"

    def save(self, corpus: Path) -> None:
        with whole_file(records_folder(corpus) / f"{self.name}.json") as draft:
            draft.write_text(json.dumps(asdict(self)))


def records_folder(corpus: Path) -> Path:
    """Where records and doubted takes are: outside the corpus, so that no build reads them."""
    return corpus.with_name(f"{corpus.name}.takes")


def load_takes(corpus: Path) -> list[SpokenPrompt]:
    """Every take that was spoken for a corpus, doubted or not."""
    paths = sorted(records_folder(corpus).glob("*.json"))
    return [SpokenPrompt(**json.loads(path.read_text())) for path in paths]


def speech_minutes(takes: Iterable[SpokenPrompt]) -> float:
    """The length of the takes that are not doubted, without the silence at their ends."""
    return sum(take.seconds for take in takes if not take.doubted) / 60


def record(
    texts: Sequence[str], minutes: float, corpus: Path, speaker: Speaker, voices: Path
) -> list[SpokenPrompt]:
    """Remake the outdated takes, then add the earliest new `texts` up to `minutes` of speech."""
    for folder in (corpus, records_folder(corpus)):
        folder.mkdir(parents=True, exist_ok=True)
    takes = {take.text: take for take in load_takes(corpus)}
    for text, take in takes.items():
        if (take.speaker, take.symbols) != (repr(speaker), _symbols(text)):
            takes[text] = _speak(text, corpus, speaker, voices)
    for text in texts:
        if text not in takes and speech_minutes(takes.values()) < minutes:
            takes[text] = _speak(text, corpus, speaker, voices)
    return list(takes.values())


def _symbols(text: str) -> str:
    return " ".join(map(spell, read(text)))


def _speak(text: str, corpus: Path, speaker: Speaker, voices: Path) -> SpokenPrompt:
    name, symbols = hashlib.sha256(text.encode()).hexdigest()[:12], _symbols(text)
    sound = speaker.say(symbols, voices)
    take = SpokenPrompt(name, text, repr(speaker), symbols, len(sound) / RATE - 2 * MARGIN)
    with whole_file(corpus / f"{name}.txt") as draft:
        draft.write_text(text + "\n", encoding="utf-8")
    with whole_file(take.sound(corpus)) as draft:
        wavfile.write(draft, RATE, to_pcm(sound))
    take.save(corpus)
    return take
