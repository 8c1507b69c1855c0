"""/v1: OpenAI's speech interface, so that its clients need only another base address."""

import json
from base64 import b64encode
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from avtts.speak.registry import DEFAULT_NAME
from avtts.speak.settings import Settings
from avtts.speak.streaming import Pieces, speech_bytes
from avtts.speak.voice import Voice
from avtts.web.serve.errors import OpenAIRefusal, documented
from avtts.web.serve.speech import SPEECH_TYPES, TEXT_HELP, Speaker, content
from avtts_frontend import Notice, TextError
from avtts_frontend.faults import MOST_FAULTS, blanked, fault_notice
from avtts_frontend.reading import skim

# fmt: off
OPENAI_VOICES = ("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova",
                 "onyx", "sage", "shimmer", "verse")
# fmt: on
_EVENTS = "text/event-stream"
_MODEL = {"id": "avtts", "object": "model", "created": 0, "owned_by": "avtts"}
_MOST_NAMED, _LONGEST_NAME = 12, 20
"""Skipped words, and characters of each. Proxies refuse headers of over 4 kB."""


class VoiceId(BaseModel):
    id: str


class OpenAIRequest(BaseModel):
    input: str = Field(min_length=1, description=TEXT_HELP, examples=["Hello there."])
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
        """Speak a text. Other fields, such as `instructions`, are ignored. A word that cannot be
        said is skipped, and named in the header `X-Skipped-Words`. A text with nothing to say, such
        as an emoji, gives a moment of silence."""
        name = asked.voice if isinstance(asked.voice, str) else asked.voice.id
        if name in OPENAI_VOICES and not speaker.registry.find(name):
            name = DEFAULT_NAME
        as_events, notices = asked.stream_format == "sse", list[Notice]()

        def make(voice: Voice, text: str, settings: Settings) -> Pieces:
            text = yield from _without_faulty_markup(text, settings, notices)
            pieces = speech_bytes(
                voice, text, settings, asked.response_format, notify=notices.append
            )
            yield from _events(pieces) if as_events else pieces

        def settings() -> Settings:
            # OpenAI's range of speeds is wider than the one that sounds natural.
            usual = speaker.settings(asked)
            return replace(usual, prosody=usual.prosody._replace(rate=asked.speed), skip=True)

        media_type = _EVENTS if as_events else SPEECH_TYPES[asked.response_format]
        return speaker.respond(
            make, name, asked.input, settings, media_type, partial(_skipped, notices)
        )

    @routes.get("/models")
    async def list_models() -> dict[str, Any]:
        """The one model, for clients that ask before they speak."""
        return {"object": "list", "data": [_MODEL]}

    @routes.get("/audio/models")
    async def list_audio_models() -> dict[str, Any]:
        """The same, as Open WebUI asks for it."""
        return {"models": [_MODEL | {"name": "avtts"}]}

    @routes.get("/audio/voices")
    def list_voices() -> dict[str, list[dict[str, str]]]:
        """The `id` and `name` of each voice, as Open WebUI asks for them."""
        return {"voices": [{"id": name, "name": name} for name in speaker.registry.stored()]}

    return routes


def _without_faulty_markup(
    text: str, settings: Settings, notices: list[Notice]
) -> Generator[bytes, None, str]:
    for _ in range(MOST_FAULTS):
        try:
            yield from (b"" for _ in skim(text, settings.lexicon, skip=True))
            break
        except TextError as error:
            notices.append(notice := fault_notice(text, error))
            text = blanked(text, notice.span)
    return text


def _skipped(notices: list[Notice]) -> dict[str, str]:
    words = dict.fromkeys(each.text[:_LONGEST_NAME] for each in notices if each.kind != "markup")
    named = [quote(word, safe="", errors="replace") for word in words][:_MOST_NAMED]
    return {"X-Skipped-Words": ", ".join(named)} if named else {}


def _events(pieces: Pieces) -> Pieces:
    def event(kind: str, **fields: object) -> bytes:
        return f"data: {json.dumps({'type': f'speech.audio.{kind}', **fields})}\n\n".encode()

    for piece in pieces:
        yield piece and event("delta", audio=b64encode(piece).decode())
    yield event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0})
