import io
import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import correlate, resample_poly

from avtts import Voice, dub_speech
from avtts.speak.batch import speak_batch
from tests import decoding

TEXT = "We will see about that."


@pytest.fixture(scope="module")
def speech():
    return Voice.load().say(TEXT, size="64x64")


@pytest.mark.parametrize(
    ("ending", "codecs"),
    [("mp3", ["mp3"]), ("m4a", ["aac"]), ("ogg", ["opus"]), ("mov", ["h264", "pcm_s16le"])],
)
def test_each_format_holds_the_sound_on_time(speech, tmp_path, ending, codecs):
    speech.save(path := tmp_path / f"a.{ending}")
    samples, rate = decoding.sound(path)
    samples = resample_poly(samples, speech.sample_rate, rate)
    lag = correlate(samples, speech.audio).argmax() - len(speech.audio) + 1
    assert decoding.codecs(path) == codecs and abs(lag) <= 1


@pytest.mark.parametrize(
    ("options", "codecs"),
    [([], ["h264", "aac"]), (["--format", "wav"], ["pcm_s16le"]), (["--mute"], ["h264"])],
)
def test_a_pipe_gets_the_speech_and_nothing_else(tmp_path, options, codecs):
    command = [sys.executable, "-m", "avtts", "say", "Go.", "-o", "-", "--marks", "m.json"]
    piped = subprocess.run([*command, *options], capture_output=True, check=True, cwd=tmp_path)
    assert decoding.codecs(io.BytesIO(piped.stdout)) == codecs
    assert [path.name for path in tmp_path.iterdir()] == ["m.json"]


def test_a_dub_takes_the_scene_options(speech, tmp_path, capfdbinary):
    speech.save(audio := tmp_path / "a.wav")
    scene = {"size": "320x128", "backdrop": "none", "captions": True}
    dub_speech(audio, TEXT, "-", **scene)
    (piped := tmp_path / "a.webm").write_bytes(capfdbinary.readouterr().out)
    frames = np.array(list(decoding.pictures(piped, "rgba")))
    assert frames.shape[1:] == (128, 320, 4) and frames[:, :20, :20, 3].max() <= 2
    assert frames[len(frames) // 2, 120, 160, :3].mean() != frames[0, 120, 160, :3].mean()
    dub_speech(audio, TEXT, tmp_path / "a.mov", mute=True, **scene)
    assert decoding.codecs(tmp_path / "a.mov") == ["prores"]


def test_a_batch_is_made_again_when_its_scene_changes(tmp_path):
    (tmp_path / "list.txt").write_text("Go.")

    def made(backdrop):
        result = speak_batch(
            tmp_path / "list.txt", tmp_path / "out", backdrop=backdrop, size="64x64"
        )
        return len(result.made)

    assert [made("red"), made("#f00"), made("blue")] == [1, 0, 1]
