"""/api/recordings: what the Record page calls."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from avtts.speak.registry import VoiceRegistry
from avtts.studio.builder import Build
from avtts.studio.checks import Check, Verdict
from avtts.studio.clips import Place
from avtts.studio.home import Studio
from avtts.studio.session import RecordingSession, Standing, script
from avtts.web.serve.errors import documented
from avtts.web.serve.pool import RequestPool

PREFIX = "/api/recordings"
MAX_CLIP = 64_000_000
"""Bytes. The longest take that the page makes is a fifth of this."""
QUEUE_DEPTH = 4

_CLIP = {"requestBody": {"required": True, "content": {"video/webm": {}, "video/mp4": {}}}}

SamePerson = Annotated[
    bool, Query(description="The speaker's word that a take shows them, though it looks unlike.")
]


class Typed(BaseModel):
    name: str = Field(max_length=1000, description="A speaker's name, as it was typed.")


class Moved(BaseModel):
    place: Place = Field(description="Where the clip is to be. One that is there is removed.")


class Checked(BaseModel):
    usable: bool = Field(
        description="Whether the clip is saved. It is held, not kept, if its words are in doubt "
        "or it would replace a good one: `standing.clips` says which."
    )
    checks: tuple[Check, ...]
    standing: Standing


def recording_routes(studio: Studio, registry: VoiceRegistry) -> APIRouter:
    pool, builder = RequestPool(threads=1, depth=QUEUE_DEPTH), studio.builder

    def named(name: str) -> RecordingSession:
        return studio.session(name, registry.paths())

    async def queued(name: str) -> AsyncIterator[RecordingSession]:
        with pool.place():
            yield named(name)

    Named = Annotated[RecordingSession, Depends(named)]
    Queued = Annotated[RecordingSession, Depends(queued)]
    routes = APIRouter(prefix=PREFIX, tags=["Recording"], responses=documented(422, 429))
    upload: dict[str, Any] = {"openapi_extra": _CLIP, "responses": documented(409, 413)}

    async def checked(
        request: Request, session: RecordingSession, add: Callable[[bytes], Verdict]
    ) -> Checked:
        clip = await request.body()

        def work() -> Checked:
            builder.check_idle(session)
            verdict = add(clip)
            return Checked(
                usable=verdict.usable, checks=verdict.checks, standing=session.standing()
            )

        return await pool.run(work)

    async def after(session: RecordingSession, *steps: Callable[[], None]) -> Standing:
        def work() -> Standing:
            for step in steps:
                step()
            return session.standing()

        return await pool.run(work)

    @routes.get("")
    def speakers() -> list[str]:
        """The names under which there are recordings, the latest first."""
        pool.threads.submit(script)  # It is then ready by the time that a name has been typed.
        return studio.names()

    @routes.post("")
    async def look_up(typed: Typed) -> Standing:
        """The standing of a name that may not fit in a path. Nothing is made or changed."""
        with pool.place():
            return await after(named(typed.name))

    @routes.get("/{name}")
    async def standing(session: Queued) -> Standing:
        """Clips, minutes and coverage so far, and the next prompt. A new name has none yet."""
        return await after(session)

    @routes.put("/{name}/takes/{number}", **upload)
    async def add_take(
        request: Request, session: Queued, number: int, same_person: SamePerson = False
    ) -> Checked:
        """Save and check a reading of a prompt. The body is a WebM or MP4 clip."""
        add = partial(session.add_take, number, same_person=same_person)
        return await checked(request, session, add)

    @routes.put("/{name}/background", **upload)
    async def set_background(request: Request, session: Queued) -> Checked:
        """Save and check a few still seconds. The body is a WebM or MP4 clip."""
        return await checked(request, session, session.set_background)

    @routes.put("/{name}/clips/{clip}", **upload)
    async def redo(
        request: Request, session: Queued, clip: str, same_person: SamePerson = False
    ) -> Checked:
        """Save and check another recording of a clip. The body is a WebM or MP4 clip."""
        return await checked(request, session, partial(session.redo, clip, same_person=same_person))

    @routes.get("/{name}/clips/{clip}/{place}", response_class=FileResponse)
    def play(session: Named, clip: str, place: Place) -> FileResponse:
        """The file of a clip that is kept, held or removed."""
        path = session.clips.get(clip, place).path
        return FileResponse(path, media_type=f"video/{path.suffix[1:]}")

    @routes.patch("/{name}/clips/{clip}/{place}", responses=documented(409))
    async def move(session: Queued, clip: str, place: Place, to: Moved) -> Standing:
        """Accept a held clip, remove one, or bring a removed one back."""
        idle = partial(builder.check_idle, session)
        return await after(session, idle, partial(session.move, clip, place, to.place))

    @routes.delete("/{name}/removed")
    async def erase(session: Queued) -> Standing:
        """Erase the removed clips, and the last that failed, for good."""
        return await after(session, session.clips.erase_removed)

    @routes.put("/{name}/skipped/{number}")
    async def skip(session: Queued, number: int) -> Standing:
        """Stop offering a prompt."""
        return await after(session, partial(session.skip, number))

    @routes.delete("/{name}/skipped/{number}")
    async def unskip(session: Queued, number: int) -> Standing:
        """Offer a skipped prompt again."""
        return await after(session, partial(session.skip, number, skipped=False))

    @routes.post("/{name}/build", status_code=202, responses=documented(409))
    async def start_build(session: Queued) -> Build:
        """Start to build the voice of this name. The build goes on if the client leaves."""
        return await pool.run(partial(builder.start, session))

    @routes.get("/{name}/build")
    async def build(session: Queued) -> Build:
        """How the build is going, or whether the voice holds the latest clips."""
        return await pool.run(partial(builder.build_of, session))

    @routes.delete("/{name}/build", status_code=204)
    def cancel_build(session: Named) -> None:
        """Stop the build. The voice stays as it was."""
        builder.cancel(session)

    return routes
