"""The main job, as users run it, with the default voice."""

import json
import signal
import subprocess
import sys
from functools import partial

import av
import numpy as np
import pytest

import avtts
from avtts.speak.settings import make_settings
from avtts_frontend.phones import PHONES
from tests.small_builds import TINY_VOICE, wait_until


@pytest.mark.parametrize(
    ("name", "codecs"), [("a.mp4", ["h264", "aac"]), ("é a:b.WEBM", ["vp9", "opus"])]
)
def test_one_command_makes_a_tagged_video(cli, tmp_path, name, codecs):
    result = cli("say", "-", "-o", name, "--marks", "m.json", input="Hello there.", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    marks = json.loads((tmp_path / "m.json").read_text())
    assert [word["word"] for word in marks["words"]] == ["hello", "there"]
    with av.open(tmp_path / name) as file:
        assert [stream.codec_context.name for stream in file.streams] == codecs
        assert "Synthetic speech" in str(file.metadata)
        frames = list(file.decode(video=0))
    assert (frames[0].width, frames[0].height, frames[0].format.name) == (512, 512, "yuv420p")
    assert len(frames) == round(marks["duration"] * marks["fps"])


def test_the_default_voice_has_every_phone_and_an_hour_of_speech():
    voice = avtts.Voice.load()
    assert voice.inventory(make_settings()).phones == set(PHONES)
    speech = np.diff(voice.index.bounds[::2])[voice.index.features[:, 0] > 0].sum()
    assert speech / voice.media.sample_rate > 3600


def test_speech_shows_itself_in_a_notebook_and_gives_rgb_frames():
    speech = avtts.Voice.load(TINY_VOICE).say("Hello.")
    assert speech._repr_html_().startswith('<video controls src="data:video/mp4;base64,AAAA')
    frames = np.array(list(speech.frames()))
    assert frames.shape == (round(speech.duration * speech.fps), 128, 128, 3)
    red, _, blue = frames[0, 64, 64].astype(int)
    assert red > blue + 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["", "-o", "a.mp4"], "nothing to say"),
        (["Hello.", "-o", "a.mp4", "--voice", "nowhere"], "nowhere"),
        (["-f", "gone.txt", "-o", "a.mp4"], "gone.txt"),
        (["Hello.", "-o", "a.mp4", "--lexicon", "gone.lex"], "Cannot use gone.lex: No such file"),
        (["Say 你好.", "-o", "a.mp4"], "line 1, column 5"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(cli, tmp_path, arguments, message):
    result = cli("say", *arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_the_earlier_file(tmp_path, stop):
    (tmp_path / "a.mp4").write_text("earlier")
    command = [sys.executable, "-m", "avtts", "say", "This goes on and on. " * 3000, "-o", "a.mp4"]
    heeded = partial(signal.signal, stop, signal.SIG_DFL)  # The tests may be run with it ignored.
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heeded
    ) as process:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.part")))
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.mp4", "earlier")]


def test_help_lists_the_commands_without_loading_the_library():
    script = (
        "import atexit, sys; from avtts.cli import main;"
        "atexit.register(lambda: print('numpy' in sys.modules)); main(['--help'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert all(f"  {name} " in printed for name in ("say", "build", "study", "recognise"))
    assert printed.endswith("False\n")
