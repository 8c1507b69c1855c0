"""/api/live: a session over a WebSocket, as one endless MP4 with events between its pieces."""

import asyncio
import json
import time
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from avtts.errors import AvttsError
from avtts.speak.moments import Event
from avtts.speak.session import Session
from avtts.speak.streaming import live_pieces
from avtts.web.serve.errors import field_fault, in_fields
from avtts.web.serve.pool import RequestPool
from avtts.web.serve.speech import MAX_TEXT, Speaker, VoiceRequest
from avtts_frontend import TextError

MAX_SESSIONS = 8
MAX_TEXTS = 1000
"""That a session may hold unsaid. Together they may be as long as one request's text."""
MAX_PIXELS = 1920 * 1080
STALL_SECONDS = 10
"""A client that takes nothing for this long loses its session."""
MOST_BEHIND = 5
"""Seconds that a stream makes up for. After a longer delay, its clock goes on from where it is."""

_USAGE = 'Send JSON: {"type": "text", "text": "..."}, {"type": "flush"} or {"type": "interrupt"}.'


def live_routes(speaker: Speaker, pool: RequestPool) -> APIRouter:
    routes = APIRouter()

    @routes.websocket("/api/live")
    async def live(socket: WebSocket) -> None:
        await socket.accept()  # A page cannot learn why a handshake was refused.
        with suppress(WebSocketDisconnect, TimeoutError):
            try:
                with pool.place():
                    session = await pool.run(partial(_open, speaker, socket.query_params))
                    await _carry(session, socket, pool)
            except HTTPException:
                full = f"The server is at its limit of {pool.depth} sessions. Try again shortly."
                await _refuse(socket, full, status.WS_1013_TRY_AGAIN_LATER)
            except (AvttsError, TextError) as error:
                await _refuse(socket, in_fields(error), status.WS_1008_POLICY_VIOLATION)

    return routes


def _open(speaker: Speaker, query: QueryParams) -> Session:
    asked = _options(query)
    settings = speaker.settings(asked)
    if settings.scene.transparent:
        raise AvttsError("A live face cannot be transparent. Give a colour as its backdrop.")
    if (size := settings.scene.size) and size[0] * size[1] > MAX_PIXELS:
        raise AvttsError("A live face has at most the pixels of 1920x1080. Give a smaller size.")
    return speaker.registry.voice(asked.voice).open_session(settings, quiet=True)


def _options(query: QueryParams) -> VoiceRequest:
    fields: dict[str, Any] = {name: value for name, value in query.items() if name != "token"}
    if "exclude" in fields:
        fields["exclude"] = query.getlist("exclude")
    for name in fields.keys() & {"lexicon", "weights"}:
        with suppress(ValueError, RecursionError):
            fields[name] = json.loads(fields[name])
    try:
        return VoiceRequest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise AvttsError(field_fault(str(fault["loc"][0]), fault["msg"])[1]) from None


async def _carry(session: Session, socket: WebSocket, pool: RequestPool) -> None:
    """Play and listen until either ends."""
    tasks = [asyncio.create_task(work(session, socket, pool)) for work in (_play, _listen)]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*ended)
    finally:
        for task in tasks:
            task.cancel()


async def _play(session: Session, socket: WebSocket, pool: RequestPool) -> None:
    """Make each frame when its time has come, so that it holds the latest text."""
    pieces, began = live_pieces(session), time.monotonic()
    step = pool.threads.submit(next, pieces)
    try:
        while True:
            events, piece = await asyncio.wrap_future(step)
            for event in events:
                await _tell(socket, event)
            if piece:
                await asyncio.wait_for(socket.send_bytes(piece), STALL_SECONDS)
            began = max(began, time.monotonic() - session.time - MOST_BEHIND)
            await asyncio.sleep(began + session.time - time.monotonic())
            step = pool.threads.submit(next, pieces)
    finally:
        step.add_done_callback(lambda _: pieces.close())


async def _listen(session: Session, socket: WebSocket, pool: RequestPool) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        if problem := await pool.run(partial(_obey, session, message.get("text") or "")):
            await _tell(socket, Event("error", session.time, {"message": problem}))


def _obey(session: Session, message: str) -> str | None:
    """Do what a client asks, or say why not."""
    try:
        asked = json.loads(message)
    except (ValueError, RecursionError):
        return _USAGE
    match asked:
        case {"type": "text", "text": str(text)}:
            if sum(held := session.held) + len(text) > MAX_TEXT or len(held) >= MAX_TEXTS:
                return (
                    f"That text is dropped: a session holds {MAX_TEXT:,} characters, in "
                    f"{MAX_TEXTS:,} texts. Flush each text, and send more when it has been said."
                )
            session.feed(text)
        case {"type": "flush"}:
            session.flush()
        case {"type": "interrupt"}:
            session.interrupt()
        case _:
            return _USAGE
    return None


async def _tell(socket: WebSocket, event: Event) -> None:
    fields = {"type": event.type, "time": event.time, **event.details}
    rounded = {name: round(v, 4) if isinstance(v, float) else v for name, v in fields.items()}
    await asyncio.wait_for(socket.send_text(json.dumps(rounded)), STALL_SECONDS)


async def _refuse(socket: WebSocket, message: str, code: int) -> None:
    await _tell(socket, Event("error", 0, {"message": message}))
    await socket.close(code)
