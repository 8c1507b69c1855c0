"""The files of one speech, written as it comes, in flat memory."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from avtts.errors import AvttsError
from avtts.export.companions import Companions
from avtts.files import check_outputs, output_files
from avtts.media.formats import FORMATS, Format
from avtts.render.passage import Passage
from avtts.scene.scene import Scene
from avtts.sink.encoding import encode_file, tracks_of
from avtts.sink.streams import encoded_bytes

VIDEO_FORMATS, SOUND_FORMATS = ("mp4", "webm", "mov"), ("wav", "flac", "mp3", "m4a", "ogg")
PIPE = Path("-")
"""As the name of a speech, it means standard output."""
_EXPLAINED = 10
"""The page that explains a speech draws this many sentences at most."""


@dataclass(frozen=True)
class Outputs:
    """The files to make of one speech. A name that says no format is refused."""

    speech: Path
    subtitles: Path | None = None
    marks: Path | None = None
    explain: Path | None = None
    kind: str | None = None
    """The speech's format, by its usual ending, where its name cannot say."""

    @classmethod
    def of(
        cls,
        speech: str | PathLike[str],
        *others: str | PathLike[str] | None,
        format: str | None = None,
        usual: str = "mp4",
    ) -> Self:
        """Standard output gets the `format` that is asked for, or else the `usual` one."""
        outputs = cls(Path(speech), *(None if path is None else Path(path) for path in others))  # type: ignore[arg-type]
        kind = format and one_of(format, VIDEO_FORMATS + SOUND_FORMATS)
        if outputs.speech != PIPE:
            if kind and kind != _ending(outputs.speech):
                raise AvttsError(f"{speech} is not a .{kind}. Give a format only with -o -.")
            return outputs
        if sys.stdout.isatty():
            raise AvttsError("-o - would write to the terminal. Pipe it on, or name a file.")
        return replace(outputs, kind=kind or usual)

    def __post_init__(self) -> None:
        for path, known in (
            (self.file, VIDEO_FORMATS + SOUND_FORMATS),
            (self.subtitles, ("srt", "vtt")),
            (self.marks, ("json",)),
            (self.explain, ("html", "htm")),
        ):
            if path and _ending(path) not in known:
                endings = " or ".join(", ".join(f".{ending}" for ending in known).rsplit(", ", 1))
                raise AvttsError(
                    f"Cannot tell what to write to {path}. End its name with {endings}."
                )

    def check(self, inputs: Iterable[object]) -> None:
        """Stop if one of the files would replace an input, or anything else of the user's."""
        check_outputs([self.file, self.subtitles, self.marks, self.explain], inputs)

    @property
    def format(self) -> Format:
        return FORMATS[self.kind or _ending(self.speech)]

    @property
    def file(self) -> Path | None:
        """The speech's, unless it goes to standard output."""
        return None if self.speech == PIPE else self.speech


def one_of(format: str, known: tuple[str, ...]) -> str:
    if (suffix := format.lower().rpartition(".")[2]) not in known:
        raise AvttsError(f"Cannot write the format {format!r}. Choose from {', '.join(known)}.")
    return suffix


def _ending(path: Path) -> str:
    return path.suffix.lower()[1:]


@contextmanager
def drafts(text: str, outputs: Outputs, fps: Fraction | None) -> Iterator[tuple[Path, Companions]]:
    """The draft of the speech, and what notes its timelines. No file appears unless all do."""
    with ExitStack() as stack:
        named = outputs.file, outputs.subtitles, outputs.marks
        speech, subtitles, marks = stack.enter_context(output_files(named))
        speech = speech or stack.enter_context(_piped_draft())
        vtt = bool(outputs.subtitles and _ending(outputs.subtitles) == "vtt")
        yield speech, stack.enter_context(Companions(text, fps, marks, subtitles, vtt))


@contextmanager
def _piped_draft() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        (draft := Path(folder, "speech")).touch()
        yield draft
        with draft.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.buffer.flush()


@contextmanager
def explaining(path: Path | None) -> Iterator[Callable[[Passage], None]]:
    """What is told each passage, for the page that explains the first few."""
    passages: list[Passage] = []

    def explained(passage: Passage) -> None:
        if path and sum(each.ends_sentence for each in passages) < _EXPLAINED:
            passages.append(passage)

    with output_files([path]) as [page]:
        yield explained
        if page:
            from avtts.export.explain import explain_page

            page.write_text(explain_page(passages), encoding="utf-8")


def write_outputs(
    text: str,
    passages: Iterable[Passage],
    outputs: Outputs,
    sample_rate: int,
    fps: Fraction | None,
    scene: Scene | None,
) -> None:
    """Write every one of `outputs`. A video needs a `scene`."""

    def noted(passage: Passage) -> Passage:
        companions.note(passage.timeline)
        explained(passage)
        return passage

    with (
        drafts(text, outputs, fps) as (speech, companions),
        explaining(outputs.explain) as explained,
    ):
        tracks = tracks_of(map(noted, passages), sample_rate, scene)
        if outputs.file:
            encode_file(tracks, speech, outputs.format)
        else:
            for piece in filter(None, encoded_bytes(tracks, outputs.format)):
                sys.stdout.buffer.write(piece)
                sys.stdout.buffer.flush()
