"""Takes are checked and kept, and built into a voice."""

import threading
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from avtts import AvttsError, Voice
from avtts.corpus.find import find_corpus
from avtts.media.colour import to_yuv
from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS, Screen
from avtts.studio import home
from avtts.studio.home import Building, Studio
from avtts.studio.session import RecordingSession, script
from tests.small_builds import TINY_VOICE, contents, wait_until

NUMBER = 2


@cache
def reading():
    speech = Voice.load(TINY_VOICE).say(script()[NUMBER - 1], approximate=True)
    return speech.audio, np.array(list(speech.frames()))


@pytest.fixture
def clip(tmp_path):
    """Make the bytes of a reading of prompt `NUMBER`, with its sound or its frames changed."""

    def make(sound=lambda samples: samples, pictures=lambda frames: frames, kind="mp4", fps=25):
        samples, frames = reading()
        screen = Screen(128, 128, Fraction(fps))
        with Encoder(tmp_path / "clip", FORMATS[kind], 24000, screen) as encoder:
            encoder.write(sound(samples), map(to_yuv, pictures(frames)))
        return (tmp_path / "clip").read_bytes()

    return make


@pytest.fixture
def session(tmp_path):
    return RecordingSession(tmp_path / "recordings" / "Ann")


def test_takes_make_an_ordinary_corpus_that_can_be_resumed(session, clip):
    assert session.standing().prompt.number == 1
    session.skip(1)
    assert session.set_background(clip()).usable
    assert session.add_take(NUMBER, clip()).usable
    assert session.add_take(NUMBER, retake := clip(kind="webm")).usable
    assert not session.add_take(NUMBER, clip(np.zeros_like)).usable
    corpus = find_corpus(session.folder)
    assert [(r.text, r.sound.read_bytes()) for r in corpus.recordings] == [(script()[1], retake)]
    assert not corpus.left_out
    later = RecordingSession(session.folder).standing()
    assert (later.takes, later.prompt.number, later.background) == (1, 3, True)
    assert later.minutes * 60 == pytest.approx(len(reading()[0]) / 24000, abs=0.5)
    assert 0 < later.coverage < 0.2
    corpus.recordings[0].sound.unlink()
    assert session.standing().prompt.number == NUMBER


@pytest.mark.parametrize(
    ("change", "subject", "result", "words"),
    [
        ({"sound": np.zeros_like}, "level", "failed", "Nothing was heard"),
        ({"sound": lambda s: np.clip(40 * s, -0.9, 0.9)}, "level", "failed", "clipped"),
        ({"sound": lambda s: s / 50}, "level", "advice", "faint"),
        ({"pictures": np.zeros_like}, "face", "failed", "No whole face"),
        ({"pictures": lambda f: [*f[:50], *0 * f[50:]]}, "face", "failed", "left the picture"),
        ({"pictures": lambda f: f[::5], "fps": 5}, "face", "failed", "slow"),
    ],
)
def test_a_fault_is_named(session, clip, change, subject, result, words):
    checks = session.add_take(NUMBER, clip(**change)).checks
    assert [(c.result, words in c.message) for c in checks if c.subject == subject] == [
        (result, True)
    ]
    assert session.standing().takes == (result != "failed")


def test_the_wrong_sentence_fails(session, clip):
    verdict = session.add_take(NUMBER + 1, clip())
    assert [check.subject for check in verdict.checks if check.result == "failed"] == ["words"]


def test_a_background_must_last_and_should_be_still(session, clip):
    assert not session.set_background(clip(pictures=lambda frames: frames[:20])).usable
    assert session.background is None

    def swaying(frames):
        return [np.roll(f, round(10 * np.sin(n / 9)), axis=1) for n, f in enumerate(frames)]

    assert "head moved" in session.set_background(clip(pictures=swaying)).checks[-1].message


def test_a_damaged_clip_or_note_is_explained(session, clip):
    with pytest.raises(AvttsError, match=r"cannot be read|has no sound"):
        session.add_take(NUMBER, clip()[:300])
    with pytest.raises(AvttsError, match="no prompt 0"):
        session.skip(0)
    (session.folder / ".studio" / "notes.json").write_text('{"format": 2}')
    with pytest.raises(AvttsError, match="newer avtts"):
        session.standing()


def test_no_other_file_is_overwritten(session, clip):
    session.folder.mkdir(parents=True)
    (session.folder / "take-0001.txt").write_text("Mine.")
    (session.folder / "take-0002.mp4").write_text("Mine too.")
    before = contents(session.folder)
    assert session.add_take(NUMBER, clip()).usable
    assert before.items() < contents(session.folder).items()


def test_names(tmp_path):
    studio = Studio(tmp_path)
    studio.session(" Zoë O'Neill ", []).skip(1)
    assert studio.session("ZOE\u0308 o'neill", ["Zoë O'Neill"]).folder.name == studio.names()[0]
    for name in ["", "..", "a/b", "a\\b", ".hidden", "a.cache", "<b>", "a" * 41, "Taken", "CON"]:
        with pytest.raises(AvttsError):
            studio.session(name, ["taken"])


def test_a_build_shuts_out_changes_until_it_is_cancelled(tmp_path, session, clip, monkeypatch):
    studio, go_on = Studio(tmp_path), threading.Event()

    def build_voice(corpus, output, background, progress):
        progress("Aligning", 1, 4)
        go_on.wait()
        progress("Aligning", 2, 4)

    monkeypatch.setattr(home, "build_voice", build_voice)
    with pytest.raises(AvttsError, match="nothing to build"):
        studio.start_build(session)
    session.add_take(NUMBER, clip())
    studio.start_build(session)
    wait_until(lambda: studio.build_of(session).done == 0.25)
    for refused in (studio.start_build, studio.check_idle):
        with pytest.raises(Building):
            refused(session)
    studio.cancel_build(session)
    go_on.set()
    wait_until(lambda: studio.build_of(session).state == "cancelled")
    studio.check_idle(session)
