"""/api/recordings: what the Record page calls."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from avtts.build.studio.booth import Booth, Standing, script
from avtts.build.studio.checks import Check, Verdict
from avtts.build.studio.home import Build, Studio
from avtts.speak.shelf import Shelf
from avtts.web.serve.desk import Desk
from avtts.web.serve.errors import documented

PREFIX = "/api/recordings"
MAX_CLIP = 64_000_000
"""Bytes. The longest take that the page makes is a fifth of this."""
QUEUE_DEPTH = 4

_CLIP = {"requestBody": {"required": True, "content": {"video/webm": {}, "video/mp4": {}}}}


class Checked(BaseModel):
    usable: bool = Field(description="Whether the clip has become part of the corpus.")
    checks: tuple[Check, ...]
    standing: Standing


def recording_routes(studio: Studio, shelf: Shelf) -> APIRouter:
    desk = Desk(threads=1, depth=QUEUE_DEPTH)

    async def queued(name: str) -> AsyncIterator[Booth]:
        with desk.place():
            yield studio.booth(name, shelf.paths())

    Named = Annotated[Booth, Depends(queued)]
    routes = APIRouter(prefix=PREFIX, tags=["Recording"], responses=documented(422, 429))

    async def checked(request: Request, booth: Booth, add: Callable[[bytes], Verdict]) -> Checked:
        clip = await request.body()

        def work() -> Checked:
            studio.check_idle(booth)
            verdict = add(clip)
            return Checked(usable=verdict.usable, checks=verdict.checks, standing=booth.standing())

        return await desk.run(work)

    @routes.get("")
    def speakers() -> list[str]:
        """The names under which there are recordings, the latest first."""
        desk.threads.submit(script)  # It is then ready by the time that a name has been typed.
        return studio.names()

    @routes.get("/{name}")
    async def standing(booth: Named) -> Standing:
        """Minutes and coverage so far, and the next prompt. A new name starts from nothing."""
        return await desk.run(booth.standing)

    @routes.put("/{name}/takes/{number}", openapi_extra=_CLIP, responses=documented(409, 413))
    async def add_take(request: Request, booth: Named, number: int) -> Checked:
        """Save and check a reading of a prompt. The body is a WebM or MP4 clip."""
        return await checked(request, booth, lambda clip: booth.add_take(number, clip))

    @routes.put("/{name}/background", openapi_extra=_CLIP, responses=documented(409, 413))
    async def set_background(request: Request, booth: Named) -> Checked:
        """Save and check a few still seconds. The body is a WebM or MP4 clip."""
        return await checked(request, booth, booth.set_background)

    @routes.put("/{name}/skipped/{number}")
    async def skip(booth: Named, number: int) -> Standing:
        """Pass over a prompt for good."""
        await desk.run(lambda: booth.skip(number))
        return await desk.run(booth.standing)

    @routes.post("/{name}/build", status_code=202, responses=documented(409))
    async def start_build(booth: Named) -> Build:
        """Start to build the voice of this name. The build goes on if the client leaves."""
        return await desk.run(lambda: studio.start_build(booth))

    @routes.get("/{name}/build")
    async def build(booth: Named) -> Build:
        """How the latest build is going."""
        return studio.build_of(booth)

    @routes.delete("/{name}/build", status_code=204)
    async def cancel_build(booth: Named) -> None:
        """Stop the build at its next step."""
        studio.cancel_build(booth)

    return routes
