"""Small corpora, and the checks that the tests of building share."""

import resource
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from avtts.folders import user_cache
from avtts.indexing.upgrade import open_with_index

RELEASED_VOICE = Path(__file__).parent / "data" / "tiny-voice"
"""The sample of format 1, exactly as avtts 0.1.0 built it."""


def _upgraded_copy(voice):
    copy = user_cache() / voice.name
    if not copy.exists():
        open_with_index(shutil.copytree(voice, copy))
    return copy


TINY_VOICE = _upgraded_copy(RELEASED_VOICE)
SAMPLE_OF_FORMAT_2 = RELEASED_VOICE.with_name("tiny-voice-2")
TINY_VOICE_2 = _upgraded_copy(SAMPLE_OF_FORMAT_2)


def arctic_corpus(shared, folder, numbers):
    """Copy some short ARCTIC clips, each with its text in a file beside it."""
    clips = shared / "data/arctic-slt/clips"
    lines = (clips / "txt.done.data").read_text().splitlines()
    texts = {line.split()[1]: line.split('"')[1] for line in lines}
    shortest = sorted(texts, key=lambda name: (len(texts[name]), name))[20:]
    folder.mkdir(exist_ok=True)
    for number in numbers:
        shutil.copyfile(clips / f"{shortest[number]}.flac", folder / f"take{number}.flac")
        (folder / f"take{number}.txt").write_text(texts[shortest[number]])
    return folder


def contents(folder):
    """Every file under `folder`, hidden ones too."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextmanager
def disk_full_after(size):
    """Make the system refuse to write past `size` bytes of any file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
