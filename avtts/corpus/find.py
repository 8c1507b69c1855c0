"""Find the recordings of a folder, and the words of each."""

import re
from pathlib import Path

from avtts.corpus.records import Corpus, Recording
from avtts.errors import AvttsError
from avtts.store.records import LeftOut


def find_corpus(folder: Path) -> Corpus:
    """Pair each recording under `folder` with its words."""
    folder = Path(folder)
    if not folder.is_dir():
        raise AvttsError(f"{folder} is not a folder. Name the folder that holds the recordings.")
    texts = {}
    for path in folder.glob("transcripts.tsv"):
        texts |= dict(line.split("\t", 1) for line in path.read_text().splitlines() if line)
    for path in folder.glob("txt.done.data"):
        texts |= dict(re.findall(r'\( (\S+) "(.*)" \)', path.read_text()))
    texts |= {path.stem: path.read_text() for path in folder.glob("*.txt")}
    recordings, left_out = [], []
    for path in sorted(folder.iterdir()):
        if path.suffix in (".mp4", ".mpg", ".wav", ".flac"):
            pictures = path if path.suffix in (".mp4", ".mpg") else None
            if path.stem in texts:
                recordings.append(Recording(path.stem, path, pictures, texts[path.stem]))
            else:
                left_out.append(LeftOut(path.stem, "it has no transcript"))
    return Corpus(tuple(recordings), tuple(left_out))
