"""Whole studies in Chromium, against the real command."""

import csv
import json
import math
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from avtts.lab.study.listening import GROUPS
from tests.study_sets import grey_of, write_mcgurk, write_test_set, write_ventriloquism

PATIENCE_MS = 90_000
SHADE = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(document.querySelector("video"), 0, 0, 1, 1);
    return Math.round(pen.getImageData(0, 0, 1, 1).data[0] / 50);
}"""


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab of a browser in which nobody has been. `page.context` opens more."""
    context, errors = browser.new_context(viewport={"width": 800, "height": 600}), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(folder, port=0):
            command = [sys.executable, "-m", "avtts", "study", "serve", folder, f"--port={port}"]
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(server.kill)
            return server, server.stdout.readline().decode().strip()

        yield start


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def start_part(page, occasion):
    expect(page.locator("#occasion")).to_contain_text(occasion)
    expect(page.get_by_role("button", name="Start", exact=True)).to_be_focused()
    page.keyboard.press("Enter")


def await_trial(page, counter):
    page.wait_for_function(
        """(text) => document.querySelector("#counter").textContent === text
            && document.querySelector("#trial:not([hidden]) #choices button:enabled") !== null""",
        arg=counter,
    )


def rate(page, part, count, first=1, last=None):
    """Rate each sample by its shade, with the keyboard alone."""
    for number in range(first, (last or count) + 1):
        await_trial(page, f"{part} · {number} of {count}")
        page.keyboard.press(str(page.evaluate(SHADE)))
        page.keyboard.press("Enter")


def begin(page, address):
    page.goto(address)
    page.get_by_role("button", name="Begin").click()
    start_part(page, "for practice")


def click(page, name):
    page.get_by_role("button", name=name).click()


def test_a_study_survives_a_killed_server_and_a_reload(page, serve, tmp_path, cli):
    folder = write_test_set(tmp_path / "set", sentences=2)
    table = folder / "results" / "ratings.csv"
    server, address = serve(folder)
    page.goto(address)
    expect(page.get_by_role("heading", name="Watching and listening")).to_be_focused()
    for key in ["Tab", "Space", "Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    start_part(page, "3 videos for practice")
    rate(page, "Practice", 3)
    start_part(page, "Practice is over")
    rate(page, "Part 1 of 2", 8, last=3)

    await_trial(page, "Part 1 of 2 · 4 of 8")
    server.kill()
    server.wait()
    assert len(rows_of(table)) == 3
    page.keyboard.press("r")
    page.wait_for_function("() => document.querySelector('video').ended")
    rate(page, "Part 1 of 2", 8, first=4, last=4)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    server, again = serve(folder)
    assert again == address
    rate(page, "Part 1 of 2", 8, first=5, last=5)

    await_trial(page, "Part 1 of 2 · 6 of 8")
    page.reload()
    start_part(page, "video 6 of 8")
    rate(page, "Part 1 of 2", 8, first=6)
    start_part(page, "Time for a break")
    rate(page, "Practice", 3)
    start_part(page, "Practice is over")

    page.get_by_role("button", name="Stop for now").click()
    expect(page.locator("#code")).to_be_visible()
    code = page.locator("#code").inner_text()
    page.get_by_role("button", name="sign me out").click()
    page.get_by_label("Your code").fill(code.lower().replace("-", " "))
    page.keyboard.press("Enter")
    start_part(page, "has 10 videos")
    rate(page, "Part 2 of 2", 10)
    expect(page.locator("#finished")).to_contain_text("R001")

    server.terminate()
    assert server.wait() == 0
    rows = rows_of(table)
    assert [row["trial"] for row in rows] == [str(number) for number in range(1, 19)]
    assert all(50 * int(row["rating"]) == grey_of(row["group"]) for row in rows)
    assert [row["plays"] for row in rows[2:5]] == ["1", "2", "1"]
    assert {(row["expert"], row["native"], row["age"]) for row in rows} == {("yes", "no", "")}
    result = cli("study", "analyse", folder, "-o", tmp_path / "analysis")
    assert "naturalness: ratings 10, raters 1, missing 0" in result.stdout
    assert "ORI 1.00, MUL 2.00, SAV 3.00, SVO 4.00, RES 5.00" in result.stdout


def test_syllables_are_forced_choices_with_times(page, serve, tmp_path):
    page.goto(serve(write_mcgurk(tmp_path))[1])
    page.get_by_role("button", name="Begin").click()
    start_part(page, "for practice")
    for number in (1, 2):
        await_trial(page, f"Practice · {number} of 2")
        page.keyboard.press("1")
    start_part(page, "Practice is over")
    await_trial(page, "Part 1 of 1 · 1 of 2")
    page.wait_for_timeout(400)
    page.keyboard.press("2")
    await_trial(page, "Part 1 of 1 · 2 of 2")
    page.get_by_role("button", name="ga").click()
    expect(page.locator("#finished")).to_be_visible()
    rows = rows_of(tmp_path / "results" / "trials.csv")
    assert [(row["participant"], row["response"]) for row in rows] == [
        ("P001", "da"),
        ("P001", "ga"),
    ]
    assert {(r["auditory"], r["visual"], r["asynchrony"]) for r in rows} == {
        ("ba", "ga", "-500"),
        ("", "da", "0"),
    }
    assert 350 < int(rows[0]["response_time"]) < PATIENCE_MS


def test_directions_span_the_screen(page, serve, tmp_path):
    page.goto(serve(write_ventriloquism(tmp_path))[1])
    page.get_by_role("button", name="Begin").click()
    for part, question, key in [(1, "voice", "1"), (2, "face", "3")]:
        for occasion, counter in [("for practice", "Practice"), ("is over", f"Part {part} of 2")]:
            start_part(page, occasion)
            await_trial(page, f"{counter} · 1 of 1")
            expect(page.locator("#question")).to_contain_text(question)
            assert page.evaluate("document.fullscreenElement !== null")
            width = page.evaluate("innerWidth")
            video = page.evaluate("document.querySelector('video').getBoundingClientRect()")
            assert (video["x"], video["width"]) == (0, width)
            button = page.get_by_role("button", name="9° right").bounding_box()
            place = 0.5 + 60 * math.tan(math.radians(9)) / 50
            assert button["x"] + button["width"] / 2 == pytest.approx(place * width, abs=1)
            page.keyboard.press(key)
    expect(page.locator("#finished")).to_be_visible()
    rows = rows_of(tmp_path / "results" / "trials.csv")
    assert [(r["report"], r["auditory"], r["visual"], r["response"]) for r in rows] == [
        ("auditory", "-9", "9", "-9"),
        ("visual", "-9", "9", "9"),
    ]


def test_raters_who_share_a_browser_keep_their_own_numbers(page, serve, tmp_path):
    begin(page, address := serve(write_test_set(tmp_path, 2))[1])
    rate(page, "Practice", 3)
    second = page.context.new_page()
    second.goto(address)
    click(second, "Start as a new person")
    click(second, "Begin")
    expect(second.locator("#footer")).to_contain_text("You are R002")
    page.reload()
    expect(page.locator("#footer")).to_contain_text("You are R001")
    start_part(page, "has 8 videos")
    rate(page, "Part 1 of 2", 8, last=1)
    await_trial(page, "Part 1 of 2 · 2 of 8")
    assert [row["rater"] for row in rows_of(tmp_path / "results/ratings.csv")] == ["R001"]

    page.close()
    second.goto(address + "?anew")  # Even in a tab that was somebody's.
    expect(second.get_by_role("button", name="Go on as R002")).to_be_visible()
    click(second, "Go on as R001")
    expect(second.locator("#occasion")).to_contain_text("video 2 of 8")


def test_a_code_outlasts_a_dead_server_and_another_study_on_its_port(page, serve, tmp_path):
    server, address = serve(first := write_test_set(tmp_path / "first", 2))
    begin(page, address)
    await_trial(page, "Practice · 1 of 3")
    server.kill()
    server.wait()
    rate(page, "Practice", 3, last=1)
    click(page, "Stop for now")
    expect(page.locator("#unsent")).to_be_visible()
    code = page.locator("#code").inner_text()
    expect(page.get_by_role("alert")).to_contain_text(f"your code is {code}")

    port = address.strip("/").rpartition(":")[2]
    server, _ = serve(write_mcgurk(tmp_path / "other"), port)
    expect(page.get_by_role("alert")).to_contain_text("Another study is at this address")
    begin(other := page.context.new_page(), address)
    server.kill()
    server.wait()
    serve(first)
    expect(page.locator("#unsent")).to_be_hidden()
    other.goto(address)
    click(other, "Go on as R001")
    expect(other.locator("#occasion")).to_contain_text("video 2 of 3")


def test_a_rating_from_a_stale_window_is_said_to_be_lost(page, serve, tmp_path):
    begin(page, address := serve(write_test_set(tmp_path, 2))[1])
    await_trial(page, "Practice · 1 of 3")
    (other := page.context.new_page()).goto(address)
    click(other, "Go on as R001")
    start_part(other, "for practice")
    rate(other, "Practice", 3, last=1)
    await_trial(other, "Practice · 2 of 3")
    rate(page, "Practice", 3, last=1)
    expect(page.locator("#notice")).to_contain_text("Your last answer was not saved")
    start_part(page, "video 2 of 3")


def test_a_lost_reply_enrols_nobody_and_alarms_nobody(page, serve, tmp_path):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/participants", lose_reply, times=1)
    page.route("**/answer", lose_reply, times=1)
    begin(page, serve(write_test_set(tmp_path, 2))[1])
    expect(page.locator("#footer")).to_contain_text("You are R001")
    rate(page, "Practice", 3, last=1)
    await_trial(page, "Practice · 2 of 3")


def test_a_double_enter_skips_no_instructions_and_grey_buttons_are_explained(page, serve, tmp_path):
    page.goto(serve(write_test_set(tmp_path, 2))[1])
    page.evaluate("""() => {
        // Time stands still until the test lets it go on, and so does the video.
        window.timers = [];
        AbortSignal.timeout = () => (timers.push(new AbortController()), timers.at(-1).signal);
        HTMLMediaElement.prototype.play = async () => {};
    }""")
    click(page, "Begin")
    expect(page.locator("#introduction")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#start")).to_be_disabled()
    page.evaluate("timers.forEach((timer) => timer.abort())")
    start_part(page, "for practice")
    expect(page.locator("#hint")).to_have_text("Watch to the end. Then you can rate it.")
    expect(page.locator("#choices button").first).to_be_disabled()


def test_a_missing_video_is_named_as_such_and_waited_for(page, serve, tmp_path):
    address = serve(write_test_set(tmp_path, 2))[1]
    for group in GROUPS:
        (tmp_path / group).rename(tmp_path / f"{group}.away")
    begin(page, address)
    expect(page.get_by_role("alert")).to_contain_text("The next video is missing")
    for group in GROUPS:
        (tmp_path / f"{group}.away").rename(tmp_path / group)
    await_trial(page, "Practice · 1 of 3")


def test_a_video_that_plays_once_is_not_shown_again_and_its_trial_is_marked(page, serve, tmp_path):
    settings = write_ventriloquism(tmp_path, (-9, 0)) / "stimuli.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"approximation": "Yes."}))
    begin(page, serve(tmp_path)[1])
    for number in (1, 2):
        await_trial(page, f"Practice · {number} of 2")
        page.keyboard.press("1")
    start_part(page, "is over")
    await_trial(page, "Part 1 of 2 · 1 of 2")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    start_part(page, "has 2 videos")
    expect(page.locator("#hint")).to_contain_text("plays only once")
    assert not any(url.endswith("/video") for url in asked)
    page.keyboard.press("3")

    await_trial(page, "Part 1 of 2 · 2 of 2")
    click(page, "Stop for now")  # It is not under the full screen.
    expect(page.locator("#code")).to_be_visible()
    click(page, "Go on now")
    start_part(page, "video 2 of 2")
    click(page, "I missed it")
    expect(page.locator("#occasion")).to_contain_text("Time for a break")
    columns = ["response", "response_time", "interrupted", "planned", "approximation"]
    rows = [[row[c] for c in columns] for row in rows_of(tmp_path / "results/trials.csv")]
    assert rows == [["9", "", "1", "4", "1"], ["", "", "1", "4", "1"]]


def test_a_rater_of_the_first_release_goes_on(page, serve, tmp_path):
    released = shutil.copytree(Path(__file__).parents[1] / "data/study-1", tmp_path / "released")
    page.goto(serve(released / "listening")[1])
    code = json.loads((released / "codes.json").read_text())["R002"]
    page.evaluate("(code) => localStorage.setItem('avtts-study-code', code)", code)
    page.reload()
    click(page, "Go on as R002")
    expect(page.locator("#occasion")).to_contain_text("video 3 of 8")


def test_a_set_of_two_presets_is_rated_by_ear(page, serve, tmp_path, cli):
    (texts := tmp_path / "texts.txt").write_text("Yes.")
    systems = ["--system", "video=best-video", "--system", "audio=best-audio", "--task", "sound"]
    assert "1 sentences in 2 groups" in cli("testset", texts, "-o", tmp_path / "s", *systems).stdout
    begin(page, serve(tmp_path / "s")[1])
    for part in ("Practice", "Part 1 of 1"):
        for number in (1, 2):
            await_trial(page, f"{part} · {number} of 2")
            expect(page.locator("#sound-only")).to_be_visible()
            page.keyboard.press("4")
            page.keyboard.press("Enter")
        if part == "Practice":
            start_part(page, "has 2 recordings")
    expect(page.locator("#finished")).to_be_visible()
    rows = rows_of(tmp_path / "s/results/ratings.csv")
    assert {(r["experiment"], r["group"]) for r in rows} == {("sound", "video"), ("sound", "audio")}
