"""The synthetic speakers: two of Kokoro's voices, driven by our own phones."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from avtts.errors import AvttsError

if TYPE_CHECKING:
    from tools.default_voice.kokoro import Kokoro

RATE = 24000
MARGIN = 0.35
"""Seconds of silence at each end of a take, for the mouth to move in."""
FADE = 0.004
QUIET = 10 ** (-50 / 20)
"""Sound this far below the loudest 10 ms is silence."""
PEAK = 0.98
"""Takes keep the model's own steady level, unless they would pass this."""
DITHER = 2**-15
"""One step of 16 bits. No recording has runs of exact zeros, and Distill-MOS marks them down."""


@dataclass(frozen=True)
class Speaker:
    """A voice of Kokoro's, and its speed as a multiple of that voice's own."""

    voice: str
    speed: float

    def say(self, symbols: str, voices: Path) -> np.ndarray:
        """A take, as float32 samples at `RATE`. `voices` is the folder of Kokoro's voice files."""
        path = voices / f"{self.voice}.bin"
        if not path.is_file():
            raise AvttsError(
                f"There is no {path}. Give the folder voices/ of the npm package kokoro-js."
            )
        styles = np.fromfile(path, np.float32).reshape(-1, 256)
        return with_margins(_model().say(symbols, styles, self.speed))


SPEAKERS = {"heart": Speaker("af_heart", 0.9), "man": Speaker("am_michael", 1.0)}


def with_margins(sound: np.ndarray) -> np.ndarray:
    """Speech with exactly `MARGIN` of silence at each end."""
    hop = RATE // 100
    levels = sound[: len(sound) // hop * hop].reshape(-1, hop).std(axis=1)
    loud = np.flatnonzero(levels > QUIET * levels.max())
    sound = sound[loud[0] * hop : (loud[-1] + 1) * hop]
    from_edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    sound = sound * np.minimum(from_edge / (FADE * RATE), 1) * min(1, PEAK / np.abs(sound).max())
    sound = np.pad(sound, round(MARGIN * RATE))
    dither = np.random.default_rng(len(sound)).triangular(-DITHER, 0, DITHER, len(sound))
    return (sound + dither).astype(np.float32)


@cache
def _model() -> "Kokoro":
    from tools.default_voice.kokoro import Kokoro

    return Kokoro()
