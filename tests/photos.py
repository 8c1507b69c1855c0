"""Two generated portraits of one face: with the lips shut, and in a wide smile."""

import io
from pathlib import Path

from PIL import Image

SHUT = Path(__file__).parents[1] / "tools/default_voice/portrait.png"
SMILE = Path(__file__).with_name("data") / "smile.jpg"


def small(photo=SMILE, side=256):
    return Image.open(photo).resize((side, side), Image.Resampling.LANCZOS)


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()
