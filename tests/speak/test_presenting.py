import json
import re
from pathlib import Path

import numpy as np
import pysubs2
import pytest
from PIL import Image, ImageDraw
from scipy.signal import correlate

from avtts import AvttsError, Voice, present_deck
from tests import decoding
from tests.decks import COLOURS, NOTES, SCRIPT, write_pdf, write_pictures, write_powerpoint


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("lesson")
    write_pdf(folder / "a.pdf")
    outputs = "-o", "a.mp4", "--marks", "a.json", "--subtitles", "a.vtt"
    deck = write_powerpoint(folder / "a.pptx")
    assert cli("present", deck, *outputs, "--size", "640x360", cwd=folder).returncode == 0
    frames = np.array(list(decoding.pictures(folder / "a.mp4")))
    return folder, frames, json.loads((folder / "a.json").read_text())


def test_each_chapter_shows_its_slide_from_first_frame_to_last_in_true_colour(lesson):
    folder, frames, marks = lesson
    titles, starts = zip(*decoding.chapters(folder / "a.mp4"), strict=True)
    assert titles == ("One", "Two & <more>", "Slide 4")
    assert starts == pytest.approx([slide["start"] for slide in marks["slides"]])
    assert starts[2] - starts[1] == pytest.approx(3)
    for shown, colour in zip(
        np.split(frames, [round(25 * s) for s in starts[1:]]), COLOURS, strict=True
    ):
        assert abs(shown[:, :200:20, :500:20].astype(int) - colour).max() <= 3


def test_marks_and_subtitles_follow_the_slides(lesson):
    folder, frames, marks = lesson
    last, cues = marks["slides"][-1], pysubs2.load(str(folder / "a.vtt"))
    words = [word for word in marks["words"] if word["start"] > last["start"]]
    assert [last["notes"][slice(*word["span"])] for word in words] == ["Buy", "a", "map", "Bob"]
    assert [cue.text for cue in cues] == [NOTES[0], NOTES[2]]
    assert cues[1].start / 1000 == pytest.approx(words[0]["start"], abs=0.002)
    assert last["end"] == marks["duration"] == pytest.approx(len(frames) / 25)


def test_sound_and_lips_are_in_step_at_the_end(lesson):
    folder, frames, marks = lesson
    start = marks["slides"][-1]["start"] + 0.4
    alone = Voice.load().say(NOTES[-1], crop="mouth", size="64x64", head="still")
    samples, rate = decoding.sound(folder / "a.mp4")
    assert correlate(samples, alone.audio, "valid").argmax() / rate == pytest.approx(
        start, abs=0.002
    )

    def movement(pictures):
        return abs(np.diff(np.array(pictures, float), axis=0)).mean(axis=(1, 2, 3))

    due, shown = movement(list(alone.frames())), movement(frames[:, 324:340, 574:594])
    first, count = round(start * 25), len(due) - 3
    fits = [np.corrcoef(due[:count], shown[first + lag :][:count])[0, 1] for lag in range(-3, 4)]
    assert np.argmax(fits) == 3


def test_the_presenter_idles_across_a_change_of_slide(lesson):
    _, frames, marks = lesson
    steps = abs(np.diff(frames[:, 295:335, 565:605].astype(int), axis=0)).mean(axis=(1, 2, 3))
    changes = [round(25 * slide["start"]) - 1 for slide in marks["slides"][1:]]
    assert steps[changes].max() < 5 and steps[changes[0] + 1 : changes[1]].mean() > 0.05


@pytest.mark.parametrize(
    ("layout", "size", "face"),
    [
        ("side", "320x180", (145, 280)),
        ("corner", "180x320", (260, 90)),
        ("slides", "320x180", None),
    ],
)
def test_layouts(tmp_path, layout, size, face):
    deck = write_pictures(tmp_path / "deck") / "slide10.png"
    present_deck(
        deck, tmp_path / "a.webm", script="Go.", layout=layout, size=size, backdrop="black"
    )
    frame = next(decoding.pictures(tmp_path / "a.webm")).astype(int)
    slide = abs(frame - COLOURS[2]).max(axis=2) < 40
    assert decoding.chapters(tmp_path / "a.webm") == [("Slide 1", 0)]
    assert slide.any(axis=0).sum() / slide.any(axis=1).sum() == pytest.approx(16 / 9, rel=0.04)
    assert frame[face][0] > frame[face][2] + 30 if face else slide.all()


def test_a_voice_without_a_face_narrates_slides_alone(toy, tmp_path):
    deck, script = write_pictures(tmp_path / "deck"), "See me.\n---\nLie low.\n---\nSee."
    with pytest.raises(AvttsError, match="--layout slides"):
        present_deck(deck, tmp_path / "a.mp4", script=script, voice=toy)
    present_deck(deck, tmp_path / "a.mp4", script=script, voice=toy, layout="slides", size="64x64")
    samples, rate = decoding.sound(tmp_path / "a.mp4")
    seconds = len(list(decoding.pictures(tmp_path / "a.mp4"))) / 25
    assert seconds == pytest.approx(len(samples) / rate, abs=0.09)


def test_every_fault_is_named_by_its_slide_before_anything_is_written(tmp_path):
    deck = write_pdf(tmp_path / "a.pdf")
    with pytest.raises(AvttsError, match=r"(?s)notes of slide 1: .*notes of slide 3: "):
        present_deck(deck, tmp_path / "a.mp4", script="<speak>A\n---\nFine.\n---\nSay 漢字.")
    assert list(tmp_path.iterdir()) == [deck]


def test_the_script_is_never_replaced(tmp_path):
    (script := tmp_path / "a.srt").write_text(SCRIPT)
    with pytest.raises(AvttsError, match="is an input"):
        present_deck(
            write_pdf(tmp_path / "a.pdf"), tmp_path / "a.mp4", script=script, subtitles=script
        )


@pytest.mark.parametrize(("layout", "warned"), [("corner", ["slide 2"]), ("side", [])])
def test_it_says_where_the_presenter_hides_text(tmp_path, caplog, layout, warned):
    for number, left in enumerate([10, 220]):
        page = Image.new("RGB", (320, 180), "white")
        ImageDraw.Draw(page).text((left, 140), "The answer is 42", "black")
        page.save(tmp_path / f"{number}.png")
    present_deck(tmp_path, tmp_path / "a.mp4", script="A.\n---\nB.", layout=layout, size="320x180")
    assert re.findall(r"hides part of (slide \d)", caplog.text) == warned


def test_a_photo_presents_at_the_size_that_it_is_shown(tmp_path):
    photo = Path(__file__).parents[2] / "tools/default_voice/portrait.png"
    deck = write_pictures(tmp_path / "deck") / "slide10.png"
    shown = []
    for face in photo, None:
        present_deck(
            deck, tmp_path / "a.mp4", script="Go.", face=face, size="640x360", head="still"
        )
        shown.append(next(decoding.pictures(tmp_path / "a.mp4"))[-120:, -120:].astype(int))
    assert abs(shown[0] - shown[1]).mean() < 12 < abs(shown[0] - COLOURS[2]).mean()
