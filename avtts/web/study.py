"""The server of `avtts study serve`. It tells a participant about their next trial, and no more."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from avtts.lab.study.samples import common_size, padded
from avtts.lab.study.store import Step, Store
from avtts.pages import render_page

log = logging.getLogger(__name__)


class Answer(BaseModel):
    value: str
    response_time: float | None = Field(ge=0, le=1e10)
    """Milliseconds since the sample's first frame was first shown; None if interrupted."""
    plays: int = Field(ge=1, le=10**6)


def study_app(store: Store) -> FastAPI:
    """The application. Its handlers never wait, so they reach the store one at a time."""
    study = store.study
    size = common_size(study)
    page = render_page(
        "study.html", welcome=study.welcome, questions=study.questions, identity=store.identity
    )
    reported: set[str] = set()

    async def same_study(x_study: Annotated[str, Header()] = "") -> None:
        """The page waits out any 503, and shows its reason meanwhile."""
        if x_study not in ("", store.identity):
            raise HTTPException(503, "Another study is at this address. Tell the researcher.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(same_study)])
    app.mount("/page", StaticFiles(directory=Path(__file__).with_name("study_page")))

    async def holder(x_study_code: Annotated[str, Header()] = "") -> str:
        if name := store.holder(x_study_code):
            return name
        raise HTTPException(404, "No one in this study has that code. Check it and try again.")

    Participant = Annotated[str, Depends(holder)]

    def step_at(name: str, position: int, consequence: str = "") -> Step:
        step = store.next_step(name)
        if step is None or step.position != position:
            raise HTTPException(409, f"{consequence}That trial was answered in another window.")
        return step

    @app.get("/")
    async def home() -> HTMLResponse:
        return HTMLResponse(page)

    @app.post("/api/participants")
    async def enrol(
        about: dict[str, str], x_study_attempt: Annotated[str, Header()] = ""
    ) -> dict[str, str]:
        try:
            return {"code": store.enrol(about, x_study_attempt)}
        except ValueError as error:
            raise HTTPException(422, str(error)) from error

    @app.get("/api/next")
    async def next_trial(name: Participant) -> dict[str, object]:
        step = store.next_step(name)
        if step is None:
            return {"name": name, "finished": True}
        return {
            "name": name,
            "finished": False,
            "position": step.position,
            "task": asdict(study.tasks[step.trial.task]),
            "practice": step.trial.practice,
            "shown": step.shown,
            "number": step.number,
            "count": step.count,
            "block": step.trial.block + 1,
            "blocks": step.blocks,
        }

    @app.get("/api/trials/{position}/video")
    async def video(name: Participant, position: int) -> Response:
        step = step_at(name, position)
        if step.shown:
            raise HTTPException(409, "That video has been shown in another window.")
        try:
            return Response(padded(study.folder / step.trial.file, size), media_type="video/mp4")
        except OSError as error:
            if step.trial.file not in reported:
                reported.add(step.trial.file)
                log.error("Cannot read %s: %s. Put it back.", error.filename, error.strerror)
            raise HTTPException(503, "The next video is missing. Tell the researcher.") from error

    @app.post("/api/trials/{position}/showing", status_code=204)
    async def showing(name: Participant, position: int) -> None:
        store.note_showing(name, step_at(name, position))

    @app.post("/api/trials/{position}/answer", status_code=204)
    async def answer(name: Participant, position: int, given: Answer) -> None:
        if store.has_answer(name, position, given.value, given.response_time):
            return  # It was sent again because our reply was lost.
        step = step_at(name, position, "Your last answer was not saved. ")
        try:
            store.record(name, step, given.value, given.response_time, given.plays)
        except ValueError as error:
            raise HTTPException(422, str(error)) from error

    return app
