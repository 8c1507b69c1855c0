"""16-bit sound and WAV files. These need no codec, and so start faster without PyAV."""

import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.media.formats import Audio

SYNTHETIC = "Synthetic speech, made with avtts"
"""The comment with which output is tagged."""
_MAX_WAV_BYTES = 2**32 - 1024
_BLOCK = 1 << 18


def to_pcm(samples: NDArray[np.float32]) -> NDArray[np.int16]:
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)


class WavEncoder:
    """Writes mono sound to a file that can seek, as `Encoder` writes other formats."""

    def __init__(self, file: BinaryIO, sample_rate: int, comment: str | None = SYNTHETIC) -> None:
        self._file, self._size = file, 0
        self._chunks = _chunk(
            b"fmt ", struct.pack("<HHIIHH", 1, 1, sample_rate, 2 * sample_rate, 2, 16)
        )
        if comment:
            self._chunks += _chunk(b"LIST", b"INFO" + _chunk(b"ICMT", comment.encode() + b"\0"))
        self._write_header()

    def _write_header(self) -> None:
        whole = len(self._chunks) + self._size + 12
        self._file.write(struct.pack("<4sI4s", b"RIFF", whole, b"WAVE") + self._chunks)
        self._file.write(struct.pack("<4sI", b"data", self._size))

    def begin_chapter(self, title: str) -> None:
        """A WAV file has none."""

    def steps(self, samples: Audio, frames: object = ()) -> Iterator[None]:
        if (size := self._size + 2 * len(samples)) > _MAX_WAV_BYTES:
            raise AvttsError("A WAV file cannot hold more than 4 GB. Write a .flac instead.")
        self._size = size
        for start in range(0, len(samples), _BLOCK):
            self._file.write(to_pcm(samples[start : start + _BLOCK]).tobytes())
            yield

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.seek(0)
        self._write_header()


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def write_wav(file: BinaryIO, pieces: Iterable[Audio], sample_rate: int) -> None:
    """Write sound that may be real, and so is not tagged."""
    with WavEncoder(file, sample_rate, comment=None) as encoder:
        for samples in pieces:
            list(encoder.steps(samples))
