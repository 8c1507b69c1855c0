"""/api/present: a deck goes in, and its video comes back."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, File, Form, HTTPException, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from avtts.deck.reading import MARKDOWN, POWERPOINT
from avtts.deck.records import Warn
from avtts.errors import AvttsError
from avtts.export.companions import Companions
from avtts.files.names import name_problem
from avtts.media.formats import FORMATS
from avtts.scene.settings import DeckLayout
from avtts.sink.encoding import encode
from avtts.sink.streams import finished
from avtts.speak.presenting import Presentation
from avtts.speak.streaming import Pieces
from avtts.web.serve.errors import documented
from avtts.web.serve.pool import RequestPool, Streamed
from avtts.web.serve.speech import (
    MAX_TEXT,
    SPEECH_TYPES,
    SUBTITLE_TYPES,
    Speaker,
    VoiceRequest,
    content,
)
from avtts_frontend.documents import decode_document

PREFIX = "/api/present"
MAX_UPLOAD = 200_000_000
"""Bytes."""
WARNING, MOST_WARNINGS = "Avtts-Warning", 8
QUEUE_DEPTH = 2
"""Decks have a thread of their own, so that speech never waits for LibreOffice."""

_TYPES = {format: SPEECH_TYPES[format] for format in ("mp4", "webm", "mov", "mp3", "m4a")}
_TYPES |= SUBTITLE_TYPES | {"json": "application/json"}


class DeckRequest(VoiceRequest):
    layout: DeckLayout = "corner"
    format: Literal["mp4", "webm", "mov", "mp3", "m4a", "vtt", "srt", "json"] = "mp4"


def deck_routes(speaker: Speaker) -> APIRouter:
    routes, pool = APIRouter(tags=["Speaking"]), RequestPool(threads=1, depth=QUEUE_DEPTH)
    responses = content("The video, its subtitles or its marks.", *_TYPES.values())

    @routes.post(
        PREFIX, response_class=Response, responses=responses | documented(404, 413, 422, 429)
    )
    def present(
        deck: Annotated[list[UploadFile], File()],
        script: Annotated[UploadFile | None, File()] = None,
        options: Annotated[str, Form()] = "{}",
    ) -> Response:
        """Send a `multipart/form-data` form. `deck` is a file, and may be repeated: a .pptx and
        perhaps its PDF, Markdown and its pictures, a PDF, or pictures. The last two need a
        `script` file. `options` is JSON with the fields of `/api/marks` apart from `text`, and
        `layout` and `format` (mp4, webm, mov, mp3, m4a, vtt, srt or json). The finished file comes
        at the end, with an `Avtts-Warning` header, percent-encoded, for each warning."""
        try:
            asked = DeckRequest.model_validate_json(options)
        except ValidationError as error:
            fault = error.errors()[0]
            raise RequestValidationError(
                [{**fault, "loc": ("", *fault["loc"], "options")}]
            ) from None

        def warn(message: str) -> None:
            """It quotes the deck, so it goes to the client and not to the log."""
            if len(response.headers.getlist(WARNING)) < MOST_WARNINGS:
                response.headers.append(WARNING, quote(message[:200], " ", errors="replace"))

        words = decode_document(script.file.read(), script.filename or "") if script else None
        with ExitStack() as stack:  # The form's files may be closed before the answer begins.
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="avtts-upload-")))
            path = _saved(deck, folder / "The upload")
            pieces = _presented(speaker, asked, path, words, stack.pop_all(), warn)
        response = Streamed(pool, pieces, _TYPES[asked.format])
        return response

    return routes


def _presented(
    speaker: Speaker,
    asked: DeckRequest,
    deck: Path,
    script: str | None,
    upload: ExitStack,
    warn: Warn,
) -> Pieces:
    def write(path: Path) -> Iterator[object]:
        marks = path if asked.format == "json" else None
        subtitles = path if asked.format in SUBTITLE_TYPES else None
        with Companions(
            "", presentation.fps, marks, subtitles, asked.format == "vtt"
        ) as companions:
            tracks = presentation.tracks(slides, companions)
            yield from encode(tracks, path, format) if format else tracks.chunks

    with upload:
        voice, settings = speaker.registry.voice(asked.voice), speaker.settings(asked)
        format = FORMATS.get(asked.format)
        presentation = Presentation(voice, settings, asked.layout, format, warn)
        slides = upload.enter_context(presentation.reading(deck, script))
        if sum(len(slide.notes) for slide in slides) > MAX_TEXT:
            message = f"The notes are over the limit of {MAX_TEXT:,} characters. Split the deck."
            raise HTTPException(413, message)
        yield from finished(write)


def _saved(files: list[UploadFile], folder: Path) -> Path:
    """The deck among the files. Each is saved in `folder`, under the last part of its name."""
    folder.mkdir()
    for file in files:
        name = PurePosixPath((file.filename or "").replace("\\", "/")).name
        if name_problem(name) or (folder / name).exists():
            raise AvttsError(f"A file cannot be named {name[:80]!r}, or two are. Rename it.")
        with (folder / name).open("xb") as saved:
            shutil.copyfileobj(file.file, saved)
    paths = list(folder.iterdir())
    for endings in (POWERPOINT + MARKDOWN, (".pdf",)):
        decks = [path for path in paths if path.suffix.lower() in endings]
        if len(decks) > 1:
            raise AvttsError(f"Both {decks[0].name} and {decks[1].name} are decks. Send one.")
        if decks:
            return decks[0]
    return paths[0] if len(paths) == 1 else folder
