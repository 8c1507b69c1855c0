"""The speaking options: one definition for the commands, Python and HTTP."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypedDict, get_args

from avtts.scene.settings import Backdrop, Crop, Size
from avtts.selection.weights import Method, Preset, Weights

if TYPE_CHECKING:
    from avtts.speak.faces import ChosenFace
    from avtts_frontend import Lexicon

FilePath = str | PathLike[str]
HeadChoice = Literal["moving", "still"]


class Option(NamedTuple):
    default: Any
    help: str
    metavar: str | None = None
    limits: tuple[float, float] | None = None
    typed: Any = None
    """Its type on the command line, if that is not its type in Python."""
    sent: Any = None
    """Likewise in JSON, where it is never a path."""


class Options(TypedDict, total=False):
    """The keywords of `Voice.say`, `Voice.stream` and `Voice.write`."""

    face: Annotated[
        "FilePath | bytes | ChosenFace | None",
        Option(
            None,
            "Show this photo, or this voice's face. Animate only someone who agrees.",
            "PHOTO|VOICE",
            typed=Path,
            sent=str,
        ),
    ]
    head: Annotated[
        HeadChoice | None,
        Option(None, "Whether the head moves. It does by default, except with the paper's method."),
    ]
    rate: Annotated[float, Option(1.0, "Speed, as times the speaker's own.", "R", (0.25, 2))]
    pitch: Annotated[float, Option(0.0, "Raise or lower the voice.", "SEMITONES", (-12, 12))]
    gap: Annotated[
        float | None,
        Option(None, "The pause between sentences, which otherwise varies.", "SECONDS", (0, 60)),
    ]
    loudness: Annotated[
        float | Literal["keep"] | None,
        Option(
            None,
            "LUFS from -40 to -14, or keep for the recorded level. [default: -16]",
            "LUFS|keep",
            typed=str,
        ),
    ]
    preset: Annotated[
        Preset, Option("balanced", "Whether the picture's or the sound's joins matter more.")
    ]
    method: Annotated[Method, Option("learned", "paper is the paper's method and no more.")]
    weights: Annotated[
        FilePath | Mapping[str, float] | Weights | None,
        Option(None, "JSON that changes some weights.", "FILE", typed=Path, sent=dict[str, float]),
    ]
    lexicon: Annotated[
        "FilePath | Mapping[str, str] | Lexicon | None",
        Option(
            None,
            "Your own pronunciations, as ARPAbet or respellings.",
            "FILE",
            typed=Path,
            sent=dict[str, str],
        ),
    ]
    exclude: Annotated[
        str | Iterable[str] | None,
        Option(None, "Recordings to take nothing from.", "NAME", typed=list[str], sent=list[str]),
    ]
    approximate: Annotated[bool, Option(False, "Say a phone that the voice lacks as the nearest.")]
    size: Annotated[
        str | Size | None,
        Option(None, "The video's width and height, as in 1920x1080.", "WxH", typed=str, sent=str),
    ]
    backdrop: Annotated[
        FilePath | bytes | Backdrop | None,
        Option(
            None,
            "Put this behind the person. none is transparent, in .webm and .mov.",
            "COLOUR|IMAGE|none",
            typed=str,
            sent=str,
        ),
    ]
    captions: Annotated[bool, Option(False, "Draw the subtitles in the picture.")]
    crop: Annotated[Crop | None, Option(None, "Show only the mouth, for lip-reading.")]
    mute: Annotated[bool, Option(False, "Leave the sound out of the video.")]


def _defined(annotation: Any) -> Option:
    kind, option = get_args(annotation)
    return option._replace(typed=option.typed or kind, sent=option.sent or kind)


OPTIONS = {name: _defined(annotation) for name, annotation in Options.__annotations__.items()}
