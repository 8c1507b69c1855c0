"""Loading pocketsphinx, which some Pythons lack, and which on Windows opens only ASCII paths."""

import os
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from avtts.errors import AvttsError

if TYPE_CHECKING:
    from pocketsphinx import Decoder


def new_decoder(**settings: float) -> "Decoder":
    """A decoder with the US English acoustic model, and as yet no words."""
    if find_spec("pocketsphinx") is None:
        raise AvttsError(
            "Aligning speech needs pocketsphinx, which comes ready-made for Python 3.11 and 3.13 "
            "but not for every other. Use one of those, or install a C compiler and run: "
            "pip install pocketsphinx"
        )
    from pocketsphinx import Decoder, get_model_path

    options = {"lm": None, "dict": None, "bestpath": False, "loglevel": "FATAL", **settings}
    model = get_model_path("en-us/en-us")
    if model.isascii():
        return Decoder(hmm=model, **options)
    with ascii_folder() as folder:
        copy = shutil.copytree(model, Path(folder, "model"))
        return Decoder(hmm=str(copy), mmap=False, **options)


def ascii_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder with an ASCII path. On Windows, the usual one holds the user's name."""
    places = (tempfile.gettempdir(), os.environ.get("PUBLIC", "/tmp"))
    usable = (place for place in places if place.isascii() and os.access(place, os.W_OK))
    return tempfile.TemporaryDirectory(dir=next(usable, None))
