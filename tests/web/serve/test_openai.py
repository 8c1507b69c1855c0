"""OpenAI's own client, with only its base address changed."""

import io
import json
from base64 import b64decode
from urllib.parse import unquote

import av
import numpy as np
import openai
import pytest

from avtts.media.pcm import to_pcm

TEXT = "The dog found fresh milk, and we bought a cup of flour."


@pytest.fixture(scope="module")
def client(server):
    local = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"{server.url}/v1", api_key="none", http_client=local, max_retries=0
    ) as client:
        yield client


def say(client, **fields):
    return client.audio.speech.create(
        **{"model": "tts-1", "voice": "default", "input": TEXT} | fields
    )


@pytest.mark.parametrize(
    ("format", "container", "codecs"),
    [
        (openai.omit, "mp3", ["mp3"]),
        ("opus", "ogg", ["opus"]),
        ("aac", "aac", ["aac"]),
        ("flac", "flac", ["flac"]),
        ("wav", "wav", ["pcm_s16le"]),
        ("mp4", "mp4", ["h264", "aac"]),
    ],
)
def test_each_format_holds_the_speech(client, tiny, format, container, codecs):
    with av.open(io.BytesIO(say(client, response_format=format).content)) as file:
        assert container in file.format.name
        assert [stream.codec_context.codec.canonical_name for stream in file.streams] == codecs
        seconds = sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0))
    assert seconds == pytest.approx(tiny.say(TEXT).duration, abs=0.1)


def test_pcm_is_at_24_khz_whatever_the_voice(client, tiny, faceless):
    own = say(client, response_format="pcm", voice="alloy", instructions="Be cheerful.").content
    assert own == to_pcm(tiny.say(TEXT).audio).tobytes()
    speech = faceless.say("See my lamb.")
    assert speech.sample_rate != 24000
    pcm = say(client, response_format="pcm", voice={"id": "toy"}, input=speech.text).content
    samples = np.frombuffer(pcm, "<i2")
    assert len(samples) == pytest.approx(speech.duration * 24000, abs=2)
    places = np.arange(len(samples)) * speech.sample_rate / 24000
    expected = np.interp(places, np.arange(len(speech.audio)), speech.audio)
    assert np.corrcoef(samples, expected)[0, 1] > 0.95


@pytest.mark.parametrize("speed", [0.25, 1.5, 4.0])
def test_speed_has_its_whole_range(client, speed):
    def spoken(speed):
        samples = np.frombuffer(say(client, response_format="pcm", speed=speed).content, "<i2")
        return np.ptp(np.flatnonzero(abs(samples) > 1500))

    assert spoken(1) / spoken(speed) == pytest.approx(speed, rel=0.1)


def test_events_carry_the_same_bytes(client):
    streaming = client.audio.speech.with_streaming_response
    with streaming.create(
        model="avtts", voice="default", input=TEXT, stream_format="sse"
    ) as answer:
        *deltas, last = [json.loads(line[6:]) for line in answer.iter_lines() if line]
    assert last["type"] == "speech.audio.done"
    assert b"".join(b64decode(delta["audio"]) for delta in deltas) == say(client).content


@pytest.mark.parametrize(
    "fields", [{"speed": 4.1}, {"voice": "nobody"}, {"input": ""}, {"response_format": "avi"}]
)
def test_an_error_names_its_parameter(client, fields):
    with pytest.raises(openai.BadRequestError) as raised:
        say(client, **fields)
    assert (raised.value.type, raised.value.param) == ("invalid_request_error", *fields)


def test_the_guard_refuses_in_the_same_shape(client):
    with pytest.raises(openai.PermissionDeniedError) as raised:
        say(client, extra_headers={"Origin": "https://example.org"})
    assert "--allow-origin" in raised.value.body["message"]


def test_models_are_listed(client):
    assert [model.id for model in client.models.list()] == ["avtts"]


def test_open_webui_finds_voices_models_and_health(server):
    assert {"id": "toy", "name": "toy"} in server.http.get("/v1/audio/voices").json()["voices"]
    assert [model["id"] for model in server.http.get("/v1/audio/models").json()["models"]] == [
        "avtts"
    ]
    assert server.http.get("/health").json() == {"status": "ok"}


@pytest.mark.parametrize("piece", ["...", "---", "😀", "\n", "**", "```", "你好"])
def test_a_piece_with_nothing_to_say_is_a_moment_of_silence(client, piece):
    samples = np.frombuffer(say(client, input=piece, response_format="pcm").content, "<i2")
    assert 0.1 < len(samples) / 24000 < 1 and not samples.any()


@pytest.mark.parametrize("format", ["mp3", "opus", "aac", "flac", "wav", "mp4"])
def test_that_silence_plays_in_each_format(client, format):
    with av.open(io.BytesIO(say(client, input="…", response_format=format).content)) as file:
        assert list(file.decode(audio=0))


@pytest.mark.parametrize(
    ("voice", "text", "named"),
    [
        ("default", "See 你好 my 世界 lamb.", ["你好", "世界"]),
        ("toy", "See my judge lamb.", ["judge"]),
        ("default", "See my <phoneme> lamb.", ["<phoneme>"]),
        ("default", "<script>See my lamb.", ["<script>"]),
        ("default", "See my <!-- lamb.", ["<!--"]),
        ("default", "See my [pause 99999s] lamb.", ["[pause 99999s]"]),
    ],
)
def test_a_word_that_cannot_be_said_is_skipped_and_named(client, voice, text, named):
    spoken = say(client, voice=voice, input=text)
    assert {*unquote(spoken.response.headers["X-Skipped-Words"]).split(", ")} == {*named}
    clean = say(client, voice=voice, input="See my lamb.")
    assert "X-Skipped-Words" not in clean.response.headers
    assert len(spoken.content) == pytest.approx(len(clean.content), rel=0.15)


def test_an_unknown_host_is_told_the_remedy(client):
    with pytest.raises(openai.PermissionDeniedError) as raised:
        say(client, extra_headers={"Host": "host.docker.internal:8000"})
    assert "--allow-origin http://host.docker.internal:8000" in raised.value.body["message"]
    assert "AVTTS_TOKEN" in raised.value.body["message"]
