"""The application, with its limits."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

import loky
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

from avtts.pages import render_page
from avtts.speak.options import OPTIONS
from avtts.speak.registry import DEFAULT_NAME, VoiceRegistry
from avtts.speak.settings import make_settings
from avtts.speak.streaming import speech_bytes
from avtts.studio.home import Studio
from avtts.web.serve import decks, faces, live, recording
from avtts.web.serve.errors import explain_errors, refuse
from avtts.web.serve.openai_speech import openai_routes
from avtts.web.serve.pool import RequestPool
from avtts.web.serve.reference import reference_page, with_bearer
from avtts.web.serve.speech import MAX_TEXT, Speaker, speech_routes
from avtts.web.server import run_server
from avtts_frontend import Lexicon

QUEUE_DEPTH = 16
"""Requests for speech, marks or subtitles that may be in hand at once."""
MOST_THREADS = 4
"""More would only wait for the interpreter."""
MAX_BODIES = {
    "/": 13 * MAX_TEXT,
    recording.PREFIX: recording.MAX_CLIP,
    faces.PREFIX: faces.MAX_PHOTO,
    decks.PREFIX: decks.MAX_UPLOAD,
}
"""In JSON, a character takes up to 12 bytes."""
_PAGE, _ELEMENT = Path(__file__).with_name("page"), "/avtts-face.js"
PUBLIC = ("/health", _ELEMENT)
"""They hold nothing of the owner's, and those who ask for them can send no token."""


def serve(
    voices: Sequence[Path],
    home: Path,
    *,
    lexicon: Path | None,
    host: str,
    port: int,
    allow_origins: Iterable[str],
) -> None:
    """Serve the `voices` and those under `home`, where new ones are recorded, until interrupted."""
    pronunciations = Lexicon.load(lexicon) if lexicon else None
    with closing(Studio(home)) as studio:
        registry = VoiceRegistry(voices, studio.voices)
        run_server(
            make_app(registry, studio, pronunciations),
            host=host,
            port=port,
            allow_origins=allow_origins,
            max_bodies=MAX_BODIES,
            refuse=refuse,
            public=PUBLIC,
            on_ready=lambda: _warm_up(registry),
        )


def make_app(registry: VoiceRegistry, studio: Studio, lexicon: Lexicon | None = None) -> FastAPI:
    """The application, unguarded. `state.pool` and `state.live` hold speech and sessions."""
    app = FastAPI(title="avtts", version=version("avtts"), docs_url=None, redoc_url=None)
    app.state.pool = RequestPool(min(loky.cpu_count(), MOST_THREADS), QUEUE_DEPTH)
    app.state.live = RequestPool(live.MAX_SESSIONS, live.MAX_SESSIONS)
    speaker = Speaker(registry, app.state.pool, lexicon)
    app.include_router(speech_routes(speaker))
    app.include_router(faces.face_routes(speaker.faces))
    app.include_router(decks.deck_routes(speaker))
    app.include_router(live.live_routes(speaker, app.state.live))
    app.include_router(openai_routes(speaker))
    app.include_router(recording.recording_routes(studio, registry))
    app.get("/health", tags=["The server"])(health)
    explain_errors(app)
    app.openapi = partial(with_bearer, app.openapi())  # type: ignore[method-assign]
    app.mount("/page", StaticFiles(directory=_PAGE))
    pages = {
        "/": render_page("serve_speak.html", options=OPTIONS),
        "/record": render_page("serve_record.html"),
    }
    for path, page in pages.items():
        app.add_route(path, partial(_show, page))
    app.add_route("/docs", _show_reference)
    app.add_route(_ELEMENT, lambda _: FileResponse(_PAGE / _ELEMENT.lstrip("/")))
    return app


async def health() -> dict[str, str]:
    """Answers once the server is ready to speak. It needs no token."""
    return {"status": "ok"}


def _show_reference(request: Request) -> HTMLResponse:
    return HTMLResponse(reference_page(request.app.openapi(), str(request.base_url).rstrip("/")))


async def _show(page: str, request: Request) -> HTMLResponse:
    return HTMLResponse(page)


def _warm_up(registry: VoiceRegistry) -> None:
    """Load the dictionary, the models and the codecs, so that no request waits for them."""
    voice = registry.voice(DEFAULT_NAME)
    text, settings = "I read 2 of Zorblat's.", make_settings(approximate=True)
    b"".join(speech_bytes(voice, text, settings, "mp4" if voice.media.pictures else "mp3"))
