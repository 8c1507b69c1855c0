"""The Record page in Chromium, by keyboard alone, against the real command."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from avtts import Voice
from avtts.media.colour import to_yuv
from avtts.media.pcm import write_wav
from avtts.studio.session import script
from tests.small_builds import TINY_VOICE

PATIENCE_MS = 180_000
TRIES = 6
"""A busy machine can drop frames and samples. The page then asks for a retake, and gets one."""
ROUND = """async () => {
    // Wait for the looping clip's speech, and then for the silence after it.
    const level = document.getElementById("level");
    const until = async (is) => {
        while (!is(level.value)) await new Promise((resolve) => setTimeout(resolve, 20));
    };
    await until((decibels) => decibels > -25);
    await until((decibels) => decibels === -60);
}"""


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
def browser(chromium, tmp_path_factory):
    """Its camera and microphone play a reading of the second prompt, again and again."""
    folder = tmp_path_factory.mktemp("clip")
    speech = Voice.load(TINY_VOICE).say(script()[1], approximate=True)
    with (folder / "clip.wav").open("wb") as file:
        write_wav(file, [np.pad(speech.audio, (0, 2 * speech.sample_rate))], speech.sample_rate)
    frames = b"".join(b"FRAME\n" + to_yuv(frame).tobytes() for frame in speech.frames())
    (folder / "clip.y4m").write_bytes(b"YUV4MPEG2 W128 H128 F25:1 Ip A1:1 C420jpeg\n" + frames)
    arguments = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={folder / 'clip.y4m'}",
        f"--use-file-for-fake-audio-capture={folder / 'clip.wav'}",
        "--disable-gpu",
    ]
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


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


def await_state(page, *states):
    selector = ",".join(f"#session[data-state={state}]" for state in states)
    return page.wait_for_selector(selector).get_attribute("data-state")


def record(page, key="Space", still=False):
    """Make one take, and say whether it was usable."""
    page.keyboard.press(key)
    if not still:
        await_state(page, "recording")
        page.evaluate(ROUND)
        page.keyboard.press("Space")
    return await_state(page, "usable", "unusable") == "usable"


def test_from_nothing_to_a_talking_head(page, studio):
    page.goto(f"{studio.url}record")
    expect(page.get_by_label("Name of a new voice")).to_be_focused()
    page.keyboard.type("Zoe B\n")
    expect(page.locator("#prompt")).to_contain_text("keep still")
    assert any(record(page, still=True) for _ in range(TRIES)), page.inner_text("#checks")
    page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_have_text(script()[0])
    page.evaluate(ROUND)
    assert not record(page)
    expect(page.locator("#checks")).to_contain_text("does not match")
    page.keyboard.press("s")
    expect(page.locator("#prompt")).to_have_text(script()[1])

    page.reload()
    expect(page.get_by_role("button", name="Zoe B")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_have_text(script()[1])
    tries = (page.evaluate(ROUND) or record(page, "r" if n else "Space") for n in range(TRIES))
    assert any(tries), page.inner_text("#checks")
    assert (studio.home / "recordings/Zoe B/take-0001.txt").read_text().strip() == script()[1]
    expect(page.locator("#takes")).to_have_text("1")
    page.keyboard.press("p")
    page.wait_for_function("() => document.getElementById('playback').currentTime > 0")
    page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_have_text(script()[2])

    page.keyboard.press("b")
    page.wait_for_selector("#hear:focus, #built.error")
    assert "The voice is ready" in page.inner_text("#built")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Voice", exact=True)).to_have_value("Zoe B")
    with page.expect_response("**/api/marks") as marks:
        speak(page, " ".join(reversed(script()[1].split()[-2:])))
    assert {unit["recording"] for unit in marks.value.json()["units"]} == {"take-0001"}
    await_end(page)
    assert page.locator("video").evaluate("video => video.videoWidth") > 0
