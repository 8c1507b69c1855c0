"""The records that pass from a corpus into a voice, and come out of it again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avtts_frontend.features import phone_sequence
from avtts_frontend.records import Phrase


@dataclass(frozen=True)
class Alignment:
    """What was said in one stretch of a recording, and when.

    The words have the pronunciations that were heard. A phrase ends wherever the text ends one
    or the speaker paused; its `pause` is the measured one, or 0 if the speaker went straight on.
    There is always a pause, however short, before the first word and after the last.
    """

    phrases: tuple[Phrase, ...]
    bounds: NDArray[np.float64]
    """(phones + 1,) seconds, strictly ascending, from 0 to the length of the stretch."""
    scores: NDArray[np.float32]
    """(phones,) how well each phone fits its sound: log likelihood per frame, higher is better."""

    @property
    def phones(self) -> list[str]:
        """The phones that `bounds` and `scores` refer to, pauses included."""
        return phone_sequence(self.phrases)


@dataclass(frozen=True)
class LeftOut:
    """A recording, or a part of one, that a voice does not use."""

    name: str
    reason: str


@dataclass(frozen=True)
class Block:
    """A stretch of a recording, in its own seconds, that the user has ruled out."""

    recording: str
    start: float = 0.0
    end: float = float("inf")
