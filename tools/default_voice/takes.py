"""Record the prompts, and again those that the recogniser or the aligner doubts.

Takes and verdicts are kept in a folder, so the work can be resumed.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from avtts.aligner import align
from avtts.errors import AvttsError, UnusableRecording
from avtts.files import whole_file
from avtts.jobs import Crashed, Workers
from avtts.media.decode_sound import read_sound
from avtts.media.pcm import to_pcm
from avtts_frontend import read
from tools.default_voice import listener, speaker

ATTEMPTS = 2
BATCH = 50
UNHEARD = round(0.6 * speaker.MARGIN * listener.RATE)
"""Samples of silence at each end that the recogniser is spared."""
MOST_MISHEARD = 2
"""Phones. The recogniser takes rare words for common ones, so a few errors mean little."""
WORST_FIT = -7.0
"""The aligner's score, in nats per frame, for the phone of a take that fits its sound worst."""


@dataclass(frozen=True)
class Take:
    """One attempt at a prompt, and what the two judges made of it."""

    name: str
    text: str
    phones: list[str]
    """Empty if the aligner failed."""
    bounds: list[float]
    """(phones + 1,) seconds."""
    scores: list[float]
    misheard: int

    @property
    def doubted(self) -> bool:
        worst = min(self.scores[1:-1], default=-np.inf)
        return self.misheard > MOST_MISHEARD or worst < WORST_FIT

    def sound(self, folder: Path) -> Path:
        return folder / f"{self.name}.wav"


def record(texts: Sequence[str], minutes: float, folder: Path, workers: Workers) -> list[Take]:
    """Accepted takes of the earliest of `texts`, until they hold `minutes` of speech."""
    folder.mkdir(parents=True, exist_ok=True)
    accepted: dict[str, Take] = {}
    for attempt in range(1, ATTEMPTS + 1):
        wanted = [text for text in texts if text not in accepted]
        batches = (wanted[first : first + BATCH] for first in range(0, len(wanted), BATCH))
        needed = takewhile(lambda _: speech_minutes(accepted.values()) < minutes, batches)
        for _, takes in workers.run(partial(_record_batch, folder, attempt), needed):
            if isinstance(takes, Crashed):
                raise AvttsError(f"Recording stopped: {takes.reason}. Run it again to resume.")
            accepted.update((take.text, take) for take in takes if not take.doubted)
    return list(accepted.values())


def speech_minutes(takes: Iterable[Take]) -> float:
    """The length of some takes without the silence at their ends."""
    return sum(take.bounds[-2] - take.bounds[1] for take in takes) / 60


def _record_batch(folder: Path, attempt: int, texts: Sequence[str]) -> list[Take]:
    stems = {
        text: folder / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}-{attempt}"
        for text in texts
    }
    new = [text for text in texts if not stems[text].with_suffix(".json").exists()]
    sounds = [_sound(text, stems[text].with_suffix(".wav")) for text in new]
    errors = listener.misheard([sound[UNHEARD:-UNHEARD] for sound in sounds], new)
    for text, sound, misheard in zip(new, sounds, errors, strict=True):
        take = Take(stems[text].name, text, *_aligned(sound, text), misheard)
        with whole_file(stems[text].with_suffix(".json")) as draft:
            draft.write_text(json.dumps(asdict(take)))
    return [Take(**json.loads(stem.with_suffix(".json").read_text())) for stem in stems.values()]


def _sound(text: str, path: Path) -> np.ndarray:
    """A take as the judges hear it. It is spoken first, unless its file is there."""
    if not path.exists():
        (sentence,) = read(text)
        with whole_file(path) as draft:
            wavfile.write(draft, speaker.RATE, to_pcm(speaker.speak(sentence)))
    return read_sound(path, listener.RATE)


def _aligned(sound: np.ndarray, text: str) -> tuple[list[str], list[float], list[float]]:
    (sentence,) = read(text)
    try:
        alignment = align(sound, sentence.phrases)
    except UnusableRecording:
        return [], [], []
    return alignment.phones, alignment.bounds.tolist(), alignment.scores.tolist()
