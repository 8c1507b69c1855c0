"""The Speak page and the HTTP page in Chromium, on a phone's screen."""

import av
import pytest
from playwright.sync_api import expect

from tests.photos import saved, small
from tests.small_builds import wait_until

LONG = "The dog found fresh milk. " * 90 + "Fetch gold now."
LIT = "#transcript [aria-current]"


def tab_to(page, target):
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def speak(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def until(page, condition, media="video"):
    """Wait for a `condition` on the media, or fail with the problem that the page shows."""
    page.wait_for_function(
        f"""() => {{
            const media = document.getElementById("{media}");
            const problem = document.getElementById("problem");
            if (!problem.hidden) throw new Error(problem.textContent);
            return {condition};
        }}"""
    )


def of_video(page, expression):
    return page.locator("#video").evaluate(f"media => {expression}")


def download(page, name):
    tab_to(page, page.get_by_role("button", name=name, exact=True))
    with page.expect_download() as coming:
        page.keyboard.press("Enter")
    return coming.value.path()


def test_speaking(page, server, tiny):
    page.goto(server.url)
    text = "😀 Fetch 2 **eggs** & a < cup."
    speak(page, text)
    expect(page.locator("#transcript")).to_have_text(text.replace("*", ""))
    until(page, "media.ended")
    speech = tiny.say(text)
    assert of_video(page, "media.duration") == pytest.approx(speech.duration, abs=0.1)
    assert of_video(page, "media.getVideoPlaybackQuality().totalVideoFrames") > 0
    eggs = next(word for word in speech.words if word.word == "eggs")
    of_video(page, f"media.currentTime = {(eggs.start + eggs.end) / 2}")
    expect(page.locator(LIT)).to_have_text("eggs")

    expect(page.locator("#subtitle")).to_contain_text("eggs & a < cup")
    assert of_video(page, "[...media.textTracks].map((track) => track.mode)") == ["hidden"]
    video, subtitle, word = (page.locator(it).bounding_box() for it in ("#video", "#subtitle", LIT))
    assert 0 <= video["y"] < video["y"] + video["height"] <= subtitle["y"] < word["y"] < 690

    with av.open(download(page, "Video")) as file:
        assert file.streams.video[0].frames == round(speech.duration * 25)
    assert download(page, "Sound").read_bytes().startswith(b"RIFF")
    assert "Fetch 2 eggs" in download(page, "Subtitles").read_text(encoding="utf-8")


def test_text_and_settings_outlast_a_reload_and_a_visit_elsewhere(page, server):
    page.goto(server.url)
    page.fill("#text", LONG)
    page.select_option("#voice", "toy")
    page.fill("#rate", "1.5")
    page.check("#approximate")

    def visit():
        page.get_by_role("link", name="HTTP").click()
        page.wait_for_url("**/docs")

    speak_link = page.get_by_role("link", name="Speak", exact=True)
    for steps in ([page.reload], [visit, page.go_back], [visit, speak_link.click]):
        for step in steps:
            step()
        expect(page.locator("#voice")).to_have_value("toy")
        assert (page.input_value("#text"), page.is_checked("#approximate")) == (LONG, True)
        assert (page.input_value("#rate"), page.inner_text("#rate-shown")) == ("1.5", "1.5×")
        assert page.locator(".editor").evaluate("box => box.scrollHeight > 3 * box.clientHeight")


def test_a_long_text_goes_to_any_word_by_mouse_or_keys(page, server, tiny):
    late = []  # The video starts before its length is known.
    page.route("**/api/transcript", lambda route: late.append(route), times=1)
    page.goto(server.url)
    speak(page, LONG)
    until(page, "media.currentTime > 0")
    late[0].continue_()
    box, words = page.locator("#transcript"), page.locator("#transcript span")
    expect(words.last).to_have_text("now.")
    assert box.bounding_box()["height"] > 200

    box.evaluate("box => box.scrollTop = 700")
    until(page, f"media.currentTime > {of_video(page, 'media.currentTime') + 1}")
    assert box.evaluate("box => box.scrollTop") == 700

    gold = tiny.say(LONG).words[-2]
    assert of_video(page, "media.buffered.end(0)") < gold.start / 2
    words.nth(-2).click()
    until(page, "media.played.length > 1")
    assert of_video(page, "media.played.start(1)") == pytest.approx(gold.start, abs=0.05)
    until(page, "media.ended")
    assert of_video(page, "media.currentTime") == pytest.approx(gold.end + 1, abs=1)

    for key in ["Home", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowRight"]:
        page.keyboard.press(key)
    expect(words.nth(2)).to_be_focused()
    page.keyboard.press("Enter")
    until(page, "media.currentTime > 1 && media.currentTime < 100")


def test_it_plays_on_after_a_stop_or_a_refused_text(page, server):
    page.goto(server.url)
    speak(page, LONG)
    until(page, "media.currentTime > 0")
    for halt in (lambda: page.keyboard.press("Escape"), lambda: speak(page, "你好")):
        halt()
        wait_until(lambda: not server.pool.in_hand)
        held = of_video(page, "media.buffered.end(0)")
        of_video(page, f"(media.currentTime = {held - 0.3}, void media.play())")
        until(page, f"media.currentTime > {held + 0.3}")
    expect(page.locator("#fault")).to_contain_text("你好")


def test_it_plays_when_the_transcript_comes_before_the_browser_is_ready(page, server):
    page.add_init_script(
        """const { addEventListener } = MediaSource.prototype;
        const told = new Promise((resolve) => (window.tellOfOpening = resolve));
        MediaSource.prototype.addEventListener = function (name, listener, options) {
            const late = (event) => ((window.isOpen = true), told.then(() => listener(event)));
            addEventListener.call(this, name, late, options);
        };"""
    )
    held = []
    page.route("**/api/transcript", lambda route: held.append(route), times=1)
    page.goto(server.url)
    with page.expect_request("**/api/transcript"):
        speak(page, "Milk.")
    until(page, "window.isOpen")
    wait_until(lambda: page.evaluate("true") and held)
    held[0].continue_()
    expect(page.locator("#transcript")).to_have_text("Milk.")
    page.evaluate("tellOfOpening()")
    until(page, "media.ended")


def test_a_video_that_overfills_the_browser_still_plays_to_its_end(page, server, tiny):
    page.add_init_script(
        """const { appendBuffer } = SourceBuffer.prototype;
        SourceBuffer.prototype.appendBuffer = function (piece) {
            if (this.buffered.length) throw new DOMException("Full", "QuotaExceededError");
            appendBuffer.call(this, piece);
        };"""
    )
    page.goto(server.url)
    speak(page, "Milk.")
    until(page, "media.ended")
    assert of_video(page, "media.currentTime") == pytest.approx(tiny.say("Milk.").duration, abs=0.1)


def test_ssml_is_shown_by_sentences_and_its_fault_is_marked_whole(page, server):
    page.goto(server.url)
    speak(page, "<speak><s>The dog</s><s>Fresh milk</s></speak>")
    expect(page.locator("#transcript p:not(:empty)")).to_have_text(["The dog", "Fresh milk"])
    speak(page, "<speak>😀 The <emphasis>dog.\n\nMilk.</speak>")
    expect(page.locator("mark")).to_have_text("<emphasis>")
    box, fault = (page.locator(it).bounding_box() for it in (".editor", "#fault"))
    assert 0 <= box["y"] < box["y"] + box["height"] <= fault["y"] < 650


def test_a_voice_of_sound_alone_names_controls_and_has_no_black_box(page, server):
    page.goto(f"{server.url}/?voice=toy")
    speak(page, "😀 See me.\nMy judge <img src=x> me.")
    expect(page.locator("#fault")).to_contain_text("Tick “Approximate missing sounds”")
    assert page.inner_text("mark") == "judge" and "--" not in page.inner_text("#fault")
    assert not page.locator("img").count()
    tab_to(page, page.get_by_label("Approximate"))
    page.keyboard.press("Space")
    speak(page, "Judge.")
    until(page, "media.ended", "audio")
    for hidden in ("#fault", "#video", "[data-format=mp4]"):
        expect(page.locator(hidden)).to_be_hidden()

    deck = {"name": "talk.md", "mimeType": "text/markdown", "buffer": b"# Me\n<!-- Pay me. -->"}
    page.set_input_files("#deck", deck)
    page.get_by_role("button", name="Make the video").click()
    remedy = "Give it one under Face, or do without: choose “None” under Presenter."
    expect(page.locator("#deck-problem")).to_contain_text(remedy)

    page.select_option("#face", "default")
    speak(page, "See.")
    until(page, "media.videoWidth === 128")


def test_a_photo_and_the_other_options_reach_the_video(page, server):
    def choose(name, content):
        page.set_input_files("#photo", {"name": name, "mimeType": "image/png", "buffer": content})

    page.goto(server.url)
    names = [voice["name"] for voice in server.http.get("/api/voices").json()]
    expect(page.locator("#voice option")).to_have_count(len(names))
    choose("notes.png", b"No picture")
    expect(page.locator("#problem")).to_be_visible()
    choose("me.png", saved(small()))
    expect(page.locator("#face option:checked")).to_have_text("me.png")
    server.http.delete(f"/api/faces/{(face := page.input_value('#face'))}")
    page.get_by_text("More options").click()
    page.fill("#pitch", "-2")
    page.get_by_label("Gap").fill("0")
    page.get_by_label("Head").select_option("still")
    page.get_by_label("Plain backdrop").check()
    with page.expect_request("**/api/transcript") as asked:
        speak(page, "Milk.")
    until(page, "media.videoWidth > 128")
    given = {"face": face, "pitch": -2, "gap": 0, "head": "still", "backdrop": "#1e2634"}
    assert given.items() <= asked.value.post_data_json.items()


def test_a_browser_without_the_token_is_asked_for_it(page, serving):
    with serving("a-token-of-this-test") as locked:
        assert page.goto(f"{locked.url}/docs").status == 401
        for token in ("wrong", "a-token-of-this-test"):
            page.get_by_label("Token").fill(token)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        expect(page.locator("#voice option").first).to_have_text("default")


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_nothing_is_cut_off_on_a_phone(page, server, path):
    page.goto(server.url + path)
    is_cut = "(it) => it.getBoundingClientRect().right > 390 || it.scrollWidth > 390"
    assert page.locator("main *").evaluate_all(f"(all) => all.filter({is_cut}).length") == 0
