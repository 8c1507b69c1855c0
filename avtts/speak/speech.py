"""What a voice has said."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from avtts.render.passage import Passage
from avtts.scene.scene import Scene
from avtts.sink.outputs import Outputs, write_outputs
from avtts.speak.options import FilePath
from avtts.timeline import Timeline
from avtts.timing import TimedMark, TimedPhone, TimedUnit, TimedWord

Timed = TypeVar("Timed")


class Speech:
    """Sound, frames and their timing. Times are seconds from the start of this speech."""

    def __init__(
        self,
        text: str,
        passages: Sequence[Passage],
        fps: Fraction | None,
        scene: Callable[[], Scene],
    ) -> None:
        self.text = text
        """The whole input, which the spans of `words` refer to."""
        self.passages, self._fps, self._scene = passages, fps, scene
        self.fps = float(fps) if fps else None
        """None without a face."""
        self.sample_rate = passages[0].timeline.media.sample_rate
        self.duration = sum(len(passage.sound) for passage in passages) / self.sample_rate

    @cached_property
    def audio(self) -> NDArray[np.float32]:
        """(samples,) mono, from -1 to 1."""
        return np.concatenate([passage.sound[:] for passage in self.passages])

    def _timed(self, records: Callable[[Timeline, float], Iterable[Timed]]) -> Iterator[Timed]:
        samples = 0  # Counted whole, so that times do not drift.
        for passage in self.passages:
            yield from records(passage.timeline, samples / self.sample_rate)
            samples += len(passage.sound)

    @cached_property
    def words(self) -> list[TimedWord]:
        return list(self._timed(Timeline.words))

    @cached_property
    def phones(self) -> list[TimedPhone]:
        return list(self._timed(Timeline.phones))

    @cached_property
    def units(self) -> list[TimedUnit]:
        return list(self._timed(Timeline.units))

    @cached_property
    def marks(self) -> list[TimedMark]:
        return list(self._timed(Timeline.marks))

    def frames(self) -> Iterator[NDArray[np.uint8]]:
        """Each frame as RGB (height, width, 3), or RGBA with no backdrop, drawn when asked for."""
        from avtts.media.colour import to_rgb, to_rgba

        scene = self._scene()
        shown = to_rgba if scene.screen.transparent else to_rgb
        return (shown(frame) for each in self.passages for frame in scene.frames(each.timeline))

    def save(
        self,
        path: FilePath,
        *,
        subtitles: FilePath | None = None,
        marks: FilePath | None = None,
        explain: FilePath | None = None,
    ) -> None:
        """Write a video or a sound; and .srt or .vtt, .json and .html if asked."""
        outputs = Outputs.of(path, subtitles, marks, explain)
        scene = self._scene() if outputs.format.picture_codec else None
        write_outputs(self.text, self.passages, outputs, self.sample_rate, self._fps, scene)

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
