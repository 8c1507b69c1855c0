"""Byte strings stored end to end, any one of which can be read without the others.

`NAME-0.bin`, `NAME-1.bin`... hold the bytes. `NAME-offsets.npy` says where each packet starts and
the last one ends, as if the files were one, and `NAME-files.npy` says the same of the files.
"""

import mmap
from array import array
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from avtts.store.arrays import damaged, load_array, save_arrays

MAX_FILE_BYTES = 44_000_000
"""Code hosts turn away files that are much larger, and voices are kept in repositories."""


class PacketWriter:
    """Appends packets to the store `name` in `folder`. They can be read once it is closed."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._offsets = array("q", [0])
        self._file_starts: list[int] = []
        self._start_file()

    def _start_file(self) -> None:
        self._file = (self._folder / f"{self._name}-{len(self._file_starts)}.bin").open("wb")
        self._file_starts.append(self._offsets[-1])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, packet: bytes | memoryview) -> None:
        filled = self._offsets[-1] - self._file_starts[-1]
        if filled and filled + len(packet) > MAX_FILE_BYTES:
            self._file.close()
            self._start_file()
        self._offsets.append(self._offsets[-1] + self._file.write(packet))

    def close(self) -> None:
        self._file.close()
        end = self._offsets[-1]
        offsets = np.array(self._offsets, np.uint32 if end < 2**32 else np.int64)
        files = np.array([*self._file_starts, end], np.int64)
        save_arrays(
            self._folder, **{f"{self._name}-offsets": offsets, f"{self._name}-files": files}
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _map_file(path: Path, size: int) -> memoryview:
    if not path.is_file():
        raise damaged(path, "is missing")
    if path.stat().st_size != size:
        raise damaged(path, "has the wrong length")
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b"")


class Packets:
    """The packets of the store `name` in `folder`, mapped."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}-*"
        """What to call the store in a message."""
        self._offsets = load_array(folder, f"{name}-offsets")
        files = load_array(folder, f"{name}-files")
        lists = all(part.ndim == 1 and part.dtype.kind in "iu" for part in (self._offsets, files))
        if not lists or len(files) < 2 or self._offsets[-1:].tolist() != [files[-1]]:
            raise damaged(self.path, "do not belong together")
        self._file_starts = files[:-1].tolist()
        self._files = [
            _map_file(folder / f"{name}-{number}.bin", stop - start)
            for number, (start, stop) in enumerate(pairwise(files.tolist()))
        ]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> memoryview:
        return self.between(number, number + 1)[0]

    def between(self, first: int, stop: int) -> list[memoryview]:
        if not 0 <= first <= stop <= len(self):
            raise IndexError(f"There are no packets {first} to {stop} in {self.path}.")
        packets = []
        for start, end in pairwise(self._offsets[first : stop + 1].tolist()):
            file = bisect_right(self._file_starts, start) - 1
            base = self._file_starts[file]
            packets.append(self._files[file][start - base : end - base])
        return packets
