"""<avtts-face> on another site's page, and the example that joins it to a chat server."""

import json
import threading
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.small_builds import wait_until

EXAMPLE = Path(__file__).parents[3] / "examples/chat.html"
TOKEN = "a-token-of-this-test"
LISTEN = """() => {
    window.face = document.querySelector("avtts-face");
    window.video = face.shadowRoot.querySelector("video");
    window.heard = [];
    for (const name of ["speaking", "word", "skipped", "idle"]) {
        face.addEventListener(name, ({ detail }) => heard.push(detail.word ?? detail.type));
    }
}"""


def show(page, site, html):
    (site.folder / "page.html").write_text(html, encoding="utf-8")
    page.goto(f"{site.url}/page.html")
    page.evaluate(LISTEN)


def two_lines(server, attributes="", kind="module"):
    script = f'<script type="{kind}" src="{server.url}/avtts-face.js"></script>'
    return f"{script}\n<avtts-face {attributes}></avtts-face>"


def until(page, condition):
    page.wait_for_function(f"() => {condition}")


def test_it_idles_speaks_and_keeps_near_the_live_edge(page, site, server):
    show(page, site, two_lines(server))
    until(page, "video.currentTime > 0.2 && video.videoWidth === 128")
    assert page.evaluate("[face.offsetWidth, face.offsetHeight]") == [320, 320]
    # Chat clients give empty chunks, and JavaScript can split the bold "𝐥" in two.
    pieces = r"[null, 'Fresh mi\ud835', '\udc25k 你好', undefined]"
    page.evaluate(f"{pieces}.forEach((piece) => face.feed(piece)); face.flush()")
    until(page, "heard.includes('idle')")
    assert [it for it in page.evaluate("heard") if it != "skipped"] == [
        "speaking",
        "fresh",
        "milk",
        "idle",
    ]
    assert "skipped" in page.evaluate("heard")

    page.evaluate("heard.length = 0; face.say('The dog found gold. '.repeat(500))")
    until(page, "face.speaking")
    page.evaluate("heard.length = 0; face.interrupt(); face.say('See.')")
    until(page, "heard.length > 3 && video.volume === 1")
    assert page.evaluate("heard") == ["idle", "speaking", "see", "idle"]

    page.evaluate("face.style = 'width: 200px; height: 100px'")
    assert page.evaluate("[video.offsetWidth, video.offsetHeight]") == [200, 100]

    behind = page.evaluate("(video.currentTime = 0, video.buffered.end(0))")
    until(page, f"video.currentTime > {behind} && video.buffered.end(0) - video.currentTime < 0.5")
    page.evaluate("face.remove()")
    wait_until(lambda: not server.live.in_hand)


def test_it_reconnects_with_its_token_and_says_what_waited(page, site, serving):
    with serving(TOKEN) as first:
        show(page, site, two_lines(first, f'token="{TOKEN}"', "text/javascript"))
        until(page, "video.currentTime > 0")
    expect(page.get_by_role("status")).to_contain_text("Connecting")
    page.evaluate("face.say('Gold.')")
    with serving(TOKEN, httpx.URL(first.url).port):
        until(page, "heard.includes('gold')")
        expect(page.get_by_role("status")).to_be_hidden()


@pytest.mark.parametrize("attribute", ["voice=toy", "mute"])
def test_a_bad_option_is_shown_and_one_track_is_enough(page, site, server, attribute):
    show(page, site, two_lines(server, f"rate=9 {attribute}"))
    expect(page.get_by_role("status")).to_contain_text("rate")
    page.evaluate("face.removeAttribute('rate'); face.say('See.')")
    until(page, "heard.includes('see')")


def test_the_example_speaks_a_reply_while_it_is_written(page, site, server):
    asked, begun = [], threading.Event()

    def chat(request):
        asked.append((request.path, request.rfile.read(int(request.headers["Content-Length"]))))
        request.send_response(200)
        request.end_headers()
        for token in ["", "Fresh mi", "lk. ", None, "It is **$", "2**."]:
            if token is None:
                begun.wait(300)
            chunk = {"choices": [{"delta": {"content": token}}]}
            request.wfile.write(f"data: {json.dumps(chunk)}\r\n\r\n".encode())
        request.wfile.write(b"data: [DONE]\n\n")

    site.post = chat
    html = EXAMPLE.read_text(encoding="utf-8").replace("http://127.0.0.1:8000", server.url)
    show(page, site, html.replace("http://localhost:11434", site.url))
    page.get_by_label("Message").fill("What is there?")
    page.keyboard.press("Enter")
    until(page, "heard.includes('milk')")
    begun.set()
    until(page, "heard.includes('dollars')")
    words = [word for word in page.evaluate("heard") if word not in ("speaking", "idle")]
    assert words == ["fresh", "milk", "it", "is", "two", "dollars"]
    ((path, body),) = asked
    assert (path, json.loads(body)["messages"][-1]["content"]) == (
        "/v1/chat/completions",
        "What is there?",
    )
