"""Word errors, as heard by whisper-base. It needs the `judge` extra."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from avtts.errors import require_extra
from avtts.lab.evaluation.takes import Spoken
from avtts.media.pcm import write_wav
from avtts.whisper import load_whisper, transcribe

_FEWEST_TOKENS, _MOST_TOKENS, _TOKENS_PER_WORD = 40, 400, 3
"""A transcript is cut short, so that one runaway repetition cannot swamp the score."""


class Hearing(NamedTuple):
    """Both texts are normalised: lower case, no punctuation, one spelling of numbers."""

    said: str
    heard: str


class Judge:
    """The first one downloads the model, and converts it to int8."""

    def __init__(self) -> None:
        require_extra("judge", "faster_whisper", "jiwer", "whisper_normalizer")
        from whisper_normalizer.english import EnglishTextNormalizer

        self._model = load_whisper()
        self._normalise = EnglishTextNormalizer()

    def hear(self, spoken: Spoken) -> Hearing:
        write_wav(wav := io.BytesIO(), [spoken.audio], spoken.sample_rate)
        wav.seek(0)
        tokens = max(_FEWEST_TOKENS, _TOKENS_PER_WORD * len(spoken.words))
        heard = transcribe(self._model, wav, min(tokens, _MOST_TOKENS))
        return Hearing(self._normalise(spoken.text), self._normalise(heard))


def word_errors(hearings: Sequence[Hearing]) -> float:
    """Words changed, dropped and added, as a share of the words said."""
    import jiwer

    return jiwer.wer([one.said for one in hearings], [one.heard for one in hearings])
