"""/v1: OpenAI's speech interface, so that its clients need only another base address."""

import json
from base64 import b64encode
from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from avtts.speak.registry import DEFAULT_NAME
from avtts.speak.settings import Settings
from avtts.speak.streaming import Pieces, speech_bytes
from avtts.speak.voice import Voice
from avtts.web.serve.errors import OpenAIRefusal, documented
from avtts.web.serve.speech import SPEECH_TYPES, TEXT_HELP, Speaker, content

# fmt: off
OPENAI_VOICES = ("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova",
                 "onyx", "sage", "shimmer", "verse")
# fmt: on
_EVENTS = "text/event-stream"


class VoiceId(BaseModel):
    id: str


class OpenAIRequest(BaseModel):
    input: str = Field(description=TEXT_HELP, examples=["Hello there."])
    model: str = Field("avtts", description="Any name will do.")
    voice: str | VoiceId = Field(
        DEFAULT_NAME, description="A name from `/api/voices`. OpenAI's own names mean `default`."
    )
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm", "mp4"] = Field(
        "mp3", description="`pcm` is 16-bit little-endian mono at 24 kHz. `mp4` is the video."
    )
    speed: float = Field(1, ge=0.25, le=4, description="Times the speaker's own speed.")
    stream_format: Literal["audio", "sse"] = Field(
        "audio", description="`sse` sends the bytes in base64, as server-sent events."
    )
    face: str | None = Field(None, description="As in `/api/speech`. OpenAI has no such field.")
    approximate: bool = Field(False, description="As in `/api/speech`. OpenAI has no such field.")


def openai_routes(speaker: Speaker) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["OpenAI's interface"])
    responses = content("The sound or the video.", *SPEECH_TYPES.values(), _EVENTS)
    responses |= documented(400, 413, 429, model=OpenAIRefusal)
    responses["4XX"] = {"model": OpenAIRefusal, "description": "Any other refusal."}

    @routes.post("/audio/speech", response_class=Response, responses=responses)
    async def create_speech(asked: OpenAIRequest) -> Response:
        """Speak a text. Other fields, such as `instructions`, are ignored."""
        name = asked.voice if isinstance(asked.voice, str) else asked.voice.id
        if name in OPENAI_VOICES and name not in speaker.registry.paths():
            name = DEFAULT_NAME
        as_events = asked.stream_format == "sse"

        def make(voice: Voice, text: str, settings: Settings) -> Pieces:
            pieces = speech_bytes(voice, text, settings, asked.response_format)
            return _events(pieces) if as_events else pieces

        def settings() -> Settings:
            # OpenAI's range of speeds is wider than the one that sounds natural.
            usual = speaker.settings(asked)
            return replace(usual, prosody=usual.prosody._replace(rate=asked.speed))

        media_type = _EVENTS if as_events else SPEECH_TYPES[asked.response_format]
        return speaker.respond(make, name, asked.input, settings, media_type)

    @routes.get("/models")
    async def list_models() -> dict[str, Any]:
        """The one model, for clients that ask before they speak."""
        model = {"id": "avtts", "object": "model", "created": 0, "owned_by": "avtts"}
        return {"object": "list", "data": [model]}

    return routes


def _events(pieces: Pieces) -> Pieces:
    def event(kind: str, **fields: object) -> bytes:
        return f"data: {json.dumps({'type': f'speech.audio.{kind}', **fields})}\n\n".encode()

    for piece in pieces:
        yield piece and event("delta", audio=b64encode(piece).decode())
    yield event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0})
