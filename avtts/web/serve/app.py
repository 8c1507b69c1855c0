"""The application, with its limits."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from avtts.pages import render_page
from avtts.speak.options import OPTIONS
from avtts.speak.registry import DEFAULT_NAME, VoiceRegistry
from avtts.speak.settings import make_settings
from avtts.speak.streaming import speech_bytes
from avtts.studio.home import Studio
from avtts.web.serve import decks, faces, recording
from avtts.web.serve.errors import explain_errors, refuse
from avtts.web.serve.openai_speech import openai_routes
from avtts.web.serve.pool import RequestPool
from avtts.web.serve.reference import reference_page
from avtts.web.serve.speech import MAX_TEXT, Speaker, speech_routes
from avtts.web.server import run_server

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


def serve(
    voices: Sequence[Path], home: Path, *, host: str, port: int, allow_origins: Iterable[str]
) -> None:
    """Serve the `voices` and those under `home`, where new ones are recorded, until interrupted."""
    with closing(Studio(home)) as studio:
        registry = VoiceRegistry(voices, studio.voices)
        run_server(
            make_app(registry, studio),
            host=host,
            port=port,
            allow_origins=allow_origins,
            max_bodies=MAX_BODIES,
            refuse=refuse,
            on_ready=lambda: _warm_up(registry),
        )


def make_app(registry: VoiceRegistry, studio: Studio) -> FastAPI:
    """The application, unguarded. `state.pool` is its queue for speech."""
    app = FastAPI(title="avtts", version=version("avtts"), docs_url=None, redoc_url=None)
    app.state.pool = RequestPool(min(os.cpu_count() or 1, MOST_THREADS), QUEUE_DEPTH)
    speaker = Speaker(registry, app.state.pool)
    app.include_router(speech_routes(speaker))
    app.include_router(faces.face_routes(speaker.faces))
    app.include_router(decks.deck_routes(speaker))
    app.include_router(openai_routes(speaker))
    app.include_router(recording.recording_routes(studio, registry))
    explain_errors(app)
    app.mount("/page", StaticFiles(directory=Path(__file__).with_name("page")))
    pages = {
        "/": render_page("serve_speak.html", options=OPTIONS),
        "/record": render_page("serve_record.html"),
        "/docs": reference_page(app.openapi()),
    }
    for path, page in pages.items():
        app.add_route(path, partial(_show, page))
    return app


async def _show(page: str, request: Request) -> HTMLResponse:
    return HTMLResponse(page)


def _warm_up(registry: VoiceRegistry) -> None:
    """Load the dictionary, the models and the codecs, so that no request waits for them."""
    voice = registry.voice(DEFAULT_NAME)
    text, settings = "I read 2 of Zorblat's.", make_settings(approximate=True)
    b"".join(speech_bytes(voice, text, settings, "mp4" if voice.media.pictures else "mp3"))
