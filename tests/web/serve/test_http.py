"""The HTTP interface, over a real socket."""

import html
import io
import json
import logging
import re
import shutil
import wave
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import av
import numpy as np
import pytest

from avtts import Voice
from avtts.media.pcm import to_pcm
from avtts.speak import diction
from avtts.speak.diction import Diction
from avtts.web.serve import pool
from avtts.web.serve.app import MAX_BODIES
from avtts.web.serve.speech import MAX_TEXT
from avtts_frontend import read
from tests.small_builds import TINY_VOICE, wait_until

TEXT = "The dog found fresh milk. Shall I fetch a cup?"
JSON = {"Content-Type": "application/json"}
LONG = "The dog found fresh milk. " * 1000


def samples_of(wav):
    with wave.open(io.BytesIO(wav)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
        assert len(samples) == sound.getnframes()
        return samples


def decoded(data, **stream):
    with av.open(io.BytesIO(data)) as container:
        return list(container.decode(**stream))


def test_it_gives_what_the_library_gives(server, tiny, tmp_path):
    asked = {"text": TEXT, "preset": "best-audio", "rate": 1.3}
    speech = tiny.say(**asked)
    speech.save(tmp_path / "a.mp4", subtitles=tmp_path / "a.srt", marks=tmp_path / "a.json")

    def post(path, **more):
        return server.http.post(f"/api/{path}", json=asked | more).raise_for_status().content

    assert np.array_equal(samples_of(post("speech", format="wav")), to_pcm(speech.audio))
    assert post("speech", stream=False) == (tmp_path / "a.mp4").read_bytes()
    assert post("marks") == (tmp_path / "a.json").read_bytes()
    assert post("subtitles", format="srt") == (tmp_path / "a.srt").read_bytes()
    assert post("subtitles").startswith(b"WEBVTT")


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_a_streamed_video_is_whole_and_in_step(server, tiny, format):
    speech = tiny.say(TEXT)
    data = server.http.post("/api/speech", json={"text": TEXT, "format": format}).content
    frames, expected = decoded(data, video=0), list(speech.frames())
    assert np.allclose([f.time for f in frames], np.arange(len(expected)) / 25, atol=0.01)
    assert np.abs(frames[40].to_ndarray(format="rgb24") - expected[40].astype(int)).mean() < 4
    sound = decoded(data, audio=0)
    samples, rate = np.hstack([f.to_ndarray()[0] for f in sound]), sound[0].sample_rate
    vowel = speech.audio[12000:24000]
    heard = samples[:: rate // 24000][8000:28000]
    lag = (np.correlate(heard, vowel).argmax() - 4000) / 24000 + sound[0].time - frames[0].time
    assert abs(lag) < 0.002


def test_long_text_plays_at_once_and_stops_when_its_client_leaves(server, monkeypatch):
    made, passages = [], Voice.passages
    monkeypatch.setattr(
        Voice, "passages", lambda *a, **k: (made.append(1) or p for p in passages(*a, **k))
    )
    with server.http.stream("POST", "/api/speech", json={"text": LONG}) as response:
        data = b""
        for piece in response.iter_raw():
            if (data := data + piece).count(b"moof") > 1:
                break
    assert decoded(data[: data.rindex(b"moof") - 4], video=0)
    wait_until(lambda: not server.pool.in_hand)
    assert len(made) < 500


def test_a_client_that_leaves_before_any_byte_cancels_its_work(server, monkeypatch):
    begun, closed, sentence = [], [], next(read(TEXT))

    def endless(*_):
        begun.append(True)
        try:
            while True:
                yield sentence
        finally:
            closed.append(True)

    monkeypatch.setattr(Diction, "sentences", endless)
    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/marks", json.dumps({"text": TEXT}), JSON)
        wait_until(lambda: begun)
    wait_until(lambda: closed and not server.pool.in_hand)


def test_a_client_that_reads_nothing_loses_its_place(server, monkeypatch):
    monkeypatch.setattr(pool, "STALL_SECONDS", 0.1)
    with server.http.stream(
        "POST", "/api/speech", json={"text": LONG, "format": "pcm"}
    ) as response:
        wait_until(lambda: not server.pool.in_hand)
        with pytest.raises(Exception, match="incomplete"):
            response.read()


def test_a_full_queue_refuses_and_recovers(server, monkeypatch):
    monkeypatch.setattr(server.pool, "depth", 2)
    with ExitStack() as held:
        for _ in range(2):
            held.enter_context(server.http.stream("POST", "/api/speech", json={"text": LONG}))
        ours = server.http.post("/api/marks", json={"text": TEXT})
        theirs = server.http.post("/v1/audio/speech", json={"input": TEXT})
    assert (ours.status_code, ours.headers["Retry-After"]) == (429, "1")
    assert (theirs.status_code, theirs.json()["error"]["type"]) == (429, "rate_limit_error")
    wait_until(lambda: not server.pool.in_hand)
    assert server.http.post("/api/marks", json={"text": TEXT}).is_success


def test_clients_at_once_each_get_their_own_video(server):
    def video(word):
        return server.http.post("/api/speech", json={"text": word}).raise_for_status().content

    words = ["Milk.", "Dog.", "Cheese.", "Gold."]
    alone = list(map(video, words))
    with ThreadPoolExecutor(12) as clients:
        assert list(clients.map(video, words * 3)) == alone * 3
    assert len(set(alone)) == len(words)


def test_voices_are_listed_and_found_as_they_come(server):
    shutil.copytree(TINY_VOICE, server.studio.voices / "Zoë")
    (server.studio.voices / "broken").mkdir()
    (server.studio.voices / "broken" / "manifest.json").touch()
    voices = {voice["name"]: voice["size"] for voice in server.http.get("/api/voices").json()}
    built_in = {"woman": [512, 512], "man": [768, 768]}
    assert voices == {"default": [128, 128], "toy": None, "Zoë": [128, 128]} | built_in
    assert server.http.post("/api/marks", json={"text": TEXT, "voice": "Zoë"}).is_success
    faceless = server.http.post("/api/speech", json={"text": "See me.", "voice": "toy"})
    assert "no face" in faceless.json()["detail"] and "--" not in faceless.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"voice": str(TINY_VOICE)}, 404, "Choose from: default"),
        ({"voice": "../voices/Zoë"}, 404, "Choose from: default"),
        ({"lexicon": "words.txt"}, 422, "lexicon"),
        ({"rate": 3}, 422, "rate"),
        ({"rate": float("nan")}, 422, "rate"),
        ({"preset": "loud"}, 422, "best-video"),
        ({"text": " "}, 422, "nothing to say"),
        ({"text": "<speak>" + 'A dog <break time="60s"/>' * 61 + "</speak>"}, 422, "breaks add up"),
        ({"text": "a" * (MAX_TEXT + 1)}, 413, "100,000 characters"),
        ({"text": "a" * MAX_BODIES["/"]}, 413, "bytes"),
    ],
)
def test_a_bad_request_is_told_why(server, fields, status, words):
    body = json.dumps({"text": TEXT} | fields)
    response = server.http.post("/api/speech", content=body, headers=JSON)
    assert (response.status_code, words in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize("body", [b"", b"text=Hello", b"[]", b"\xff\xfe{", b"[" * 100_000])
def test_a_body_that_is_no_json_object_is_refused(server, body):
    response = server.http.post("/api/speech", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert response.json()["detail"]


def test_a_late_fault_comes_before_any_bytes_with_its_span(server):
    text = "😀 " + "See me. " * 200 + "See judge."
    asked = {"text": text, "voice": "toy", "format": "mp3"}
    refusal = server.http.post("/api/speech", json=asked)
    assert (refusal.status_code, text[slice(*refusal.json()["span"])]) == (422, "judge")
    assert "--approximate" not in refusal.text
    assert server.http.post(
        "/api/speech", json=asked | {"text": "judge", "approximate": True}
    ).is_success


def test_a_fault_in_mid_stream_breaks_it_and_logs_no_text(server, monkeypatch, caplog):
    passages = Voice.passages

    def failing(voice, text, settings, **_):
        yield next(passages(voice, text, settings))
        raise RuntimeError(text)

    monkeypatch.setattr(Voice, "passages", failing)
    with caplog.at_level(logging.INFO), pytest.raises(Exception, match="incomplete"):
        server.http.post("/api/speech", json={"text": TEXT})
    assert "RuntimeError" in caplog.text
    assert "fresh milk" not in caplog.text


def test_other_sites_are_refused(server):
    for headers in ({"Origin": "https://example.org"}, {"Host": "example.org"}):
        assert (
            server.http.post("/api/marks", json={"text": TEXT}, headers=headers).status_code == 403
        )


def test_the_reference_page_shows_every_call_and_loads_nothing_from_outside(server):
    page, paths = server.http.get("/docs").text, server.http.get("/openapi.json").json()["paths"]
    assert {"/api/speech", "/api/marks", "/api/subtitles", "/v1/audio/speech"} < paths.keys()
    assert all(f"{method.upper()} {path}<" in page for path in paths for method in paths[path])
    assert "best-video" in page
    assert "from <code>/api/voices</code>" in page
    assert "://" not in page.replace(server.url, "")


def test_the_reference_page_has_examples_that_work(server):
    page = html.unescape(server.http.get("/docs").text)
    examples = re.findall(r"<pre>curl (\S+) (?:--json '(.+?)'|</pre>)", page)
    assert len(examples) >= 8
    for url, body in examples:
        assert server.http.request(
            "POST" if body else "GET", url, content=body, headers=JSON
        ).is_success


def test_the_description_has_the_bearer_scheme(server):
    openapi = server.http.get("/openapi.json").json()
    ((name, scheme),) = openapi["components"]["securitySchemes"].items()
    assert (scheme["type"], scheme["scheme"]) == ("http", "bearer")
    assert {name: []} in openapi["security"]


def test_a_speech_goes_on_from_any_bookmark_of_its_transcript(server):
    asked = {"text": "# A **dog**\n\nIt found $2 😀. Fetch milk!", "gap": 0.1}
    lines = server.http.post("/api/transcript", json=asked).text.splitlines()
    words, cues, passages = (
        [r for r in map(json.loads, lines) if r["type"] == kind]
        for kind in ("word", "cue", "passage")
    )
    assert " ".join(word["text"] for word in words) == "A dog It found $2 😀. Fetch milk!"
    assert (cues[0]["text"], len(passages)) == ("A dog", 3)

    def sound(**more):
        return samples_of(
            server.http.post("/api/speech", json=asked | {"format": "wav"} | more).content
        )

    for passage in passages:
        start = round(passage["start"] * 24000)
        assert np.array_equal(sound(bookmark=passage["bookmark"]), sound()[start:])


def test_a_long_text_is_checked_without_being_pronounced(server, monkeypatch):
    fitted, pronounced = [], diction.pronounce
    monkeypatch.setattr(diction, "pronounce", lambda *a: fitted.append(1) or pronounced(*a))
    asked = {"text": LONG + "你好", "approximate": True}
    refusal = server.http.post("/api/speech", json=asked)
    assert refusal.json()["span"] == [len(LONG), len(LONG) + 2]
    assert len(fitted) < 5


def test_uploads_are_limited_and_named_safely(server):
    def put(name, clip):
        return server.http.put(f"/api/recordings/{name}/takes/1", content=clip)

    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        length = {"Content-Length": MAX_BODIES["/api/recordings"] + 1}
        connection.request("PUT", "/api/recordings/Ann/takes/1", headers=length)
        assert connection.getresponse().status == 413
    assert "not a WebM or MP4" in put("Ann", b"Just some words").json()["detail"]
    assert "Another voice" in put("Default", b"").json()["detail"]
    assert "Give a name" in put("%2E%2E", b"").json()["detail"]
    assert not server.studio.recordings.exists()
