"""Give words to the recordings that have none, and save them where the user can correct them."""

import os
from dataclasses import replace
from pathlib import Path

from avtts.analysis.transcription import transcribe_sound
from avtts.corpus.records import Corpus, Recording
from avtts.corpus.texts import read_words
from avtts.errors import UnusableRecording
from avtts.files import whole_file
from avtts.progress import Progress
from avtts.store.records import LeftOut


def transcribe_corpus(corpus: Corpus, spare: Path, progress: Progress) -> tuple[Corpus, list[Path]]:
    """The corpus with words for its wordless recordings, and the files that hold them.

    Each is `NAME.txt` beside its recording, where any later build finds it. If that folder is
    read-only it is in the folder `spare`, from which the next call reads it.
    """
    recordings, left_out, saved = [*corpus.recordings], [*corpus.faulty], []
    for done, recording in enumerate(corpus.wordless):

        def overall(stage: str, seconds: float, total: float, done: int = done) -> None:
            progress(stage, done + seconds / max(total, 0.01), len(corpus.wordless))

        path = _place_for(recording, spare)
        try:
            if not os.path.lexists(path):
                _save(transcribe_sound(recording.sound, overall), path)
        except UnusableRecording as error:
            left_out.append(LeftOut(recording.name, str(error)))
            continue
        recordings.append(replace(recording, text=read_words(path)))
        saved.append(path)
    return Corpus(tuple(sorted(recordings, key=lambda r: r.name)), tuple(left_out)), saved


def _place_for(recording: Recording, spare: Path) -> Path:
    beside = (recording.pictures or recording.sound).with_suffix(".txt")
    return beside if os.access(beside.parent, os.W_OK) else spare / f"{recording.name}.txt"


def _save(text: str, path: Path) -> None:
    if not text:
        raise UnusableRecording("no words were heard in it")
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8")
