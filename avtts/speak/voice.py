"""A voice, ready to speak."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, tee
from typing import Self, Unpack

from avtts.errors import AvttsError
from avtts.face.interface import Face
from avtts.face.recorded import RecordedFace
from avtts.heap import keep_freed_memory
from avtts.indexing.upgrade import open_with_index
from avtts.progress import Progress, no_progress
from avtts.prosody.pauses import LEAD_SECONDS
from avtts.render.passage import Chosen, Passage, render_passages
from avtts.scene.scene import Scene
from avtts.scene.staging import make_scene
from avtts.selection.inventory import Inventory, make_inventory
from avtts.shell import shell_words
from avtts.sink.outputs import Outputs, write_outputs
from avtts.speak.diction import ArrivingText, Diction
from avtts.speak.faces import PHOTO_FPS, PORTRAIT, portrait_of
from avtts.speak.groups import groups_of
from avtts.speak.options import FilePath, Options
from avtts.speak.session import Session
from avtts.speak.settings import Settings, make_settings
from avtts.speak.speech import Speech
from avtts.store.arrays import Mapped
from avtts.store.index import Index
from avtts.store.records import Block
from avtts.store.voice import StoredVoice
from avtts.timeline import Clock
from avtts_frontend import Sentence
from avtts_frontend.reading import Notify

_TICKS = Fraction(100)
"""Stands in for the frame rate of a voice without pictures."""
_AT_ONCE = 16
"""Passages. Where nobody waits for the first, making several at a time saves a seventh."""

log = logging.getLogger(__name__)


class Voice(Mapped):
    """One speaker's recordings. Threads may share a voice.

    The keywords of `say`, `stream`, `session` and `write` are `avtts.speak.options.Options`.
    """

    def __init__(self, stored: StoredVoice, index: Index) -> None:
        keep_freed_memory()
        self.stored, self.media, self.index = stored, stored.media, index
        self._inventories = lru_cache(maxsize=4)(partial(_inventory, stored, index))
        self._portrait = not self.media.pictures and (stored.path / PORTRAIT).is_file()

    @classmethod
    def load(cls, path: FilePath | None = None) -> Self:
        """Open the voice of this folder or name, or else the default voice."""
        return cls(*open_with_index(path))

    def close(self) -> None:
        """Let go of the voice's files. Neither it nor what it has said can be used afterwards."""
        if isinstance(self.media, Mapped):
            self.media.close()
        super().close()

    @property
    def fps(self) -> Fraction | None:
        """Of the voice's own face."""
        if self.media.pictures:
            return self.media.pictures.fps
        return PHOTO_FPS if self._portrait else None

    def frame_rate(self, settings: Settings) -> Fraction | None:
        return settings.face.fps if settings.face else self.fps

    def clock(self, settings: Settings) -> Clock:
        """The start of a speech."""
        return Clock(self.frame_rate(settings) or _TICKS)

    def usual_format(self, settings: Settings) -> str:
        """What to write where no name says."""
        if not self.frame_rate(settings):
            return "wav"
        return "webm" if settings.scene.transparent else "mp4"

    def __fspath__(self) -> str:
        """Its folder, so that a voice can be given wherever a voice's path can."""
        return str(self.stored.path)

    def say(self, text: str, **options: Unpack[Options]) -> Speech:
        """Speak a whole text."""
        settings = make_settings(**options)
        return self._speech(text, list(self.passages(text, settings, at_once=_AT_ONCE)), settings)

    def stream(self, text: str | Iterable[str], **options: Unpack[Options]) -> Iterator[Speech]:
        """Speak a sentence or a breath at a time. End to end, the parts are what `say` gives.

        A text may also come in pieces, split anywhere, such as a language model's tokens. Each
        phrase is then said as soon as it is certain, with the same words as in the whole text.
        """
        settings = make_settings(**options)
        if isinstance(text, str):
            return (self._speech(text, [each], settings) for each in self.passages(text, settings))
        return self._stream_pieces(text, settings)

    def _stream_pieces(self, pieces: Iterable[str], settings: Settings) -> Iterator[Speech]:
        arriving = ArrivingText(diction := self.diction(settings))
        for passage in self.speak(settings, diction.at_least_one(arriving.sentences_of(pieces))):
            captioned = passage._replace(timeline=arriving.captioned(passage.timeline))
            yield self._speech(arriving.text, [captioned], settings)

    def session(self, **options: Unpack[Options]) -> Session:
        """A face on one clock, which idles until it is fed text."""
        return self.open_session(make_settings(**options))

    def open_session(self, settings: Settings, quiet: bool = False) -> Session:
        scene = self.scene(settings) if self.frame_rate(settings) else None
        diction, speak = self.diction(replace(settings, skip=True)), partial(self.speak, settings)
        return Session(self.media, self.clock(settings), diction, speak, scene, quiet)

    def _speech(self, text: str, passages: list[Passage], settings: Settings) -> Speech:
        return Speech(text, passages, self.frame_rate(settings), partial(self.scene, settings))

    def write(
        self,
        text: str,
        path: FilePath,
        *,
        format: str | None = None,
        subtitles: FilePath | None = None,
        marks: FilePath | None = None,
        explain: FilePath | None = None,
        progress: Progress = no_progress,
        **options: Unpack[Options],
    ) -> None:
        """Speak a text of any length into files, as `Speech.save` does, in flat memory.

        The path "-" is standard output, which takes a `format` such as "wav".
        """
        settings = make_settings(**options)
        usual = self.usual_format(settings)
        outputs = Outputs.of(path, subtitles, marks, explain, format=format, usual=usual)
        settings.scene.check(outputs.format)
        outputs.check(options.values())
        self.check(text, settings)
        self.write_checked(text, outputs, settings, progress)

    def write_checked(
        self, text: str, outputs: Outputs, settings: Settings, progress: Progress = no_progress
    ) -> None:
        scene = self.scene(settings) if outputs.format.picture_codec else None
        at_once = 1 if scene else _AT_ONCE  # Drawing would wait for them.
        passages = self.passages(text, settings, progress, at_once=at_once)
        write_outputs(
            text, passages, outputs, self.media.sample_rate, self.frame_rate(settings), scene
        )

    def scene(self, settings: Settings) -> Scene:
        """What draws this voice's frames."""
        return make_scene(self.face(settings), settings.moving_head, settings.scene)

    def face(self, settings: Settings) -> Face:
        chosen = settings.face or (self._portrait and portrait_of(self.stored))
        return chosen.open() if chosen else RecordedFace(self.media)

    def check(self, text: str, settings: Settings) -> None:
        """Raise the error that speaking `text` would meet, without speaking it, and log notices."""
        for _ in self.diction(settings, lambda it: log.warning("%s", it.message)).breaks(text):
            pass

    def inventory(self, settings: Settings) -> Inventory:
        """The demiphones that are neither blocked nor excluded."""
        return self._inventories(settings.exclude)

    def diction(self, settings: Settings, notify: Notify | None = None) -> Diction:
        return Diction(
            self.index.speaker_lexicon, self.inventory(settings).phones, settings, notify
        )

    def passages(
        self,
        text: str,
        settings: Settings,
        progress: Progress = no_progress,
        first_frame: int = 0,
        skipped: int = 0,
        at_once: int = 1,
    ) -> Iterator[Passage]:
        """The passages of a whole text, but for the first few that are `skipped`."""

        def sentences() -> Iterator[Sentence]:
            for sentence in self.diction(settings).sentences(text):
                yield sentence
                progress("Speaking", sentence.span[1], len(text))

        passages = self.speak(settings, sentences(), first_frame, skipped=skipped, at_once=at_once)
        return _captioned(text, passages) if settings.scene.captions else passages

    def speak(
        self,
        settings: Settings,
        sentences: Iterable[Sentence],
        first_frame: int = 0,
        lead: float = LEAD_SECONDS,
        skipped: int = 0,
        at_once: int = 1,
    ) -> Iterator[Passage]:
        """Select and render each sentence, or each breath of a long one, so many `at_once`."""
        inventory = self.inventory(settings)
        groups = islice(groups_of(sentences, self.media, inventory, settings, lead), skipped, None)
        while batch := list(islice(groups, at_once)):
            chosen = [group.choose(inventory, settings.weights) for group in batch]
            passages = self.render(chosen, settings, first_frame)
            yield from passages
            first_frame = passages[-1].timeline.end.frame

    def render(
        self, chosen: Sequence[Chosen], settings: Settings, first_frame: int = 0
    ) -> list[Passage]:
        """Give selections their prosody, their timelines and their sound."""
        clock = self.clock(settings).after(first_frame)
        return render_passages(
            self.media, self.index, chosen, clock, settings.prosody, settings.render
        )


def _captioned(text: str, passages: Iterator[Passage]) -> Iterator[Passage]:
    from avtts.export.captions import with_cues

    passages, ahead = tee(passages)
    for timeline in with_cues(text, (passage.timeline for passage in ahead)):
        yield next(passages)._replace(timeline=timeline)


def _inventory(stored: StoredVoice, index: Index, exclude: frozenset[str]) -> Inventory:
    media = stored.media
    unknown = exclude and exclude - {*media.recordings}
    if unknown and (unknown := unknown - {part.name for part in stored.left_out() or ()}):
        raise AvttsError(
            f'The voice has no recording named "{min(unknown)}". Give a name without its '
            f"extension, as listed by: avtts inspect {shell_words(stored.path)} --json"
        )
    inventory = make_inventory(media, index, [*stored.blocked, *map(Block, exclude)])
    if len(inventory.phones) < 2 or "SIL" not in inventory.phones:
        raise AvttsError("Nothing is left of the voice to speak with. Exclude or block less of it.")
    return inventory
