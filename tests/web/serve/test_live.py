"""/api/live, over a real socket."""

import io
import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import av
import httpx
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from avtts.web.serve import live
from avtts.web.serve.speech import MAX_TEXT
from tests.small_builds import TINY_VOICE, wait_until

TOKEN = "a-token-of-this-test"


class Client:
    def __init__(self, url, query="", **options):
        self.events, self.data = [], b""
        self._address = f"{url.replace('http', 'ws')}/api/live?{query}"
        self._options = {"open_timeout": 300, "close_timeout": 0.1, "proxy": None} | options

    def __enter__(self):
        self.socket = connect(self._address, **self._options).__enter__()
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def say(self, text):
        self.send("text", text=text)
        self.send("flush")

    def take(self):
        if isinstance(message := self.socket.recv(300), bytes):
            self.data += message
            return {}
        self.events.append(json.loads(message))
        return self.events[-1]

    def until(self, kind):
        while (event := self.take()).get("type") != kind:
            pass
        return event

    def decoded(self, **stream):
        with av.open(io.BytesIO(self.data)) as container:
            return list(container.decode(**stream))

    def loud_times(self):
        sound = self.decoded(audio=0)
        samples = np.hstack([frame.to_ndarray()[0] for frame in sound])
        return sound[0].time + np.flatnonzero(abs(samples) > 0.03) / sound[0].sample_rate

    @property
    def words(self):
        return [event["word"] for event in self.events if event["type"] == "word"]


def test_one_video_idles_speaks_and_idles_in_step_with_the_clock(server):
    began = time.monotonic()
    with Client(server.url, "rate=1.2&head=still") as client:
        while client.data.count(b"moof") < 20:
            client.take()
        for piece in ["<speak>The d", "og <mark name='m'/>has 你好 ", "2 cu", "ps.</speak>"]:
            client.send("text", text=piece)
        client.send("flush")
        idle = client.until("idle")
    kinds = [event["type"] for event in client.events if event["type"] != "skipped"]
    assert kinds == ["speaking", "word", "word", "mark", "word", "word", "word", "idle"]
    assert client.words == ["the", "dog", "has", "two", "cups"]
    assert [e["text"] for e in client.events if e["type"] == "skipped"] == ["你好"]
    first, *_, last = (event for event in client.events if event["type"] == "word")
    assert (last["text"], last["span"]) == ("cups", [40, 44])
    times, loud = [frame.time for frame in client.decoded(video=0)], client.loud_times()
    assert np.allclose(times, np.arange(len(times)) / 25, atol=0.002)
    assert idle["time"] - 0.2 < times[-1] < time.monotonic() - began
    assert first["time"] - 0.07 < loud[0] < first["end"] and loud[-1] < last["end"] + 0.12


def test_an_interruption_silences_it_and_it_goes_on(server):
    with Client(server.url) as client:
        client.say("The dog found fresh milk. " * 3000)
        client.until("word")
        client.send("interrupt")
        cut = client.until("idle")["time"]
        count = len(client.words)
        client.say("Gold.")
        resumed = client.until("speaking")["time"]
        client.until("idle")
    assert client.words[count:] == ["gold"]
    loud = client.loud_times()
    assert not ((cut < loud) & (loud < resumed)).any() and (loud > resumed).any()


def test_a_bad_message_gets_an_error_and_the_session_goes_on(server):
    too_long = json.dumps({"type": "text", "text": "a" * (MAX_TEXT + 1)})
    faulty = json.dumps({"type": "text", "text": "<speak>A & B. "})
    with Client(server.url, "voice=toy") as client:
        for message in ["hello", b"\0", "[]", '{"type": "text", "text": 1}', too_long, faulty]:
            client.socket.send(message)
            assert client.until("error")["message"]
        client.say("See me.")
        client.until("idle")
    assert client.words == ["see", "me"]
    assert len(client.loud_times())


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("voice=nobody", "Choose from"),
        pytest.param(f"face={TINY_VOICE}", "No face has that name", id="face"),
        ("rate=9", "rate"),
        ("colour=red", "colour"),
        ("lexicon=words.txt", "lexicon"),
        ("weights=weights.toml", "weights"),
        ("exclude=nothing", "avtts inspect VOICE --json"),
        ("backdrop=README.md", "no backdrop"),
        ("backdrop=none", "transparent"),
        ("size=3840x2160", "1920x1080"),
    ],
)
def test_bad_options_are_told_before_it_closes(server, query, words):
    with Client(server.url, query) as client:
        assert words in client.until("error")["message"]
        with pytest.raises(ConnectionClosed) as closed:
            client.take()
    assert closed.value.rcvd.code == 1008


def test_sessions_are_limited_and_a_client_that_leaves_frees_its_place(server, monkeypatch):
    wait_until(lambda: not server.live.in_hand)
    monkeypatch.setattr(server.live, "depth", 2)
    with ExitStack() as held:
        clients = [held.enter_context(Client(server.url)) for _ in range(2)]
        assert all(client.take() == {} for client in clients)
        with Client(server.url) as third:
            assert "limit of 2" in third.until("error")["message"]
        clients[0].socket.socket.shutdown(socket.SHUT_RDWR)
        wait_until(lambda: server.live.in_hand == 1)
    wait_until(lambda: not server.live.in_hand)


def test_a_client_that_reads_nothing_loses_its_session(server, monkeypatch):
    def flood(session):
        while True:
            yield [], bytes(1 << 18)

    monkeypatch.setattr(live, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(live, "live_pieces", flood)
    with Client(server.url, max_queue=1) as client:
        client.take()
        wait_until(lambda: not server.live.in_hand)


def test_the_guard_checks_host_origin_and_token(server, serving, site):
    def status(url, query="", **options):
        try:
            with Client(url, query, **options) as client:
                client.take()
        except InvalidStatus as refusal:
            return refusal.response.status_code
        return 101

    assert status(server.url, origin="https://example.org") == 403
    assert status(server.url, origin=site.url) == status(server.url, origin=server.url) == 101
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as ours:
        assert status("http://other.example", sock=ours) == 403
    with serving(TOKEN) as locked:
        assert status(locked.url) == status(locked.url, "token=wrong") == 401
        assert status(locked.url, f"token={TOKEN}") == 101
        assert status(locked.url, additional_headers={"Authorization": f"Bearer {TOKEN}"}) == 101
        assert status(locked.url, f"token={TOKEN}", origin="https://example.org") == 403
        assert locked.http.get(f"/api/voices?token={TOKEN}").status_code == 401
        assert locked.http.get("/health").json() == {"status": "ok"}


def test_the_command_gives_its_lexicon_to_every_request_and_logs_no_text(tmp_path):
    (tmp_path / "words.txt").write_text("cat = dog\ncow = milk\n")
    options = ["--voice", TINY_VOICE, "--home", tmp_path, "--lexicon", tmp_path / "words.txt"]
    command = [sys.executable, "-m", "avtts", "serve", "--port=0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            url = process.stdout.readline().decode().strip().removesuffix("/")
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as http:
                asked = {"text": "cat cow", "lexicon": {"cow": "G OW1"}}
                phones = http.post("/api/marks", json=asked).json()["phones"]
                cat, dog = (
                    http.post("/v1/audio/speech", json={"input": w}) for w in ("cat", "dog")
                )
            with Client(url) as client:
                client.say("cat 你好")
                client.until("word")
                process.send_signal(signal.SIGTERM)
                assert process.communicate()[1].decode().splitlines()[1:] == []
        finally:
            process.kill()
    assert [each["phone"][0] for each in phones[1:-1]] == list("DAGGO")
    assert cat.raise_for_status().content == dog.content
