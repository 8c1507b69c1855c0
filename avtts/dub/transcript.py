"""The recognised text of a dub, which is saved for the user to correct."""

import os
from itertools import count
from pathlib import Path

from avtts.analysis.transcription import transcribe_sound
from avtts.errors import AvttsError, UnusableRecording
from avtts.files import whole_file
from avtts.progress import Progress


def save_transcript(audio: Path, video: Path, progress: Progress) -> tuple[str, Path]:
    """The words of `audio`, and their file, named after `video`. It replaces no other text."""
    try:
        text = transcribe_sound(audio, progress)
    except UnusableRecording as error:
        raise AvttsError(f"Cannot dub {audio}: {error}. Give a recording of speech.") from None
    if not text:
        raise AvttsError(f"No words were heard in {audio}. Give a recording of speech.")

    def is_free(path: Path) -> bool:
        return not os.path.lexists(path) or (path.is_file() and path.read_bytes() == text.encode())

    names = (f"{video.stem}{f'-{number}' * (number > 1)}.txt" for number in count(1))
    path = next(filter(is_free, map(video.with_name, names)))
    with whole_file(path) as draft:
        draft.write_bytes(text.encode())
    return text, path
