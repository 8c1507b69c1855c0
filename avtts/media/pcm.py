"""16-bit sound and WAV files. These need no codec, and so start faster without PyAV."""

import wave
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError

SYNTHETIC = "Synthetic speech, made with avtts"
"""The comment with which output is tagged."""
_MAX_WAV_SAMPLES = 2**31 - 64


def to_pcm(samples: NDArray[np.float32]) -> NDArray[np.int16]:
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)


def write_wav(file: BinaryIO, pieces: Iterable[NDArray[np.float32]], sample_rate: int) -> None:
    """Write mono sound to a file that can seek."""
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, sample_rate, 0, "NONE", ""))
        for samples in pieces:
            if wav.tell() + len(samples) > _MAX_WAV_SAMPLES:
                raise AvttsError("A WAV file cannot hold more than 4 GB. Write a .flac instead.")
            wav.writeframesraw(to_pcm(samples).tobytes())
