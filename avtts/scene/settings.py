"""The scene's options, checked. They are small enough to be sent to a worker."""

import hashlib
import re
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, get_args

from avtts.errors import AvttsError

if TYPE_CHECKING:  # The commands' help needs this module, and neither of these.
    from PIL.Image import Image

    from avtts.media.formats import Format

Crop = Literal["mouth"]
DeckLayout = Literal["corner", "side", "slides"]
Size = tuple[int, int]

LEAST_SIDE, MOST_SIDE, MOST_PIXELS = 64, 4096, 4096 * 2304


@dataclass(frozen=True)
class Backdrop:
    """What is behind the person. Its `repr` changes only with its looks."""

    colour: tuple[int, int, int] = (0, 0, 0)
    transparent: bool = False
    digest: str = ""
    image: "Image | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def named(cls, name: str) -> Self | None:
        """The backdrop that is a CSS colour or "none", if `name` is either."""
        from PIL import ImageColor

        name = name.strip().lower()
        if name in ("none", "transparent"):
            return cls(transparent=True)
        try:
            red, green, blue, *alpha = ImageColor.getrgb(re.sub("^(?=[0-9a-f]{6}$)", "#", name))
        except ValueError:
            return None
        valid = alpha in ([], [255]) and max(red, green, blue) <= 255
        return cls((red, green, blue)) if valid else None

    @classmethod
    def pictured(cls, picture: Path | bytes) -> Self:
        from avtts.media.images import read_image

        name = "The backdrop" if isinstance(picture, bytes) else str(picture)
        image = read_image(picture, name, behind=(255, 255, 255))
        image = image.reduce(max(min(image.size) // MOST_SIDE, 1))
        return cls(digest=hashlib.sha256(image.tobytes()).hexdigest()[:32], image=image)


class SceneSettings(NamedTuple):
    """The defaults show the face as it was recorded."""

    size: Size | None = None
    backdrop: Backdrop | None = None
    captions: bool = False
    crop: Crop | None = None
    mute: bool = False

    @property
    def transparent(self) -> bool:
        return bool(self.backdrop and self.backdrop.transparent)

    def check(self, format: "Format") -> None:
        """Stop if the format cannot hold what is asked for."""
        if self.mute and not format.picture_codec:
            raise AvttsError("A mute sound would hold nothing. Ask for a video, or do not mute it.")
        if format.picture_codec:
            format.codec_for(self.transparent)


def scene_settings(
    size: str | Size | None, backdrop: object, captions: bool, crop: Crop | None, mute: bool
) -> SceneSettings:
    if crop not in (None, *get_args(Crop)):
        raise AvttsError(f"Cannot crop to {crop!r}. Give mouth, or no crop.")
    size = None if size is None else _size(size)
    return SceneSettings(size, _backdrop(backdrop), captions, crop, mute)


def _size(given: str | Size) -> Size:
    text = given if isinstance(given, str) else "x".join(map(str, given))
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise AvttsError(f"{text[:40]!r} is not a size. Give width and height, as in 1920x1080.")
    size = width, height = int(found[1]), int(found[2])
    if min(size) < LEAST_SIDE or max(size) > MOST_SIDE or width * height > MOST_PIXELS:
        raise AvttsError(
            f"A size of {width}x{height} is out of range. Give sides from {LEAST_SIDE} to "
            f"{MOST_SIDE}, and no more pixels than 4096x2304."
        )
    if width % 2 or height % 2:
        raise AvttsError(
            f"Video needs an even width and height. Give {width // 2 * 2}x{height // 2 * 2}."
        )
    return size


def _backdrop(given: object) -> Backdrop | None:
    if given is None or isinstance(given, Backdrop):
        return given
    if isinstance(given, bytes):
        return Backdrop.pictured(given)
    if isinstance(given, str) and (named := Backdrop.named(given)):
        return named
    if not isinstance(given, str | PathLike):
        raise AvttsError(
            f"The backdrop cannot be of type {type(given).__name__}. Give a colour as text, or the "
            "name or the bytes of a picture's file. Save an image or an array as a PNG first."
        )
    if not (path := Path(given)).exists():
        raise AvttsError(
            f"The backdrop {path} is neither a colour nor a file. "
            "Give a colour such as navy or '#203040', a picture, or none."
        )
    return Backdrop.pictured(path)
