"""What a voice has said."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avtts.export.records import TimedMark, TimedPhone, TimedUnit, TimedWord
from avtts.speak.output import Outputs, Painter, with_offsets, write_outputs
from avtts.speak.passage import Passage
from avtts.speak.settings import FilePath


class Speech:
    """Sound, frames and their timing. Times are seconds from the start of this speech."""

    def __init__(self, text: str, passages: Sequence[Passage]) -> None:
        self.text = text
        """The whole input, which the spans of `words` refer to."""
        self.passages = passages
        self._media = passages[0].media
        self.sample_rate = self._media.sample_rate

    @cached_property
    def audio(self) -> NDArray[np.float32]:
        """(samples,) mono, from -1 to 1."""
        return np.concatenate([passage.sound.samples for passage in self.passages])

    @property
    def duration(self) -> float:
        return sum(len(passage.sound.samples) for passage in self.passages) / self.sample_rate

    @property
    def fps(self) -> float | None:
        """None for a voice without pictures."""
        return float(self._media.pictures.fps) if self._media.pictures else None

    @cached_property
    def words(self) -> list[TimedWord]:
        return [word for passage, at in with_offsets(self.passages) for word in passage.words(at)]

    @cached_property
    def phones(self) -> list[TimedPhone]:
        return [
            phone for passage, at in with_offsets(self.passages) for phone in passage.phones(at)
        ]

    @cached_property
    def units(self) -> list[TimedUnit]:
        return [unit for passage, at in with_offsets(self.passages) for unit in passage.units(at)]

    @cached_property
    def marks(self) -> list[TimedMark]:
        return [mark for passage, at in with_offsets(self.passages) for mark in passage.marks(at)]

    def frames(self) -> Iterator[NDArray[np.uint8]]:
        """Each frame as RGB (height, width, 3), drawn when it is asked for."""
        from avtts.media.colour import to_rgb

        painter = Painter(self._media)
        return (to_rgb(frame) for passage in self.passages for frame in painter.frames(passage))

    def save(
        self,
        path: FilePath,
        *,
        subtitles: FilePath | None = None,
        marks: FilePath | None = None,
        explain: FilePath | None = None,
    ) -> None:
        """Write an .mp4, .webm, .wav or .flac; and .srt or .vtt, .json and .html if asked."""
        outputs = Outputs.of(path, subtitles, marks, explain)
        write_outputs(self.text, self.passages, self._media, outputs)

    def __repr__(self) -> str:
        return f"<Speech: {len(self.words)} words, {self.duration:.2f} s>"

    def _repr_html_(self) -> str:
        """A player, for notebooks."""
        from base64 import b64encode
        from tempfile import TemporaryDirectory

        kind, format = ("video", "mp4") if self.fps else ("audio", "wav")
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, f"speech.{format}"))
            data = b64encode(path.read_bytes()).decode()
        return f'<{kind} controls src="data:{kind}/{format};base64,{data}"></{kind}>'
