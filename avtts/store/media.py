"""The part of a voice that never changes once made: its recordings, and what was said in them."""

import json
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from avtts.store.arrays import Mapped, damaged, load_array, save_arrays
from avtts.store.manifest import read_json
from avtts.store.packets import Packets, PacketWriter
from avtts.store.records import Alignment, LeftOut
from avtts.store.sound import SAMPLE_RATES, SoundReader
from avtts.store.utterances import pack_utterance, unpack_utterance

if TYPE_CHECKING:
    from avtts.store.pictures import Pictures


@dataclass(frozen=True)
class StoredSound:
    """One utterance's sound, ready to be stored."""

    packets: Sequence[bytes]
    """From `avtts.store.sound.encode_sound`."""
    length: int
    """In samples."""
    marks: NDArray[np.int32]
    """Its pitch marks, in samples from its start, ascending and less than `length`."""
    voiced: NDArray[np.bool_]


class MediaWriter:
    """Streams utterances into a new media folder. Pictures have a writer of their own."""

    def __init__(self, folder: Path, sample_rate: int, compact: bool) -> None:
        self._folder, self._sample_rate, self._compact = folder, sample_rate, compact
        self._sound = PacketWriter(folder, "sound")
        self._utterances = PacketWriter(folder, "utterances")
        self._recordings = PacketWriter(folder, "recordings")
        self._starts = [0]
        self._offsets: list[float] = []
        self._marks, self._voiced = array("i"), bytearray()

    def add(
        self, recording: str, offset: float, text: str, alignment: Alignment, sound: StoredSound
    ) -> int:
        """Append what starts `offset` seconds into `recording`, and return its first sample."""
        start = self._starts[-1]
        for packet in sound.packets:
            self._sound.add(packet)
        self._utterances.add(pack_utterance(text, alignment))
        self._recordings.add(recording.encode(errors="replace"))
        self._starts.append(start + sound.length)
        self._offsets.append(offset)
        if self._starts[-1] >= 2**31 > start:
            self._marks = array("q", self._marks)
        self._marks.extend(start + mark for mark in sound.marks.tolist())
        self._voiced += sound.voiced.tobytes()
        return start

    def finish(self, pictures: bool) -> None:
        save_arrays(
            self._folder,
            starts=np.array(self._starts, np.int64),
            offsets=np.array(self._offsets, np.float64),
            marks=np.frombuffer(self._marks, f"i{self._marks.itemsize}"),
            voiced=np.frombuffer(self._voiced, bool),
        )
        facts = {"sample_rate": self._sample_rate, "compact": self._compact, "pictures": pictures}
        (self._folder / "media.json").write_text(json.dumps(facts))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._sound, self._utterances, self._recordings:
            pass


class Media(Mapped):
    """A media folder. Opening maps every file, so that a rebuild cannot take one from a reader."""

    sample_rate: int
    compact: bool
    starts: NDArray[np.int64]
    """(utterances + 1,) where each utterance starts on the sample axis, and the last one ends."""
    offsets: NDArray[np.float64]
    """(utterances,) where each starts in its recording, in seconds."""
    pitch_marks: NDArray[np.signedinteger]
    """Pitch marks on the axis. Search with keys of its own dtype, or NumPy copies all of it."""
    voiced: NDArray[np.bool_]
    """Whether a true period starts at each mark."""
    sound: SoundReader
    """`sound(start, stop)` gives float32 samples of the axis."""
    pictures: "Pictures | None"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        facts = read_json(folder / "media.json")
        self.sample_rate, self.compact = facts.get("sample_rate", 0), bool(facts.get("compact"))
        self.starts, self.offsets, self.pitch_marks, self.voiced = (
            load_array(folder, name) for name in ("starts", "offsets", "marks", "voiced")
        )
        self._utterances = Packets(folder, "utterances")
        self._recordings = Packets(folder, "recordings")
        if not self._is_consistent():
            raise damaged(folder, "holds files that do not belong together")
        self.sound = SoundReader(folder, self.starts.tolist(), self.sample_rate, self.compact)
        self.pictures = None
        if facts.get("pictures"):
            from avtts.store.pictures import Pictures

            self.pictures = Pictures(folder, self.compact)

    def _is_consistent(self) -> bool:
        return (
            self.sample_rate in SAMPLE_RATES
            and self.starts.shape == (len(self) + 1,)
            and self.starts.dtype == np.int64
            and self.starts[0] == 0
            and bool(np.all(np.diff(self.starts) > 0))
            and self.offsets.shape == (len(self),) == (len(self._recordings),)
            and self.pitch_marks.shape == self.voiced.shape
        )

    def __len__(self) -> int:
        """How many utterances there are."""
        return len(self._utterances)

    @cached_property
    def recordings(self) -> Sequence[str]:
        """The name of each utterance's recording."""
        return tuple(str(self._recordings[i], errors="replace") for i in range(len(self)))

    def utterance(self, number: int) -> tuple[str, Alignment]:
        """An utterance's text and alignment."""
        try:
            return unpack_utterance(self._utterances[number])
        except ValueError as error:
            raise damaged(self._utterances.path, "do not hold the alignments") from error

    def own_left_out(self) -> tuple[LeftOut, ...] | None:
        """What the build could not use, in the media of avtts 0.1.0, which hold that list."""
        if not (self.folder / "left-out-0.bin").exists():
            return None
        packets = Packets(self.folder, "left-out")
        try:
            return tuple(LeftOut(*json.loads(bytes(packets[i]))) for i in range(len(packets)))
        except (ValueError, TypeError) as error:
            raise damaged(packets.path, "do not hold what was left out") from error

    def close(self) -> None:
        if isinstance(pictures := vars(self)["pictures"], Mapped):
            pictures.close()
        super().close()
