"""A folder of pictures, in the order of their names."""

import re
from pathlib import Path

from avtts.deck.limits import check_count
from avtts.deck.records import Slide
from avtts.errors import AvttsError
from avtts.media.images import read_image

ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif")
PAPER = (255, 255, 255)
"""What shows through a transparent picture."""


def read_pictures(path: Path) -> list[Slide]:
    """Those in a folder, where 2 comes before 10, or a single one."""
    files = sorted(filter(_is_picture, path.iterdir()), key=_order) if path.is_dir() else [path]
    if not files:
        raise AvttsError(
            f"{path.name} holds no pictures. Give PNG or JPEG files, or a deck's file."
        )
    check_count(len(files), path.name)
    for number, file in enumerate(files, 1):
        read_image(file, f"Slide {number} ({file.name})", PAPER)
    return [Slide(number, "", "", file) for number, file in enumerate(files, 1)]


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in ENDINGS and not path.name.startswith(".") and path.is_file()


def _order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", path.stem.casefold())
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)], path.name
