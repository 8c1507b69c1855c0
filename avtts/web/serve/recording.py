"""/api/recordings: what the Record page calls."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from avtts.speak.registry import VoiceRegistry
from avtts.studio.checks import Check, Verdict
from avtts.studio.home import Build, Studio
from avtts.studio.session import RecordingSession, Standing, script
from avtts.web.serve.errors import documented
from avtts.web.serve.pool import RequestPool

PREFIX = "/api/recordings"
MAX_CLIP = 64_000_000
"""Bytes. The longest take that the page makes is a fifth of this."""
QUEUE_DEPTH = 4

_CLIP = {"requestBody": {"required": True, "content": {"video/webm": {}, "video/mp4": {}}}}


class Checked(BaseModel):
    usable: bool = Field(description="Whether the clip has become part of the corpus.")
    checks: tuple[Check, ...]
    standing: Standing


def recording_routes(studio: Studio, registry: VoiceRegistry) -> APIRouter:
    pool = RequestPool(threads=1, depth=QUEUE_DEPTH)

    async def queued(name: str) -> AsyncIterator[RecordingSession]:
        with pool.place():
            yield studio.session(name, registry.paths())

    Named = Annotated[RecordingSession, Depends(queued)]
    routes = APIRouter(prefix=PREFIX, tags=["Recording"], responses=documented(422, 429))

    async def checked(
        request: Request, session: RecordingSession, add: Callable[[bytes], Verdict]
    ) -> Checked:
        clip = await request.body()

        def work() -> Checked:
            studio.check_idle(session)
            verdict = add(clip)
            return Checked(
                usable=verdict.usable, checks=verdict.checks, standing=session.standing()
            )

        return await pool.run(work)

    @routes.get("")
    def speakers() -> list[str]:
        """The names under which there are recordings, the latest first."""
        pool.threads.submit(script)  # It is then ready by the time that a name has been typed.
        return studio.names()

    @routes.get("/{name}")
    async def standing(session: Named) -> Standing:
        """Minutes and coverage so far, and the next prompt. A new name starts from nothing."""
        return await pool.run(session.standing)

    @routes.put("/{name}/takes/{number}", openapi_extra=_CLIP, responses=documented(409, 413))
    async def add_take(request: Request, session: Named, number: int) -> Checked:
        """Save and check a reading of a prompt. The body is a WebM or MP4 clip."""
        return await checked(request, session, lambda clip: session.add_take(number, clip))

    @routes.put("/{name}/background", openapi_extra=_CLIP, responses=documented(409, 413))
    async def set_background(request: Request, session: Named) -> Checked:
        """Save and check a few still seconds. The body is a WebM or MP4 clip."""
        return await checked(request, session, session.set_background)

    @routes.put("/{name}/skipped/{number}")
    async def skip(session: Named, number: int) -> Standing:
        """Pass over a prompt for good."""
        await pool.run(lambda: session.skip(number))
        return await pool.run(session.standing)

    @routes.post("/{name}/build", status_code=202, responses=documented(409))
    async def start_build(session: Named) -> Build:
        """Start to build the voice of this name. The build goes on if the client leaves."""
        return await pool.run(lambda: studio.start_build(session))

    @routes.get("/{name}/build")
    async def build(session: Named) -> Build:
        """How the latest build is going."""
        return studio.build_of(session)

    @routes.delete("/{name}/build", status_code=204)
    async def cancel_build(session: Named) -> None:
        """Stop the build at its next step."""
        studio.cancel_build(session)

    return routes
