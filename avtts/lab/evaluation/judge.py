"""Word errors, as heard by whisper-base. It needs the `judge` extra."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from avtts.errors import AvttsError, require_extra
from avtts.files import whole_folder
from avtts.lab.evaluation.takes import Spoken
from avtts.media.pcm import write_wav

_MODEL = "openai/whisper-base"
_MARKER = "preprocessor_config.json"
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
        from faster_whisper import WhisperModel
        from whisper_normalizer.english import EnglishTextNormalizer

        folder = Path.home() / ".cache" / "whisper-base-int8"
        if not (folder / _MARKER).exists():
            _fetch(folder)
        self._model = WhisperModel(str(folder), compute_type="int8")
        self._normalise = EnglishTextNormalizer()

    def hear(self, spoken: Spoken) -> Hearing:
        write_wav(wav := io.BytesIO(), [spoken.audio], spoken.sample_rate)
        wav.seek(0)
        tokens = max(_FEWEST_TOKENS, _TOKENS_PER_WORD * len(spoken.words))
        segments, _ = self._model.transcribe(
            wav,
            language="en",
            beam_size=1,
            temperature=0,
            without_timestamps=True,
            condition_on_previous_text=False,
            max_new_tokens=min(tokens, _MOST_TOKENS),
        )
        heard = " ".join(segment.text for segment in segments)
        return Hearing(self._normalise(spoken.text), self._normalise(heard))


def word_errors(hearings: Sequence[Hearing]) -> float:
    """Words changed, dropped and added, as a share of the words said."""
    import jiwer

    return jiwer.wer([one.said for one in hearings], [one.heard for one in hearings])


def _fetch(folder: Path) -> None:
    require_extra("judge", "torch", "transformers")
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(_MODEL, copy_files=["tokenizer.json", _MARKER])
    with whole_folder(folder, marker=_MARKER) as draft:
        try:
            converter.convert(str(draft), quantization="int8", force=True)
        except OSError as error:
            raise AvttsError(
                f"The recogniser, {_MODEL}, could not be downloaded. Run this once while online."
            ) from error
