"""The systems that a listening test compares: ways of speaking, or folders of another's files."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError, UnusableRecording
from avtts.files.names import folded, name_problem
from avtts.lab.testset.footage import at_steady_rate
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound, resample
from avtts.media.formats import Samples, Screen
from avtts.media.probe import probe
from avtts.speak.items import Item
from avtts.speak.options import OPTIONS
from avtts.speak.settings import make_settings
from avtts.speak.voice import Voice
from avtts.store.manifest import is_voice
from avtts.store.names import find_voice

SAMPLE_RATE = 48_000
MAX_SECONDS = 60
_MEDIA = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".aac", ".aiff"}
_VIDEOS = {".mp4", ".webm", ".mov", ".mkv", ".avi"}
_MOST_FPS = 60

Film = tuple[Screen, Iterable[NDArray[np.uint8]]]


class Rendition(NamedTuple):
    """One system's version of one text."""

    sound: Samples
    film: Callable[[], Film]


class Speaking:
    """avtts, with a voice and options."""

    def __init__(self, voice: Path | None, options: Mapping[str, Any]) -> None:
        self._voice, self._settings = Voice.load(voice), make_settings(**options)
        self.about = {"voice": self._voice.stored.identity} | {
            name: str(value) for name, value in options.items() if value is not None
        }

    def check(self, item: Item) -> bool:
        """Stop if the item cannot be had, and say whether it has a face."""
        self._voice.check(item.text, self._settings)
        return self._voice.frame_rate(self._settings) is not None

    def render(self, item: Item) -> Rendition:
        passages = list(self._voice.passages(item.text, self._settings))
        sound = np.concatenate([passage.sound[:] for passage in passages])

        def film() -> Film:
            scene = self._voice.scene(self._settings)
            return scene.screen, (f for each in passages for f in scene.frames(each.timeline))

        return Rendition(resample(sound, self._voice.media.sample_rate, SAMPLE_RATE), film)


class Files:
    """Another tool's output: a sound or a video for each text, named as `batch` would name it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.about = folder, {"files": folder.resolve().name}
        self._paths: dict[str, list[Path]] = {}
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() in _MEDIA | _VIDEOS:
                name = path.relative_to(folder).with_suffix("").as_posix()
                self._paths.setdefault(_key(name), []).append(path)

    def check(self, item: Item) -> bool:
        """Stop if the item cannot be had, and say whether it has a face."""
        found = probe(path := self._path(item))
        if found.sample_rate is None:
            raise UnusableRecording(f"{path} has no sound")
        return found.size is not None

    def render(self, item: Item) -> Rendition:
        sound = read_sound(path := self._path(item), SAMPLE_RATE, end=MAX_SECONDS + 1)
        return Rendition(sound, lambda: _film(path, len(sound) / SAMPLE_RATE))

    def _path(self, item: Item) -> Path:
        paths = self._paths.get(_key(item.name), [])
        if not paths:
            raise AvttsError(f"{self.folder} has no file such as {item.name}.wav. Add it.")
        if len(paths) > 1:
            raise AvttsError(f"{paths[0]} and {paths[1]} have the same name. Keep one of them.")
        return paths[0]


System = Speaking | Files


def read_systems(
    specs: Iterable[str], voice: Path | None, options: Mapping[str, Any]
) -> dict[str, System]:
    """From each [NAME=]PART,PART. A system has `voice` and `options`, but for its parts."""
    systems: dict[str, System] = {}
    for spec in specs:
        name, _, parts = (piece.strip() for piece in spec.partition("="))
        if "=" not in spec:
            name, parts = Path(name).name, name
        if not parts or "/" in name or name_problem(name):
            raise AvttsError(
                f"Cannot read --system {spec}. Write a plain name, =, and a voice, a preset or a "
                "folder of files, such as --system anna=voices/anna."
            )
        if folded(name) in map(folded, systems):
            raise AvttsError(f"Two systems are called {name}. Give each its own name.")
        systems[name] = _system(parts, voice, dict(options))
    return systems


def _system(parts: str, voice: Path | None, options: dict[str, Any]) -> System:
    words = {word: name for name in ("preset", "method") for word in _choices(OPTIONS[name].typed)}
    whole = Path(parts).expanduser()
    if parts not in (*words, "default") and whole.is_dir():
        return Speaking(whole, options) if is_voice(whole) else Files(whole)
    for part in map(str.strip, parts.split(",")):
        option, equals, value = part.partition("=")
        if equals:
            options[option] = _value(option, value)
        elif part in words:
            options[words[part]] = part
        else:
            voice = find_voice(Path(part).expanduser())
    return Speaking(voice, options)


def _value(name: str, text: str) -> object:
    """An option's value, as it would be read on the command line."""
    if name not in OPTIONS:
        raise AvttsError(f"A system has no option {name!r}. Choose from {', '.join(OPTIONS)}.")
    if name in ("loudness", "mute"):
        raise AvttsError(f"A system cannot set {name}: all are heard at one level. Leave it out.")
    kind = OPTIONS[name].typed
    kinds, value = get_args(kind) or [kind], text
    with suppress(ValueError):
        value = json.loads(text) if {float, int, bool} & set(kinds) else text
    if isinstance(value, str) and not {str, Path} & set(kinds) and text not in _choices(kind):
        raise AvttsError(f"A system's {name} cannot be {text!r}. See: avtts say --help")
    return value


def _choices(kind: object) -> Iterator[str]:
    for member in get_args(kind):
        yield from [member] if isinstance(member, str) else _choices(member)


def _key(name: str) -> str:
    """So that 1.wav is found for the line 0001."""
    return name.lstrip("0") if name.isdecimal() else folded(name)


def _film(path: Path, seconds: float) -> Film:
    opening = list(read_frames(path, end=1))
    if len(opening) < 2:
        raise UnusableRecording(f"{path} has no moving pictures in its first second")
    rate = (len(opening) - 1) / (opening[-1].time - opening[0].time)
    fps = Fraction(min(round(rate), _MOST_FPS))
    width, height = (side // 2 * 2 for side in opening[0].size)
    frames = at_steady_rate(read_frames(path), 0, fps, round(seconds * fps))
    return Screen(width, height, fps), (frame.crop(np.eye(3), (width, height)) for frame in frames)
