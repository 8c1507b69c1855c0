"""Which of a speaker's clips their voice was built from, and which the build could not use."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from avtts.errors import AvttsError
from avtts.store.manifest import read_manifest
from avtts.store.records import LeftOut
from avtts.store.voice import open_voice
from avtts.studio.clips import BACKGROUND, Clip, ClipStore

_FILE = "built.json"


@dataclass(frozen=True)
class VoiceContents:
    media: str
    """The name of the voice's media, which changes with any other build."""
    stamps: dict[str, str]
    """Of the clips that the build was given, by name."""
    used: list[str]
    left_out: list[tuple[str, str]]
    """Names and reasons. A take may be left out in part, and used too."""

    def changes(self, kept: Mapping[str, Clip]) -> int:
        """How many clips have been added, replaced or removed since."""
        return len({name for name, _ in stamps_of(kept).items() ^ self.stamps.items()})

    def left_out_of(self, kept: Mapping[str, Clip]) -> tuple[LeftOut, ...]:
        """What was left out, less the takes that have been replaced or removed since."""
        gone = {name for name, _ in self.stamps.items() - stamps_of(kept).items()}
        return tuple(LeftOut(*part) for part in self.left_out if part[0] not in gone)

    def unusable(self, kept: Mapping[str, Clip]) -> dict[str, str]:
        """The reason for each take of which the build used nothing."""
        return {p.name: p.reason for p in self.left_out_of(kept) if p.name not in self.used}


def stamps_of(clips: Mapping[str, Clip]) -> dict[str, str]:
    return {name: clip.stamp for name, clip in clips.items()}


def save_contents(
    clips: ClipStore, voice: Path, stamps: dict[str, str], left_out: Iterable[LeftOut]
) -> None:
    """Note what the build that has just ended was given, and what it made of that."""
    with closing(open_voice(voice).media) as media:
        reasons = [(part.name, part.reason) for part in left_out]
        contents = VoiceContents(media.folder.name, stamps, sorted({*media.recordings}), reasons)
    clips.write(clips.own / _FILE, json.dumps(asdict(contents), indent=1).encode())


def load_contents(clips: ClipStore, voice: Path) -> VoiceContents | None:
    """None if there is no voice that opens."""
    try:
        media = read_manifest(voice).media.folder
        with suppress(FileNotFoundError, ValueError, TypeError):
            noted = VoiceContents(**json.loads((clips.own / _FILE).read_bytes()))
            if noted.media == media:
                return noted
        return _inferred(clips.at("kept"), voice)
    except AvttsError:
        return None


def _inferred(kept: Mapping[str, Clip], voice: Path) -> VoiceContents:
    """For a voice built some other way: it had the clips that it names and is newer than."""
    stored = open_voice(voice)
    with closing(stored.media) as media:
        folder, used = media.folder, sorted({*media.recordings})
        left_out = [(part.name, part.reason) for part in stored.left_out() or ()]
    built = folder.stat().st_mtime
    named = {BACKGROUND, *used, *(name for name, _ in left_out)}
    older = {
        n: clip for n, clip in kept.items() if n in named and clip.path.stat().st_mtime <= built
    }
    takes = dict.fromkeys((name for name in named if name.startswith("take-")), "")
    return VoiceContents(folder.name, takes | stamps_of(older), used, left_out)
