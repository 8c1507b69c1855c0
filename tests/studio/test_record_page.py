"""The Record page in Chromium, on a phone's screen, with a fake camera and microphone.

One test sends what those record. The others swap the upload for a known clip, to save time.
"""

import shutil
import socket
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from avtts import Voice
from avtts.building import pipeline
from avtts.media.colour import to_yuv
from avtts.media.pcm import write_wav
from avtts.speak.registry import VoiceRegistry
from avtts.store.records import LeftOut
from avtts.studio import builder, session
from avtts.studio.home import Studio
from avtts.web.guard import Guard
from avtts.web.serve.app import MAX_BODIES, make_app
from avtts.web.serve.errors import refuse
from tests.small_builds import TINY_VOICE, contents, wait_until
from tests.studio.readings import SAMPLE_RATE, SENTENCE, clip, reading, retake, slip, stranger

PATIENCE_MS = 180_000
SCRIPT = (SENTENCE, "Fetch the eggs and the fresh cheese.", "Geese fly south in a long wedge.")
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
ODD_CAMERAS = """{
    // Two more cameras: one that will not open, and one that sends no frames.
    const devices = navigator.mediaDevices;
    const list = devices.enumerateDevices.bind(devices);
    const open = devices.getUserMedia.bind(devices);
    const odd = ["Busy", "Blank"].map((id) => ({ kind: "videoinput", deviceId: id, label: id }));
    devices.enumerateDevices = async () => [...(await list()), ...odd];
    devices.getUserMedia = async (wanted) => {
        const id = wanted.video.deviceId?.exact ?? sessionStorage.usual;
        if (id === "Busy") throw new DOMException("", "NotReadableError");
        if (id !== "Blank") return open(wanted);
        const stream = await open({ audio: true });
        stream.addTrack(new MediaStreamTrackGenerator({ kind: "video" }));
        return stream;
    };
}"""


class Server:
    """One that can stop, and start again at the same address with nothing in its memory."""

    def __init__(self, home):
        self.home, self.port = home, 0
        self.start()

    def start(self):
        self.studio = Studio(self.home)
        app = make_app(VoiceRegistry([TINY_VOICE], self.studio.voices), self.studio)
        guarded = Guard(app, max_bodies=MAX_BODIES, refuse=refuse)
        self._running = uvicorn.Server(uvicorn.Config(guarded, log_config=None, access_log=False))
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        self._thread = threading.Thread(target=self._running.run, args=[[listener]])
        self._thread.start()

    def stop(self):
        self._running.should_exit = True
        self._thread.join()
        self.studio.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("studio"))
    yield running
    running.stop()


@pytest.fixture(scope="module")
def browser(chromium, tmp_path_factory):
    """Its camera and microphone play a reading of the first prompt, again and again."""
    folder, (samples, pictures) = tmp_path_factory.mktemp("clip"), reading()
    with (folder / "clip.wav").open("wb") as file:
        write_wav(file, [np.pad(samples, (0, 2 * SAMPLE_RATE))], SAMPLE_RATE)
    frames = b"".join(b"FRAME\n" + to_yuv(picture).tobytes() for picture in pictures)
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
def page(browser, server, monkeypatch):
    """The first screen of an empty studio, whose script is `SCRIPT`."""
    monkeypatch.setattr(session, "script", lambda: SCRIPT)
    page, faults = browser.new_page(viewport={"width": 390, "height": 720}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: server.url in request.url or faults.append(request.url))
    page.goto(f"{server.url}record")
    yield page
    page.close()
    for folder in server.home.iterdir():
        shutil.rmtree(folder)
    assert not faults


@pytest.fixture
def ann(page, server):
    """A speaker with a background and one take."""
    ann = server.studio.session("Ann", [])
    for name, text in {"background": "", "take-0001": SENTENCE}.items():
        ann.clips.put(ann.clips.receive(clip(), text), "kept", name)
    return ann


def await_state(page, *states):
    selector = ",".join(f"#session[data-state={state}]" for state in states)
    return page.wait_for_selector(selector).get_attribute("data-state")


def come_back(page, name="Ann", state="ready"):
    page.reload()
    page.get_by_role("button", name=name, exact=True).click()
    await_state(page, state)


def record(page, upload=None, key="Space", still=False):
    """Make one take, and give the state in which that ends."""
    if upload:
        page.route(
            lambda url: url.endswith("background") or url[-1].isdigit(),
            lambda route: route.continue_(post_data=upload),
            times=1,
        )
    page.keyboard.press(key)
    await_state(page, "recording")
    if not still:
        upload or page.evaluate(ROUND)
        page.keyboard.press("Space")
    return await_state(page, "usable", "retaken", "doubted", "unusable")


def press(page, label, text=SENTENCE):
    """Press a button in the list of takes."""
    page.get_by_role("button", name=f"{label}: {text}").click()


def kept(speaker):
    return speaker.clips.find("kept", "take-0001").path.read_bytes()


def test_from_nothing_to_a_talking_head(page, server, monkeypatch):
    expect(page.get_by_label("Name of a new voice")).to_be_focused()
    page.keyboard.type("Zoe B\n")
    await_state(page, "ready")
    expect(page.locator("#prompt")).to_contain_text("keep still")
    assert any(record(page, still=True) == "usable" for _ in range(TRIES))
    page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_have_text(SENTENCE)
    tries = (page.evaluate(ROUND) or record(page) for _ in range(TRIES))
    state = next((state for state in tries if state != "unusable"), None)
    assert state, page.inner_text("#checks")
    page.keyboard.press("p")
    page.wait_for_function("() => document.getElementById('playback').currentTime > 0")
    page.keyboard.press("a" if state == "doubted" else "Space")
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    expect(page.locator("#takes")).to_have_text("1")

    # A build that is cancelled while it indexes ends at once, and makes no voice.
    go_on, write_index = threading.Event(), pipeline.write_index
    monkeypatch.setattr(pipeline, "write_index", lambda *args: go_on.wait() and write_index(*args))
    voice = server.studio.voices / "Zoe B"
    page.keyboard.press("b")
    page.wait_for_selector("#built:text('Indexing'), #built.error")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#built")).to_contain_text("cancelled")
    go_on.set()
    server.studio.close()
    wait_until(lambda: not (voice / ".avtts-draft").exists())
    assert not (voice / "manifest.json").exists()

    page.keyboard.press("b")
    page.wait_for_selector("#hear:focus, #built.error")
    assert "The voice is ready" in page.inner_text("#built")
    assert page.get_attribute("#hear", "href") == "./?voice=Zoe+B"
    with Voice.load(voice) as built:
        assert built.media.recordings == ("take-0001",)
        assert list(built.say("Fresh milk.").frames())


def test_typing_at_the_first_screen_opens_nobody_elses_recordings(page, ann):
    before = contents(ann.folder)
    page.reload()
    expect(page.get_by_role("button", name="Ann", exact=True)).to_be_visible()
    page.keyboard.type("Tom Jones\n")
    expect(page.locator("#speaker")).to_have_text("Tom Jones")
    assert contents(ann.folder) == before


def test_a_name_in_use_is_asked_about_and_another_person_is_refused(page, ann, shared):
    page.keyboard.type("aNN\n")
    expect(page.locator("#taken")).to_contain_text("recordings of Ann already")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="No, choose another name").click()
    expect(page.locator("#session")).to_be_hidden()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Yes, I am Ann").click()
    await_state(page, "ready")
    for text in ("The background", SENTENCE):
        press(page, "Redo", text)
        assert record(page, stranger(shared), still=text != SENTENCE) == "unusable"
        expect(page.locator("#checks .failed")).to_contain_text("does not look like the person")
    assert kept(ann) == ann.background.read_bytes() == clip()
    assert not ann.clips.at("held")


def test_a_speaker_can_vouch_for_a_take_but_not_for_the_background(page, ann, shared):
    come_back(page)
    vouch = page.get_by_role("button", name="It is me")
    press(page, "Redo", "The background")
    assert record(page, stranger(shared), still=True) == "unusable"
    expect(vouch).to_be_hidden()
    press(page, "Redo")
    assert record(page, stranger(shared)) == "unusable"
    expect(vouch).to_be_in_viewport()
    page.route("**/*same_person=true", lambda route: route.continue_(post_data=stranger(shared)))
    vouch.click()  # The question that follows is dismissed.
    assert not ann.clips.at("held")
    page.once("dialog", lambda dialog: dialog.accept())
    vouch.click()
    await_state(page, "retaken")
    assert not ann.is_vouched_for
    page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    assert kept(ann) == stranger(shared)
    assert ann.is_vouched_for


def test_both_takes_are_kept_until_one_is_chosen(page, ann):
    come_back(page)
    press(page, "Redo")
    assert record(page, slip()) == "doubted"
    assert kept(ann) == clip()
    come_back(page, state="doubted")
    expect(page.locator("#checks")).to_contain_text("Something else may have been said")
    page.keyboard.press("e")
    page.wait_for_function("() => document.getElementById('playback').currentTime > 0")
    assert page.get_attribute("#playback", "src").endswith("/kept")
    page.keyboard.press("k")
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    assert kept(ann) == clip()

    press(page, "Redo")
    assert record(page, retake()) == "retaken"
    assert "words match" not in page.inner_text("#checks")
    assert kept(ann) == clip()
    page.keyboard.press("Space")
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    assert kept(ann) == retake()
    press(page, "Use this one")
    expect(page.locator("#clips .kept button:focus")).to_be_visible()
    assert kept(ann) == clip()


def test_a_take_can_be_played_and_delete_and_skip_can_be_undone(page, ann):
    come_back(page)
    press(page, "Play")
    page.wait_for_function("() => document.querySelector('#clips video')?.currentTime > 0")
    press(page, "Delete")
    expect(page.locator("#takes")).to_have_text("0")
    expect(page.locator("#prompt")).to_have_text(SENTENCE)
    come_back(page)
    press(page, "Undo")
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    assert kept(ann) == clip()

    for key, number in [("s", 2), ("u", 1), ("s", 2)]:
        page.keyboard.press(key)
        expect(page.locator("#prompt")).to_have_text(SCRIPT[number])
    come_back(page)
    press(page, "Undo", SCRIPT[1])
    expect(page.locator("#prompt")).to_have_text(SCRIPT[1])
    assert not ann.standing().skipped

    press(page, "Delete")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase the deleted takes").click()
    expect(page.locator("#clips .removed")).to_have_count(0)
    assert not list(ann.folder.rglob("take-*"))


def pretend_to_build(monkeypatch, left_out=()):
    def build_voice(corpus, output, background, progress, **others):
        shutil.copytree(TINY_VOICE, output, dirs_exist_ok=True)
        return SimpleNamespace(left_out=left_out)

    monkeypatch.setattr(builder, "build_voice", build_voice)


def test_a_take_that_the_build_leaves_out_is_asked_for_again(page, server, ann, monkeypatch):
    pretend_to_build(monkeypatch, [LeftOut("take-0001", "its words differ from its text")])
    come_back(page)
    outlook = page.inner_text("#outlook")
    page.keyboard.press("b")
    expect(page.locator("#takes")).to_have_text("0")
    expect(page.locator("#prompt")).to_have_text(SENTENCE)
    assert page.inner_text("#outlook") != outlook
    server.stop()
    server.start()
    come_back(page)
    expect(page.locator("#cue")).to_contain_text("left out")
    expect(page.locator("#clips")).to_contain_text("its words differ from its text")
    assert record(page, retake()) == "usable"
    expect(page.locator("#outlook")).to_have_text(outlook)
    expect(page.locator("#left-out li")).to_have_count(0)


def test_the_voice_is_ready_for_as_long_as_it_holds_the_takes(page, server, ann, monkeypatch):
    pretend_to_build(monkeypatch)
    come_back(page)
    page.keyboard.press("b")
    expect(page.locator("#built")).to_contain_text("The voice is ready")
    server.stop()
    server.start()
    come_back(page)
    expect(page.locator("#built")).to_contain_text("The voice is ready")
    assert record(page, clip(text=SCRIPT[1])) == "usable"
    expect(page.locator("#built")).to_contain_text("1 take has changed")
    expect(page.locator("#hear")).to_be_visible()


def test_a_server_that_stops_leaves_no_progress_bar(page, server, ann, monkeypatch):
    def build_voice(corpus, output, background, progress, **others):
        wait_until(lambda: progress("Aligning", 1, 2))

    monkeypatch.setattr(builder, "build_voice", build_voice)
    come_back(page)
    page.keyboard.press("b")
    expect(page.locator("#built")).to_have_text("Aligning")
    server.stop()
    try:
        expect(page.locator("#built")).to_contain_text("not answering")
        expect(page.locator("#building")).to_be_hidden()
        expect(page.locator("#cancel")).to_be_hidden()
    finally:
        server.start()
    expect(page.locator("#built")).to_have_text("")
    pretend_to_build(monkeypatch)
    page.keyboard.press("b")
    expect(page.locator("#built")).to_contain_text("The voice is ready")


def test_a_camera_that_will_not_open_locks_nobody_out(page, ann):
    page.add_init_script(ODD_CAMERAS)
    come_back(page)
    page.locator("summary").click()
    cameras = page.locator("#videoinput")
    working = cameras.input_value()
    cameras.select_option("Busy")
    expect(page.locator("#problem")).to_contain_text("busy")
    await_state(page, "ready")
    expect(cameras).to_have_value(working)
    assert page.evaluate("localStorage['avtts-videoinput']") != "Busy"

    page.evaluate("localStorage['avtts-videoinput'] = 'Busy'")
    come_back(page)
    page.evaluate("localStorage.clear(); sessionStorage.usual = 'Busy'")
    come_back(page, state="closed")
    expect(page.locator("#build")).to_be_enabled()
    cameras.select_option(index=0)
    await_state(page, "ready")


def test_a_camera_that_is_lost_or_blank_does_not_hang_the_page(page, ann):
    def outwait(words):
        while words not in page.locator("#problem").text_content():
            page.clock.fast_forward(11_000)

    page.add_init_script(ODD_CAMERAS)
    page.clock.install()
    come_back(page)
    page.keyboard.press("Space")
    await_state(page, "recording")
    page.locator("#camera").evaluate(
        """(video) => {
            const [track] = video.srcObject.getVideoTracks();
            track.stop();
            track.dispatchEvent(new Event("ended"));
        }"""
    )
    expect(page.locator("#problem")).to_contain_text("was lost")
    await_state(page, "closed")
    page.keyboard.press("Space")
    await_state(page, "ready")

    # The camera has opened, and then sends nothing.
    page.locator("#camera").evaluate(
        """({ srcObject: stream }) => {
            stream.removeTrack(stream.getVideoTracks()[0]);
            stream.addTrack(new MediaStreamTrackGenerator({ kind: "video" }));
        }"""
    )
    page.keyboard.press("Space")
    outwait("sends no picture")
    await_state(page, "closed")

    page.evaluate("sessionStorage.usual = 'Blank'")
    page.keyboard.press("Space")
    await_state(page, "opening")
    outwait("sends no picture")
    page.locator("#videoinput").select_option(index=0)
    await_state(page, "ready")


def test_names_are_taken_or_refused_in_sight(page, server):
    box, problem = page.get_by_label("Name of a new voice"), page.locator("#problem")
    for name, words in {" ": "Give a name", "Bob/build": "'/'", ".": "Give a name"}.items():
        box.fill(name)
        box.press("Enter")
        expect(problem).to_contain_text(words)
        expect(problem).to_be_in_viewport(ratio=1)
    for name in ("O\u2019Brien", "राहुल", "50% #1"):
        box.fill(name)
        box.press("Enter")
        await_state(page, "ready")
        for prompt in SCRIPT[:2]:
            page.keyboard.press("s")
            expect(page.locator("#prompt")).to_have_text(prompt)
        assert name in server.studio.names()
        page.get_by_role("link", name="Change speaker").click()


def test_the_reason_for_a_refused_take_is_on_the_screen(page, ann):
    come_back(page)
    assert record(page, clip(pictures=np.zeros_like)) == "unusable"
    expect(page.locator("#checks .failed")).to_contain_text(["No whole face", "does not match"])
    for part in ("#prompt", "#go", "#checks .failed >> nth=0", "#checks .failed >> nth=1"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
