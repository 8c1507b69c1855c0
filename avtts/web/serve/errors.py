"""Refusals as JSON: in OpenAI's shape under /v1, and in our own elsewhere."""

import re
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

from avtts.errors import AvttsError, UnusableRecording
from avtts.speak.registry import UnknownVoice
from avtts.studio.builder import Building
from avtts_frontend import TextError

_MEANINGS = {
    400: "The request or its text is at fault.",
    404: "No voice or face has that name.",
    409: "A build is running.",
    413: "The text or the upload is over its limit.",
    422: "The request, its text or its upload is at fault.",
    429: "The queue is full. `Retry-After` says how long to wait.",
}
_IN_FIELDS = {
    "--approximate": '"approximate"',
    "--face PHOTO or --face default": '"face"',
    "--layout slides": '"layout": "slides"',
    "avtts inspect .* --json": "avtts inspect VOICE --json",
}
_OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
    span: tuple[int, int] | None = Field(
        None, description="The characters (code points) of the text that are at fault."
    )


class OpenAIError(BaseModel):
    message: str
    type: str
    param: str | None
    code: None = None


class OpenAIRefusal(BaseModel):
    error: OpenAIError


def documented(*statuses: int, model: type[BaseModel] = Refusal) -> dict[int | str, dict[str, Any]]:
    """Refusals as OpenAPI describes them."""
    return {status: {"model": model, "description": _MEANINGS[status]} for status in statuses}


def refuse(
    request: HTTPConnection,
    status: int,
    message: str,
    field: str | None = None,
    span: tuple[int, int] | None = None,
) -> Response:
    if not request.scope["path"].startswith("/v1/"):
        return JSONResponse(Refusal(detail=message, span=span).model_dump(), status)
    kind = _OPENAI_TYPES.get(status, "invalid_request_error")
    refusal = OpenAIRefusal(error=OpenAIError(message=message, type=kind, param=field))
    return JSONResponse(refusal.model_dump(), 400 if status == 422 or field else status)


def field_fault(field: str, problem: str) -> tuple[str, str]:
    """A client's name for a field, made fit to send back, and a message about it."""
    field = ascii(field[:40])[1:-1]
    return field, f"{field}: {problem}."


def in_fields(error: Exception) -> str:
    """An error's message, with fields where it names a command's flags, and no voice's path."""
    message = str(error)
    for pattern, replacement in _IN_FIELDS.items():
        message = re.sub(pattern, replacement, message)
    return message


def explain_errors(app: FastAPI) -> None:
    """Answer each error that is meant for users with its message."""
    for kind in (HTTPException, RequestValidationError, TextError, AvttsError):
        app.add_exception_handler(kind, _explain)


async def _explain(request: HTTPConnection, error: Exception) -> Response:
    match error:
        case HTTPException():
            response = refuse(request, error.status_code, error.detail)
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError():
            match error.errors()[0]:
                case {"loc": [_, str(field), *_], "msg": message}:
                    field, message = field_fault(field, message)
                    return refuse(request, 422, message, field)
            return refuse(request, 422, "Send a JSON object, as Content-Type: application/json.")
        case TextError():
            return refuse(request, 422, in_fields(error), "input", error.span)
        case UnknownVoice():
            return refuse(request, 404, str(error), "voice")
        case UnusableRecording():
            return refuse(request, 422, f"The clip cannot be used: {error}. Record it again.")
    return refuse(request, 409 if isinstance(error, Building) else 422, in_fields(error))
