"""The marks and subtitles that go with a speech, collected one timeline at a time."""

from fractions import Fraction
from pathlib import Path
from typing import Self

from avtts.export.marks import MarksWriter
from avtts.timeline import Timeline
from avtts.timing import Cue, TimedWord


class Companions:
    """Writes the files that are not None when its `with` block ends well."""

    def __init__(
        self,
        text: str,
        fps: Fraction | None,
        marks: Path | None = None,
        subtitles: Path | None = None,
        vtt: bool = False,
    ) -> None:
        self._text, self._subtitles, self._vtt = text, subtitles, vtt
        self._marks = MarksWriter(marks, fps) if marks else None
        self._words: list[TimedWord] = []
        self._cues: list[Cue] = []
        self._samples = 0

    def begin_slide(self, number: int, title: str, notes: str) -> None:
        """The timelines that follow are of another text: the notes of a slide."""
        self._end_text()
        self._text = notes
        if self._marks:
            self._marks.begin_slide(number, title, notes)

    def _end_text(self) -> None:
        if self._words:
            from avtts.export.subtitles import cues

            self._cues += cues(self._text, self._words)
            self._words.clear()

    def note(self, timeline: Timeline) -> Timeline:
        offset = self._samples / timeline.media.sample_rate
        self._samples += timeline.length
        if self._marks:
            self._marks.add(timeline, offset)
        if self._subtitles:
            self._words += timeline.words(offset)
        return timeline

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._marks:
            self._marks.close(write=kind is None)
        if self._subtitles and kind is None:
            from avtts.export.subtitles import subtitle_file

            self._end_text()
            with self._subtitles.open("w", encoding="utf-8") as file:
                file.writelines(subtitle_file(self._cues, "vtt" if self._vtt else "srt"))
