"""Byte strings stored end to end, any one of which can be read without the others.

`NAME.bin` holds the bytes, and `NAME-offsets.npy` where each packet starts and the last one ends.
"""

import mmap
from array import array
from pathlib import Path
from typing import Self

import numpy as np

from avtts.store.arrays import damaged, load_array, save_arrays


class PacketWriter:
    """Appends packets to `folder/NAME.bin`. They can be read once it is closed."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._file = (folder / f"{name}.bin").open("wb")
        self._offsets = array("q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, packet: bytes | memoryview) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(packet))

    def close(self) -> None:
        self._file.close()
        kind = np.uint32 if self._offsets[-1] < 2**32 else np.int64
        save_arrays(self._folder, **{f"{self._name}-offsets": np.array(self._offsets, kind)})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Packets:
    """The packets of `folder/NAME.bin`, mapped. `data` is all of them, end to end."""

    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}.bin"
        self.offsets = load_array(folder, f"{name}-offsets")
        try:
            size = self.path.stat().st_size
        except FileNotFoundError:
            raise damaged(self.path, "is missing") from None
        if self.offsets.ndim != 1 or self.offsets[-1:].tolist() != [size]:
            raise damaged(self.path, "does not have the length that its offsets give")
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b""
        self.data = memoryview(mapped)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> memoryview:
        if not 0 <= number < len(self):
            raise IndexError(f"There is no packet {number} in {self.path}.")
        start, stop = self.offsets[number : number + 2].tolist()
        return self.data[start:stop]
