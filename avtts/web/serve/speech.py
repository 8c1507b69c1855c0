"""/api: speech, marks, subtitles and voices."""

import re
from base64 import b64decode
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field, create_model

from avtts.errors import AvttsError
from avtts.scene.settings import Backdrop
from avtts.speak.faces import portrait_of
from avtts.speak.options import OPTIONS, Option
from avtts.speak.registry import DEFAULT_NAME, VoiceRegistry
from avtts.speak.settings import Settings, make_settings
from avtts.speak.streaming import (
    Bookmark,
    Pieces,
    SpeechFormat,
    speech_bytes,
    timing_bytes,
    transcript_bytes,
)
from avtts.speak.voice import Voice
from avtts.store.voice import StoredVoice
from avtts.web.serve.errors import documented
from avtts.web.serve.faces import FaceRegistry
from avtts.web.serve.pool import RequestPool, Streamed
from avtts_frontend import Lexicon

MAX_TEXT = 100_000
"""Characters: nearly two hours of speech."""

SPEECH_TYPES = {
    "mp4": "video/mp4",
    "webm": "video/webm",
    "mov": "video/quicktime",
    "m4a": "audio/mp4",
    "ogg": "audio/ogg",
    "wav": "audio/wav",
    "flac": "audio/flac",
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "pcm": "audio/pcm",
}
SUBTITLE_TYPES = {"vtt": "text/vtt", "srt": "application/x-subrip"}
_LINES = "application/jsonl"
TEXT_HELP = f"Plain text, Markdown or SSML, of up to {MAX_TEXT:,} characters."
BACKDROP_HELP = "A CSS colour, a picture as a base64 `data:` URL, or `none` in WebM and MOV."


def _field(option: Option) -> Any:
    least, most = option.limits or (None, None)
    kind = option.sent | None if option.default is None else option.sent
    return kind, Field(option.default, ge=least, le=most, description=option.help)


OptionFields: Any = create_model("Options", **{n: _field(o) for n, o in OPTIONS.items()})


class VoiceRequest(OptionFields, extra="forbid"):  # type: ignore[call-arg]
    voice: str = Field(DEFAULT_NAME, description="A name from `/api/voices`.")
    face: str | None = Field(None, description="A name from `/api/faces`, or a voice's.")
    backdrop: str | None = Field(None, description=BACKDROP_HELP)


class TextRequest(VoiceRequest):
    text: str = Field(description=TEXT_HELP, examples=["Hello there."])


_Count = Annotated[int, Field(ge=0, le=10**8)]


class SpeechRequest(TextRequest):
    format: SpeechFormat = Field("mp4", description="`pcm` is 16-bit little-endian mono at 24 kHz.")
    stream: bool = Field(
        True,
        description="Send bytes as they are made; MP4 is then fragmented. With `false`, and always "
        "for WAV, FLAC, MOV and M4A, a finished file comes at the end.",
    )
    bookmark: tuple[_Count, _Count] = Field(
        (0, 0), description="Of a passage in `/api/transcript`, to start the speech there."
    )


class SubtitlesRequest(TextRequest):
    format: Literal["vtt", "srt"] = Field("vtt", description="WebVTT or SubRip, in UTF-8.")


class VoiceFacts(BaseModel):
    name: str
    minutes: float = Field(description="Of recorded speech.")
    sample_rate: int
    size: tuple[int, int] | None = Field(description="Width and height; null without a face.")
    fps: float | None


class Speaker:
    """Turns requests into responses that wait their turn in a pool. Each gets the `lexicon`."""

    def __init__(self, registry: VoiceRegistry, pool: RequestPool, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self.registry, self.faces, self._pool = registry, FaceRegistry(registry), pool

    def settings(self, asked: BaseModel) -> Settings:
        """From a client's `OptionFields`. None of them is ever read as a path."""
        options = asked.model_dump(include=set(OPTIONS))
        options["face"] = self.faces.face(options["face"])
        options["backdrop"] = _sent_backdrop(options.get("backdrop"))
        options["lexicon"] = self._with_own(options.get("lexicon"))
        return make_settings(**options)

    def _with_own(self, entries: Mapping[str, str] | None) -> Lexicon | None:
        if not entries:
            return self._lexicon
        usual = self._lexicon.entries if self._lexicon else {}
        return Lexicon(usual | Lexicon.of(entries).entries)

    def respond(
        self,
        make: Callable[[Voice, str, Settings], Pieces],
        voice: str,
        text: str,
        settings: Callable[[], Settings],
        media_type: str,
        headers: Callable[[], Mapping[str, str]] = dict,
    ) -> Response:
        if len(text) > MAX_TEXT:
            raise HTTPException(
                413, f"The text is over the limit of {MAX_TEXT:,} characters. Send it in parts."
            )

        def pieces() -> Pieces:
            yield from make(self.registry.voice(voice), text, settings())

        return Streamed(self._pool, pieces(), media_type, headers)


def _sent_backdrop(sent: str | None) -> Backdrop | None:
    if sent is None:
        return None
    if picture := re.fullmatch(r"data:[^,]*;base64,(.*)", sent, re.DOTALL):
        with suppress(ValueError):
            return Backdrop.pictured(b64decode(picture[1]))
    if named := Backdrop.named(sent[:100]):
        return named
    raise AvttsError(f"That is no backdrop. Give one of these: {BACKDROP_HELP}")


def content(description: str, *media_types: str) -> dict[int | str, dict[str, Any]]:
    """A successful response as OpenAPI describes it."""
    return {200: {"description": description, "content": {kind: {} for kind in media_types}}}


def speech_routes(speaker: Speaker) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["Speaking"])

    def post(path: str, description: str, *media_types: str) -> Callable:
        responses = content(description, *media_types) | documented(404, 413, 422, 429)
        return routes.post(path, response_class=Response, responses=responses)

    def respond(make: Callable[..., Pieces], asked: TextRequest, media_type: str) -> Response:
        settings = partial(speaker.settings, asked)
        return speaker.respond(make, asked.voice, asked.text, settings, media_type)

    @post("/speech", "The video or the sound.", *SPEECH_TYPES.values())
    async def speech(asked: SpeechRequest) -> Response:
        """Speak a text. The whole text is checked before the first byte is sent."""
        make = partial(
            speech_bytes, format=asked.format, stream=asked.stream, start=Bookmark(*asked.bookmark)
        )
        return respond(make, asked, SPEECH_TYPES[asked.format])

    @post("/marks", "What `avtts say --marks` writes.", "application/json")
    async def marks(asked: TextRequest) -> Response:
        """The `duration`, `fps`, `words`, `phones`, `units` and SSML `marks` of a speech, with
        times in seconds. The same fields always give the same speech."""
        return respond(partial(timing_bytes, format="json"), asked, "application/json")

    @post("/subtitles", "The subtitles.", *SUBTITLE_TYPES.values())
    async def subtitles(asked: SubtitlesRequest) -> Response:
        """The text as it was written, timed to the speech that the same fields give."""
        make = partial(timing_bytes, format=asked.format)
        return respond(make, asked, SUBTITLE_TYPES[asked.format])

    @post("/transcript", "Lines of JSON, sent as they are made.", _LINES)
    async def transcript(asked: TextRequest) -> Response:
        """For a player, with their `start` and `end`: each `word` as it is shown, each `cue` of the
        subtitles, and each `passage`, whose `bookmark` lets the speech be asked for from there."""
        return respond(transcript_bytes, asked, _LINES)

    @routes.get("/voices")
    def voices() -> list[VoiceFacts]:
        """The voices. The first, `default`, is the one that the server was started with."""
        return [_facts(name, voice) for name, voice in speaker.registry.stored().items()]

    return routes


def _facts(name: str, voice: StoredVoice) -> VoiceFacts:
    media, face = voice.media, None
    with suppress(AvttsError):  # Its portrait cannot be used.
        face = media.pictures or portrait_of(voice)
    return VoiceFacts(
        name=name,
        minutes=round(int(media.starts[-1]) / media.sample_rate / 60, 2),
        sample_rate=media.sample_rate,
        size=face.size if face else None,
        fps=float(face.fps) if face else None,
    )
