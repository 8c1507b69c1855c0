"""The Whisper speech recogniser, which is fetched once and kept in the user's cache."""

from functools import cache
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from platformdirs import user_cache_path

from avtts.errors import AvttsError, require_extra
from avtts.files import output_folder

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

_MARKER = "preprocessor_config.json"


@cache
def load_whisper(size: str = "base", extra: str = "judge") -> "WhisperModel":
    """The model in int8. `extra` is the one to ask for if its libraries are missing."""
    require_extra(extra, "faster_whisper")
    from faster_whisper import WhisperModel

    name, folder = f"openai/whisper-{size}", user_cache_path() / f"whisper-{size}-int8"
    if not (folder / _MARKER).exists():
        require_extra(extra, "torch", "transformers")
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(name, copy_files=["tokenizer.json", _MARKER])
        with output_folder(folder, "a Whisper model", last=_MARKER) as draft:
            try:
                converter.convert(str(draft), quantization="int8", force=True)
            except OSError as error:
                raise AvttsError(
                    f"The recogniser, {name}, could not be downloaded. Run this once while online."
                ) from error
    return WhisperModel(str(folder), compute_type="int8")


def transcribe(model: "WhisperModel", sound: np.ndarray | BinaryIO, most_tokens: int) -> str:
    """The English words of 16 kHz samples or of a file, by greedy search."""
    parts, _ = model.transcribe(
        sound,
        language="en",
        beam_size=1,
        temperature=0,
        without_timestamps=True,
        condition_on_previous_text=False,
        max_new_tokens=most_tokens,
    )
    return " ".join(part.text for part in parts)
