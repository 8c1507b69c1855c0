import io
import json
from base64 import b64encode
from urllib.parse import unquote

from playwright.sync_api import expect, sync_playwright

from tests import decoding
from tests.decks import COLOURS, pages, write_pdf

MARKDOWN = "# Map\n![](pictures/a.png)\n<!-- Pay me. -->"


def png():
    pages()[0].save(file := io.BytesIO(), "png")
    return file.getvalue()


def present(server, *files, **options):
    options = json.dumps({"size": "128x72", "approximate": True} | options)
    return server.http.post("/api/present", files=files, data={"options": options})


def test_a_deck_and_its_script_give_a_video_with_chapters(server, tmp_path):
    deck = "deck", ("a.pdf", write_pdf(tmp_path / "a.pdf", COLOURS[:2]).read_bytes())
    response = present(server, deck, ("script", ("a.txt", "Pay.\n---\n# Me".encode("utf-16"))))
    assert response.headers["content-type"] == "video/mp4"
    (video := tmp_path / "a.mp4").write_bytes(response.content)
    assert [title for title, _ in decoding.chapters(video)] == ["Slide 1", "Me"]
    assert abs(next(decoding.pictures(video))[5, 5].astype(int) - COLOURS[0]).max() <= 3


def test_markdown_comes_with_its_pictures(server):
    files = ("deck", ("a.md", MARKDOWN)), ("deck", ("../pictures/a.png", png()))
    assert present(server, *files, format="json").json()["slides"][0]["title"] == "Map"
    assert "Pay me." in present(server, *files, format="vtt").text
    assert 'slide 1 ("Map")' in present(server, files[0]).json()["detail"]
    assert present(server, *files, layout="top").json()["detail"].startswith("layout: ")
    assert "Send one" in present(server, files[0], ("deck", ("b.md", "B"))).json()["detail"]


def test_warnings_go_to_the_client_and_not_to_the_log(server, caplog):
    response = present(server, ("deck", ("a.md", "# 漢, secret")), format="json")
    told = list(map(unquote, response.headers.get_list("Avtts-Warning")))
    assert told[0] == 'On slide 1 ("漢, secret"), the font has no 漢.' and len(told) == 2
    assert "secret" not in caplog.text


def test_a_backdrop_is_a_colour_or_a_picture_and_never_a_path(server, tmp_path):
    def speech(backdrop):
        asked = {"text": "Pay.", "approximate": True, "size": "256x64", "mute": True}
        return server.http.post("/api/speech", json=asked | {"backdrop": backdrop})

    (tmp_path / "a.png").write_bytes(png())
    assert speech(str(tmp_path / "a.png")).status_code == speech("none").status_code == 422
    for backdrop in f"rgb{COLOURS[0]}", f"data:image/png;base64,{b64encode(png()).decode()}":
        (video := tmp_path / "a.mp4").write_bytes(speech(backdrop).content)
        assert decoding.codecs(video) == ["h264"]
        assert abs(next(decoding.pictures(video))[5, 5].astype(int) - COLOURS[0]).max() <= 4


def test_the_page_takes_a_deck_and_plays_its_video(server, chromium, tmp_path):
    (tmp_path / "talk.md").write_text(MARKDOWN)
    (tmp_path / "a.png").write_bytes(png())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(server.url)
        page.wait_for_selector("#voice option", state="attached")
        page.check("#approximate")
        page.set_input_files("#deck", tmp_path / "talk.md")
        page.get_by_role("button", name="Make the video").click()
        expect(page.locator("#deck-problem")).to_contain_text("no picture", timeout=180_000)
        page.set_input_files("#deck", [tmp_path / "talk.md", tmp_path / "a.png"])
        page.get_by_role("button", name="Make the video").click()
        expect(page.locator("#deck-video")).to_have_js_property("videoWidth", 1920, timeout=180_000)
        assert page.get_attribute("#deck-download", "download") == "talk.mp4"
