"""The Speak page in Chromium, by keyboard alone, against the real command."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import av
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.small_builds import TINY_VOICE

PATIENCE_MS = 180_000


@pytest.fixture(scope="module")
def studio(tmp_path_factory, faceless):
    home = tmp_path_factory.mktemp("studio")
    options = ["--voice", TINY_VOICE, "--voice", faceless.stored.path, "--home", home, "--port=0"]
    command = [sys.executable, "-m", "avtts", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        yield SimpleNamespace(url=server.stdout.readline().decode().strip(), home=home)
        server.send_signal(signal.SIGTERM)
        assert server.communicate()[1].decode().splitlines()[1:] == []


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser, studio):
    page, faults = browser.new_page(viewport={"width": 400, "height": 700}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: studio.url in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def tab_to(page, target):
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def speak(page, text):
    tab_to(page, page.get_by_label("Text"))
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def await_end(page):
    page.wait_for_function("() => document.querySelector('video').ended")


def download(page, name):
    tab_to(page, page.get_by_role("button", name=name, exact=True))
    with page.expect_download() as coming:
        page.keyboard.press("Enter")
    return coming.value.path()


def test_speaking(page, studio, tiny):
    page.goto(studio.url)
    text = "😀 Fetch 2 eggs & a < cup."
    speak(page, text)
    expect(page.locator("#transcript")).to_have_text(text)
    await_end(page)
    speech, video = tiny.say(text), page.locator("video")
    assert video.evaluate("video => video.duration") == pytest.approx(speech.duration, abs=0.1)
    assert video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames") > 0
    eggs = next(word for word in speech.words if word.word == "eggs")
    video.evaluate("(video, time) => { video.currentTime = time }", (eggs.start + eggs.end) / 2)
    expect(page.locator("#transcript [aria-current]")).to_have_text("eggs")
    cue = "document.querySelector('video').textTracks[0]?.activeCues?.[0]"
    page.wait_for_function(f"() => {cue}?.text.includes('eggs')")
    with av.open(download(page, "Video")) as file:
        assert file.streams.video[0].frames == round(speech.duration * 25)
    assert download(page, "Sound").read_bytes().startswith(b"RIFF")
    assert "Fetch 2 eggs" in download(page, "Subtitles").read_text(encoding="utf-8")


def test_a_video_that_overfills_the_browser_still_plays_to_its_end(page, studio, tiny):
    page.add_init_script(
        """const { appendBuffer } = SourceBuffer.prototype;
        SourceBuffer.prototype.appendBuffer = function (piece) {
            if (this.buffered.length) throw new DOMException("Full", "QuotaExceededError");
            appendBuffer.call(this, piece);
        };"""
    )
    page.goto(studio.url)
    speak(page, "Milk.")
    await_end(page)
    played = page.locator("video").evaluate("video => video.currentTime")
    assert played == pytest.approx(tiny.say("Milk.").duration, abs=0.1)


def test_an_error_shows_beside_its_word(page, studio):
    page.goto(studio.url)
    expect(page.locator("#voice option")).to_have_count(2)
    tab_to(page, page.get_by_label("Voice", exact=True))
    page.keyboard.press("ArrowDown")
    speak(page, "😀 See me.\nMy judge <img src=x> me.")
    expect(page.locator("#fault")).to_contain_text('cannot say "judge"')
    mark, fault = page.locator("mark"), page.locator("#fault")
    assert mark.text_content() == "judge"
    assert 0 < fault.bounding_box()["y"] - mark.bounding_box()["y"] < 50
    assert not page.locator("img").count()
    tab_to(page, page.get_by_label("Approximate"))
    page.keyboard.press("Space")
    speak(page, "Judge.")
    await_end(page)
    expect(fault).to_be_hidden()
    expect(page.get_by_role("button", name="Video")).to_be_hidden()
