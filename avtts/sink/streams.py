"""Encoded output as pieces of bytes. Each step is short, and often has nothing to give yet."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from avtts.media.formats import Format
from avtts.sink.encoding import Tracks, encode

_PIECE = 1 << 18


def encoded_bytes(tracks: Tracks, format: Format, stream: bool = True) -> Iterator[bytes]:
    """They come as they are made if they are to `stream` and the format can, or else at the end."""
    if stream and (streamed := format.streamed):
        pipe = Pipe()
        for _ in encode(tracks, pipe, streamed):
            yield pipe.take()
        yield pipe.take()
    else:
        yield from finished(lambda path: encode(tracks, path, format))


def finished(write: Callable[[Path], Iterator[object]]) -> Iterator[bytes]:
    """Nothing for each step of writing a file, and then its content."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "speech")
        yield from (b"" for _ in write(path))
        with path.open("rb") as file:
            while piece := file.read(_PIECE):
                yield piece


class Pipe(io.BytesIO):
    """A file in which an encoder cannot go back, so what it has written can be taken away."""

    def seekable(self) -> bool:
        return False

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
