"""The files of one speech, written as it comes, in flat memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Self

from avtts.errors import AvttsError
from avtts.export.companions import Companions
from avtts.files import check_outputs, output_files
from avtts.media.formats import FORMATS, Format
from avtts.render.passage import Passage
from avtts.scene.scene import Scene
from avtts.sink.encoding import encode_file, tracks_of

VIDEO_FORMATS, SOUND_FORMATS = ("mp4", "webm"), ("wav", "flac")
_EXPLAINED = 10
"""The page that explains a speech draws this many passages at most."""


@dataclass(frozen=True)
class Outputs:
    """The files to make of one speech. A name that says no format is refused."""

    speech: Path
    subtitles: Path | None = None
    marks: Path | None = None
    explain: Path | None = None

    @classmethod
    def of(cls, speech: str | PathLike[str], *others: str | PathLike[str] | None) -> Self:
        return cls(Path(speech), *(None if path is None else Path(path) for path in others))

    def __post_init__(self) -> None:
        for path, known in (
            (self.speech, VIDEO_FORMATS + SOUND_FORMATS),
            (self.subtitles, ("srt", "vtt")),
            (self.marks, ("json",)),
            (self.explain, ("html", "htm")),
        ):
            if path and _ending(path) not in known:
                endings = " or ".join(f".{ending}" for ending in known)
                raise AvttsError(
                    f"Cannot tell what to write to {path}. End its name with {endings}."
                )

    def check(self, inputs: Iterable[object]) -> None:
        """Stop if one of the files would replace an input, or anything else of the user's."""
        check_outputs([self.speech, self.subtitles, self.marks, self.explain], inputs)

    @property
    def format(self) -> Format:
        return FORMATS[_ending(self.speech)]


def _ending(path: Path) -> str:
    return path.suffix.lower()[1:]


@contextmanager
def drafts(text: str, outputs: Outputs, fps: Fraction | None) -> Iterator[tuple[Path, Companions]]:
    """The draft of the speech, and what notes its timelines. No file appears unless all do."""
    with ExitStack() as stack:
        named = outputs.speech, outputs.subtitles, outputs.marks
        speech, subtitles, marks = stack.enter_context(output_files(named))
        assert speech
        vtt = bool(outputs.subtitles and _ending(outputs.subtitles) == "vtt")
        yield speech, stack.enter_context(Companions(text, fps, marks, subtitles, vtt))


def write_outputs(
    text: str,
    passages: Iterable[Passage],
    outputs: Outputs,
    sample_rate: int,
    fps: Fraction | None,
    scene: Scene | None,
) -> None:
    """Write every one of `outputs`. A video needs a `scene`."""
    explained: list[Passage] = []

    def noted(passage: Passage) -> Passage:
        companions.note(passage.timeline)
        if outputs.explain and len(explained) < _EXPLAINED:
            explained.append(passage)
        return passage

    with ExitStack() as stack:
        [page] = stack.enter_context(output_files([outputs.explain]))
        speech, companions = stack.enter_context(drafts(text, outputs, fps))
        encode_file(tracks_of(map(noted, passages), sample_rate, scene), speech, outputs.format)
        if page:
            from avtts.export.explain import explain_page

            page.write_text(explain_page(explained), encoding="utf-8")
