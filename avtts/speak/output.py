"""Writing passages to files as they come, in flat memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError
from avtts.export.marks import MarksWriter
from avtts.export.records import TimedWord
from avtts.files import whole_file
from avtts.media.pcm import write_wav
from avtts.speak.passage import Passage
from avtts.speak.settings import FilePath
from avtts.store.media import Media

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from avtts.media.encode import Encoder

VIDEO_FORMATS, SOUND_FORMATS = ("mp4", "webm"), ("wav", "flac")
_FRAMES_AHEAD = 16
_EXPLAINED = 10
"""The page that explains a speech draws this many sentences at most."""


@dataclass(frozen=True)
class Outputs:
    """The files to make of one speech."""

    speech: Path
    subtitles: Path | None = None
    marks: Path | None = None
    explain: Path | None = None

    @classmethod
    def of(cls, speech: FilePath, *others: FilePath | None) -> Self:
        return cls(Path(speech), *(None if path is None else Path(path) for path in others))

    def check(self, media: Media) -> None:
        """Refuse names that say no format, or one that this voice cannot make."""
        if _format(self.speech, VIDEO_FORMATS + SOUND_FORMATS) in VIDEO_FORMATS:
            need_pictures(media)
        if self.subtitles:
            _format(self.subtitles, ("srt", "vtt"))
        if self.marks:
            _format(self.marks, ("json",))
        if self.explain:
            _format(self.explain, ("html", "htm"))


def _format(path: Path, known: tuple[str, ...]) -> str:
    if (format := path.suffix.lower()[1:]) not in known:
        endings = " or ".join(f".{ending}" for ending in known)
        raise AvttsError(f"Cannot tell what to write to {path}. End its name with {endings}.")
    return format


def need_pictures(media: Media) -> None:
    if not media.pictures:
        raise AvttsError(
            "This voice was built from sound alone, so it has no face. "
            "Write a .wav or .flac, or use a voice built from video."
        )


class Painter:
    """Draws the yuv420p frames of passages. It keeps decoders open from one to the next."""

    def __init__(self, media: Media) -> None:
        from avtts.render.face import Face  # Sound alone needs neither OpenCV nor PyAV.

        need_pictures(media)
        assert media.pictures
        self._face = Face(media.pictures)

    def frames(self, passage: Passage) -> Iterator[NDArray[np.uint8]]:
        for number, shots in enumerate(passage.shots().mixtures(), passage.first_frame):
            yield self._face.draw(number, shots)


def open_encoder(
    media: Media, target: Path | BinaryIO, format: str
) -> tuple["Encoder", Painter | None]:
    """An encoder of one of `avtts.media.encode.FORMATS`, and a painter if that has pictures."""
    from avtts.media.encode import FORMATS, Encoder, Screen

    painter = Painter(media) if FORMATS[format].picture_codec else None
    screen = Screen(*media.pictures.size, media.pictures.fps) if media.pictures else None
    return Encoder(target, FORMATS[format], media.sample_rate, screen), painter


def encode_passages(
    passages: Iterable[Passage], media: Media, target: Path | BinaryIO, format: str
) -> None:
    from concurrent.futures import ThreadPoolExecutor  # A WAV file starts sooner without it.

    encoder, painter = open_encoder(media, target, format)
    with encoder:
        if painter is None:
            for passage in passages:
                encoder.write(passage.sound.samples)
            return
        # Drawing is the slowest step, so it has its own thread, which begins on one passage
        # while the next is being selected.
        with ThreadPoolExecutor(1) as easel:
            drawn: Iterator[NDArray[np.uint8]] = iter(())
            samples = np.zeros(0, np.float32)
            for passage in passages:
                encoder.write(samples, drawn)
                samples, drawn = passage.sound.samples, _ahead(painter.frames(passage), easel)
            encoder.write(samples, drawn)


def _ahead(items: Iterator[NDArray], thread: "Executor") -> Iterator[NDArray]:
    """`items`, of which `thread` starts at once to keep some ready."""
    ready = deque(thread.submit(next, items, None) for _ in range(_FRAMES_AHEAD))

    def taken() -> Iterator[NDArray]:
        while (item := ready.popleft().result()) is not None:
            ready.append(thread.submit(next, items, None))
            yield item

    return taken()


def write_outputs(text: str, passages: Iterable[Passage], media: Media, outputs: Outputs) -> None:
    """Write every one of `outputs`. None appears unless all are whole."""
    outputs.check(media)
    with ExitStack() as stack:
        speech = stack.enter_context(whole_file(outputs.speech))
        subtitles, marks, explain = (
            path and stack.enter_context(whole_file(path))
            for path in (outputs.subtitles, outputs.marks, outputs.explain)
        )
        fps = media.pictures.fps if media.pictures else None
        marks_writer = stack.enter_context(MarksWriter(marks, fps)) if marks else None
        words: list[TimedWord] = []
        explained: list[Passage] = []

        def noted() -> Iterator[Passage]:
            for passage, offset in with_offsets(passages):
                if marks_writer:
                    marks_writer.add(offset + passage.duration, *passage.timings(offset))
                if subtitles:
                    words.extend(passage.words(offset))
                if explain and len(explained) < _EXPLAINED:
                    explained.append(passage)
                yield passage

        format = outputs.speech.suffix.lower()[1:]
        if format == "wav":
            with speech.open("wb") as file:
                write_wav(file, (passage.sound.samples for passage in noted()), media.sample_rate)
        else:
            encode_passages(noted(), media, speech, format)
        if subtitles and outputs.subtitles:
            _write_subtitles(subtitles, text, words, vtt=outputs.subtitles.suffix.lower() == ".vtt")
        if explain:
            from avtts.export.explain import explain_page

            explain.write_text(explain_page(explained), encoding="utf-8")


def _write_subtitles(path: Path, text: str, words: list[TimedWord], vtt: bool) -> None:
    from avtts.export.subtitles import subtitles

    with path.open("w", encoding="utf-8") as file:
        file.writelines(subtitles(text, words, "vtt" if vtt else "srt"))


def with_offsets(passages: Iterable[Passage]) -> Iterator[tuple[Passage, float]]:
    """Each passage with the seconds before it, counted in whole samples so that they are exact."""
    samples = 0
    for passage in passages:
        yield passage, samples / passage.media.sample_rate
        samples += len(passage.sound.samples)
