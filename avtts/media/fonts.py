"""The typeface of captions and slides: DejaVu, which matplotlib installs on every system."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont


@lru_cache(64)
def font(
    pixels: int, bold: bool = False, italic: bool = False, mono: bool = False
) -> ImageFont.FreeTypeFont:
    package = find_spec("matplotlib")  # Importing it would take a fifth of a second.
    assert package and package.origin
    name = f"DejaVuSans{'Mono' * mono}-{'Bold' * bold}{'Oblique' * italic}".rstrip("-")
    path = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"
    return ImageFont.truetype(path, max(pixels, 1))


def missing_letters(text: str) -> list[str]:
    """Those that would be drawn as an empty box."""
    rare = dict.fromkeys(letter for letter in text if letter > "~" and not letter.isspace())
    box = bytes(font(16).getmask("\U0010ffff"))
    return [letter for letter in rare if bytes(font(16).getmask(letter)) == box]
