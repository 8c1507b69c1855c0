"""What a recogniser is given: clips, and the words that are cut from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

RATE = 16_000


class Mouth(NamedTuple):
    """The frames of a clip."""

    times: np.ndarray  # (frames,) seconds from the start of the clip's sound
    tracked: np.ndarray  # (frames,) whether the face was seen
    contours: np.ndarray  # (frames, 20) complex: the outline of the lips, in face space
    images: np.ndarray  # (frames, pixels, pixels) uint8 luma


class Said(NamedTuple):
    word: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Token:
    """One saying of a word, from `start` to `end` seconds into its clip."""

    word: str
    clip: str
    start: float
    end: float
    mouth: Mouth
    sound: np.ndarray
    """Samples at `RATE`, of the word and of what is around it."""
    first_sample: int = 0
    """The place of `sound` in the clip."""

    def sample_at(self, seconds: float | np.ndarray) -> np.ndarray:
        """The places in `sound` that are nearest to times of the clip."""
        places = np.rint(np.multiply(seconds, RATE)).astype(int) - self.first_sample
        return np.clip(places, 0, len(self.sound))

    def whole(self) -> "Token":
        """All of `sound`, as if it were one word."""
        start = self.first_sample / RATE
        return replace(self, start=start, end=start + len(self.sound) / RATE)

    @property
    def power(self) -> float:
        """The mean square of the word's own samples."""
        word = self.sound[self.sample_at(self.start) : self.sample_at(self.end)]
        return float(word @ word) / max(len(word), 1)

    @property
    def is_seen(self) -> bool:
        """Whether every frame of the word shows the face."""
        first, last = self.mouth.times.searchsorted([self.start, self.end])
        return bool(self.mouth.tracked[max(first - 1, 0) : last + 1].all())


@dataclass(frozen=True, eq=False)
class Clip:
    """One utterance, with the times of its words."""

    name: str
    words: tuple[Said, ...]
    mouth: Mouth
    sound: np.ndarray

    def tokens(self, vocabulary: Sequence[str]) -> Iterator[Token]:
        for word, start, end in self.words:
            if word in vocabulary:
                yield Token(word, self.name, start, end, self.mouth, self.sound)


def seen_tokens(clips: Sequence[Clip], vocabulary: Sequence[str]) -> list[Token]:
    """The sayings of the vocabulary's words during which the face is seen."""
    return [token for clip in clips for token in clip.tokens(vocabulary) if token.is_seen]


def labels_of(tokens: Sequence[Token], vocabulary: Sequence[str]) -> np.ndarray:
    """Each token's place in the vocabulary."""
    return np.array([vocabulary.index(token.word) for token in tokens])
