"""From a slide deck to a narrated video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack, get_args

import numpy as np

from avtts.deck.limits import MOST_BREAKS
from avtts.deck.pictures import PAPER
from avtts.deck.reading import read_deck
from avtts.deck.records import Easel, Slide, Warn, log_warning
from avtts.errors import AvttsError
from avtts.export.companions import Companions
from avtts.media.formats import Audio, Format
from avtts.media.images import read_image
from avtts.progress import Progress, no_progress
from avtts.render.passage import Passage
from avtts.scene.composed import ComposedScene
from avtts.scene.settings import DeckLayout
from avtts.sink.encoding import Chunk, Tracks, encode_file, tracks_in
from avtts.sink.outputs import Outputs, drafts, explaining
from avtts.speak.faces import PHOTO_FPS
from avtts.speak.options import FilePath, Options
from avtts.speak.settings import Settings, make_settings
from avtts.speak.voice import Voice
from avtts.timeline import Clock, Timeline
from avtts_frontend import Notice, TextError, read, read_document

LEAD_IN, SILENT_SLIDE = 0.4, 3.0
"""Seconds for which a slide shows before its notes begin, and if it has none."""
_FAULTS_TOLD = 10


def present_deck(
    deck: FilePath,
    path: FilePath,
    *,
    script: str | Path | None = None,
    layout: DeckLayout = "corner",
    voice: Voice | FilePath | None = None,
    format: str | None = None,
    subtitles: FilePath | None = None,
    marks: FilePath | None = None,
    explain: FilePath | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> None:
    """Write a video in which each slide shows for as long as its notes take to say.

    `deck` is a .pptx, Marp Markdown, a PDF or a folder of pictures. The last two need a `script`:
    text with a line of `---` between slides, or the `Path` of its file. The other keywords are
    those of `Voice.write`.
    """
    settings = make_settings(**options)
    usual = "webm" if settings.scene.transparent else "mp4"
    outputs = Outputs.of(path, subtitles, marks, explain, format=format, usual=usual)
    outputs.check([Path(deck), script, *options.values()])
    words = read_document(script) if isinstance(script, Path) else script
    speaker = voice if isinstance(voice, Voice) else Voice.load(voice)
    presentation = Presentation(speaker, settings, layout, outputs.format)
    progress("Drawing the slides", 0, 1)
    with (
        presentation.reading(Path(deck), words) as slides,
        drafts("", outputs, presentation.fps) as (video, companions),
        explaining(outputs.explain) as explained,
    ):
        progress("Drawing the slides", 1, 1)
        tracks = presentation.tracks(slides, companions, explained, progress)
        encode_file(tracks, video, outputs.format)


class Presentation:
    """A voice and a scene, ready to present one deck."""

    def __init__(
        self,
        voice: Voice,
        settings: Settings,
        layout: DeckLayout,
        format: Format | None,
        warn: Warn = log_warning,
    ) -> None:
        if layout not in get_args(DeckLayout):
            raise AvttsError(f"There is no layout {layout!r}. Give corner, side or slides.")
        if format:
            settings.scene.check(format)
        self._voice, self._settings, self._warn = voice, settings, warn
        self._filmed = bool(format and format.picture_codec)
        self.fps: Fraction = voice.frame_rate(settings) or PHOTO_FPS
        face = None
        if self._filmed and layout != "slides":
            if not voice.frame_rate(settings):
                raise AvttsError(
                    "This voice was built from sound alone, so it has no face. Give it one with "
                    "--face PHOTO or --face default, or do without: --layout slides."
                )
            face = voice.face(settings)
        self._scene = ComposedScene(face, settings.moving_head, settings.scene, self.fps, layout)

    @contextmanager
    def reading(self, deck: Path, script: str | None) -> Iterator[list[Slide]]:
        """The slides, drawn and checked. Notes that have no words are taken away."""
        with TemporaryDirectory(prefix="avtts-deck-") as folder:
            layout = self._scene.layout
            assert layout.slide
            upright = layout.size[1] > layout.size[0]
            easel = Easel(Path(folder), layout.slide[2:], layout.covered, upright, self._warn)
            yield self._checked(read_deck(deck, script, easel))

    def _checked(self, slides: list[Slide]) -> list[Slide]:
        checked, faults, paused = [], [], 0.0
        for slide in slides:
            diction = self._voice.diction(self._settings, partial(self._tell, slide))
            try:
                if next(read(slide.notes, self._settings.lexicon, skip=self._settings.skip), None):
                    paused += sum(seconds for seconds, _ in diction.breaks(slide.notes))
                    checked.append(slide)
                else:
                    checked.append(slide._replace(notes=""))
            except TextError as error:
                faults.append(f"In the notes of {slide.name}: {error}")
        if paused > MOST_BREAKS:
            faults.append(f"The breaks add up to over {MOST_BREAKS} seconds. Split the deck.")
        if more := len(faults[_FAULTS_TOLD:]):
            faults[_FAULTS_TOLD:] = [f"{more} more slides have faults."]
        if faults:
            raise AvttsError("\n".join(faults))
        if not any(slide.notes for slide in checked):
            self._warn("No slide has notes, so nothing is said.")
        return checked

    def _tell(self, slide: Slide, notice: Notice) -> None:
        self._warn(f"On {slide.name}: {notice.message}")

    def tracks(
        self,
        slides: list[Slide],
        companions: Companions,
        spoken: Callable[[Passage], object] = lambda _: None,
        progress: Progress = no_progress,
    ) -> Tracks:
        """One clock runs through all the slides, so the presenter never jumps."""

        def chunks() -> Iterator[Chunk]:
            clock = self._voice.clock(self._settings)
            for done, slide in enumerate(slides):
                progress("Presenting", done, len(slides))
                chapter: str | None = slide.chapter
                companions.begin_slide(slide.number, slide.chapter, slide.notes)
                underlay = self._scene.with_slide(read_image(slide.picture, slide.name, PAPER))
                if self._scene.hides_detail(underlay):
                    self._warn(f"The presenter hides part of {slide.name}. Try the side layout.")
                for timeline, sound in self._narration(slide, clock, spoken):
                    shown = _at_rate(companions.note(timeline), self.fps)
                    frames = self._scene.compositions(shown, underlay) if self._filmed else ()
                    yield Chunk(sound, frames, chapter)
                    clock, chapter = timeline.end, None

        scene = self._scene if self._filmed else None
        return tracks_in(chunks(), self._voice.media.sample_rate, scene)

    def _narration(
        self, slide: Slide, clock: Clock, spoken: Callable[[Passage], object]
    ) -> Iterator[tuple[Timeline, Audio]]:
        seconds = LEAD_IN if slide.notes else SILENT_SLIDE
        idle = Timeline.idle(self._voice.media, clock, round(seconds * clock.fps))
        yield idle, np.zeros(idle.length, np.float32)
        if slide.notes:
            for passage in self._voice.passages(
                slide.notes, self._settings, first_frame=idle.end.frame
            ):
                spoken(passage)
                yield passage.timeline, passage.sound


def _at_rate(timeline: Timeline, fps: Fraction) -> Timeline:
    """The same in a video's frames. A voice without a face counts time more finely."""
    first, stop = (round(c.frame * fps / c.fps) for c in (timeline.clock, timeline.end))
    return replace(timeline, clock=Clock(fps, first), frame_count=stop - first)
