"""Playback in Firefox, driven by WebDriver BiDi."""

import json
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.conftest import need
from tests.small_builds import wait_until

PREFERENCES = {
    "media.autoplay.default": 0,
    "media.mediasource.eviction_threshold.video": 900_000,  # Bytes, so that the buffer soon fills.
    "network.dns.forceResolve": "127.0.0.1",
    "network.dns.disabled": True,
}
COUNT_REFUSALS = """
    const { appendBuffer } = SourceBuffer.prototype;
    window.refusals = 0;
    SourceBuffer.prototype.appendBuffer = function (piece) {
        try { appendBuffer.call(this, piece); }
        catch (error) { refusals += error.name === "QuotaExceededError"; throw error; }
    };
"""


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(300))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def run(self, script):
        target = {"context": self._context}
        answer = self._call("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def until(self, condition):
        wait_until(lambda: self.run(f"Boolean({condition})"))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    need(program := shutil.which("firefox-esr"), "firefox-esr on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            told = profile / "WebDriverBiDiServer.json"
            wait_until(lambda: told.is_file() and told.read_text().endswith("}"))
            port = json.loads(told.read_text())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", open_timeout=300, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_a_text_that_fills_the_buffer_plays_through(firefox, server, tiny):
    text = "The dog found fresh milk. " * 14 + "Fetch gold."
    firefox.goto(server.url)
    firefox.run(f"{COUNT_REFUSALS} text.value = {json.dumps(text)}; form.requestSubmit()")
    firefox.until("video.currentTime > 0")
    firefox.run("video.pause()")
    firefox.until("refusals")
    assert firefox.run("video.buffered.length === 1 && video.buffered.end(0) > 5")
    firefox.run("video.playbackRate = 4; void video.play()")
    firefox.until("video.ended || !problem.hidden")
    assert firefox.run("problem.textContent") == ""
    assert firefox.run("video.currentTime") == pytest.approx(tiny.say(text).duration, abs=0.15)
    assert firefox.run("video.buffered.start(0)") > 5  # It is still the stream, and not a file.

    firefox.run("video.playbackRate = 1; transcript.querySelectorAll('span')[1].click()")
    firefox.until("video.currentTime > 1 && video.currentTime < 30 && subtitle.textContent")


def test_the_live_face_speaks(firefox, server, site):
    script = f'<script type="module" src="{server.url}/avtts-face.js"></script>'
    (site.folder / "firefox.html").write_text(f"{script}<avtts-face id=face></avtts-face>")
    firefox.goto(f"{site.url}/firefox.html")
    firefox.run(
        """window.heard = []; window.video = face.shadowRoot.querySelector("video");
        face.addEventListener("word", ({ detail }) => heard.push(detail.word));
        face.say("Fresh milk.");"""
    )
    firefox.until("heard.length === 2 && !face.speaking")
    assert firefox.run("heard.join()") == "fresh,milk"
    assert (
        firefox.run("[video.videoWidth, video.error?.message, video.muted].join()") == "128,,false"
    )
    firefox.until("video.buffered.end(0) - video.currentTime < 0.8")
