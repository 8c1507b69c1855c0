"""What `avtts voices` tells of each voice that has a name."""

from pathlib import Path
from typing import NamedTuple

from avtts.errors import AvttsError
from avtts.speak.faces import PORTRAIT
from avtts.store.names import named_voices
from avtts.store.voice import open_voice
from avtts_voices import BUILT_IN, DEFAULT


class ListedVoice(NamedTuple):
    name: str
    path: str
    built_in: bool
    description: str


def list_voices(folder: Path | None = None) -> list[ListedVoice]:
    """The built-in voices, and those in `folder` or else the studio. A damaged one says so."""
    return [
        ListedVoice(name, str(path), path in BUILT_IN.values(), _description(name, path))
        for name, path in named_voices(folder).items()
    ]


def _description(name: str, path: Path) -> str:
    if path == DEFAULT and name != "default":
        return "another name of the default voice"
    try:
        media = open_voice(path).media
    except (AvttsError, OSError) as error:
        return f"cannot be used: {error}"
    face = "video" if media.pictures else "a portrait" if (path / PORTRAIT).is_file() else "no face"
    where = "built in, synthetic" if path in BUILT_IN.values() else path
    return f"{media.starts[-1] / media.sample_rate / 60:.0f} minutes, with {face}; {where}"
