import io

import cv2
import numpy as np
import pysubs2
import pytest
from PIL import Image

from avtts import AvttsError, Voice
from avtts.face.interface import plan_face
from avtts.media.colour import planes
from avtts.scene.composition import Canvas
from avtts.speak.settings import make_settings
from tests import decoding
from tests.small_builds import TINY_VOICE_2

TEXT = "Pay me."


@pytest.fixture(scope="module")
def voice():
    return Voice.load()


def first_frame(voice, **options):
    return next(voice.say(TEXT, **options).frames()).astype(int)


def test_a_size_keeps_the_face_in_proportion(voice):
    own, wide = first_frame(voice), first_frame(voice, size=(1024, 512))
    assert own.shape == (512, 512, 3) and wide.shape == (512, 1024, 3)
    assert abs(wide[:, 258:766] - own[:, 2:-2]).max() <= 1 and wide[:, :250].max() == 0


def test_a_backdrop_replaces_the_wall_and_leaves_the_face(voice):
    own, green = first_frame(voice), first_frame(voice, backdrop="#00a040")
    assert abs(green[:20, :20] - [0, 160, 64]).max() <= 2
    assert abs(green - own)[200:400, 200:320].mean() < 1


def test_a_picture_covers_the_screen(voice):
    picture = Image.new("RGB", (40, 10), "red")
    picture.paste("blue", (20, 0, 40, 10))
    picture.save(file := io.BytesIO(), "png")
    frame = first_frame(voice, backdrop=file.getvalue(), size="640x200")
    assert abs(frame[[0, -1], [0, -1]] - [[255, 0, 0], [0, 0, 255]]).max() <= 3


@pytest.mark.parametrize(("ending", "codec"), [("webm", "vp9"), ("mov", "prores")])
def test_no_backdrop_is_real_transparency(voice, tmp_path, ending, codec):
    speech = voice.say("Pay.", backdrop="none", size="202x128")
    speech.save(path := tmp_path / f"a.{ending}")
    drawn, read = next(speech.frames()).astype(int), next(decoding.pictures(path, "rgba"))
    assert decoding.codecs(path)[0] == codec
    assert read[:, :30, 3].max() <= 2 and read[50:90, 90:110, 3].min() >= 253
    assert abs(read - drawn)[50:90, 90:110].mean() < 4


def test_captions_show_exactly_when_the_subtitles_do(voice, tmp_path):
    text = 'Yes. No. <break time="2s"/> We will see about the rest of it tomorrow.'
    speech = voice.say(f"<speak>{text}</speak>", captions=True, size="320x64")
    speech.save(tmp_path / "a.wav", subtitles=tmp_path / "a.srt")
    cues = pysubs2.load(str(tmp_path / "a.srt"))
    plain = voice.say(speech.text, size="320x64")
    shown = [not np.array_equal(a, b) for a, b in zip(speech.frames(), plain.frames(), strict=True)]
    middles = (np.arange(len(shown)) + 0.5) * 40
    due = [any(cue.start <= time < cue.end for cue in cues) for time in middles]
    assert (
        sum(a != b for a, b in zip(shown, due, strict=True)) <= 1 and 0 < sum(due) < len(due) - 40
    )


def test_a_reused_canvas_shows_what_new_ones_do(voice):
    settings = make_settings(captions=True, backdrop="teal", size="400x200")
    scene, canvas = voice.scene(settings), Canvas()
    for passage in voice.passages("We will see about that. Go on.", settings):
        for frame in scene.compositions(passage.timeline):
            np.testing.assert_array_equal(canvas.show(frame), Canvas().show(frame))


def test_the_crop_is_of_the_moving_mouth(voice):
    frames = np.array([f[..., 1] for f in voice.say("Pa.", crop="mouth", head="still").frames()])
    movement = frames[:, ::8, ::8].std(axis=0)
    row, column = np.unravel_index(movement.argmax(), movement.shape)
    assert frames.shape[1:] == (480, 640) and 20 < row < 45 and 20 < column < 60


def test_a_quarter_of_the_rate_is_four_times_as_long(voice):
    def spoken(rate):
        words = voice.say("We will see about that.", rate=rate).words
        return words[-1].end - words[0].start

    assert spoken(0.25) / spoken(1) == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {"size": "big"}, "as in 1920x1080"),
        ("a.mp4", {"size": "641x480"}, "Give 640x480"),
        ("a.mp4", {"size": "9000x9000"}, "out of range"),
        ("a.mp4", {"backdrop": "none"}, "webm or a .mov"),
        ("a.mp4", {"backdrop": "bleu"}, "neither a colour nor a file"),
        ("a.mp4", {"backdrop": b"text"}, "damaged"),
        ("a.mp4", {"crop": "nose"}, "Give mouth"),
        ("a.mp3", {"mute": True}, "hold nothing"),
        ("a.mp3", {"format": "wav"}, "only with -o -"),
    ],
)
def test_what_cannot_be_is_refused(voice, tmp_path, name, options, message):
    with pytest.raises(AvttsError, match=message):
        voice.write(TEXT, tmp_path / name, **options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("path", [None, TINY_VOICE_2])
def test_a_reduced_face_looks_like_the_whole_one_made_smaller(path):
    voice, settings = Voice.load(path), make_settings(approximate=True)
    timeline = next(voice.passages("Pay me a map, Bob.", settings)).timeline
    faces = whole, small = voice.face(settings), voice.face(settings).reduced(0.75)
    assert small.screen.width == pytest.approx(0.75 * whole.screen.width, abs=1)
    cutouts = ([draw() for draw in f.cutouts(plan_face(f, timeline, True))] for f in faces)
    for large, drawn in zip(*cutouts, strict=True):
        size = drawn.matte.shape[::-1]
        luma, matte = (cv2.resize(p, size) for p in (planes(large.picture)[0], large.matte))
        assert cv2.absdiff(matte, drawn.matte).mean() < 2
        assert cv2.absdiff(luma, planes(drawn.picture)[0])[matte == 255].mean() < 3
