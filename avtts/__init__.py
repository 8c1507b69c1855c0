"""Text in, video of a talking face out.

>>> import avtts
>>> avtts.Voice.load().say("Hello there.").save("hello.mp4")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from avtts.building.pipeline import build_voice
    from avtts.dub.dubbing import dub_speech
    from avtts.errors import AvttsError
    from avtts.speak.presenting import present_deck
    from avtts.speak.speech import Speech
    from avtts.speak.voice import Voice
    from avtts_frontend import TextError

__all__ = [
    "AvttsError",
    "Speech",
    "TextError",
    "Voice",
    "build_voice",
    "dub_speech",
    "present_deck",
]

_HOMES = {
    "AvttsError": "avtts.errors",
    "Speech": "avtts.speak.speech",
    "TextError": "avtts_frontend",
    "Voice": "avtts.speak.voice",
    "build_voice": "avtts.building.pipeline",
    "dub_speech": "avtts.dub.dubbing",
    "present_deck": "avtts.speak.presenting",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'avtts' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
