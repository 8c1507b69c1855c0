"""Takes are checked and kept, and built into a voice."""

import json
import random
import threading

import numpy as np
import pytest

from avtts import AvttsError, build_voice
from avtts.analysis import identity
from avtts.corpus.find import find_corpus
from avtts.studio import builder
from avtts.studio.builder import Building
from avtts.studio.clips import PLACES
from avtts.studio.home import Studio
from avtts.studio.session import script
from tests.small_builds import contents, wait_until
from tests.studio.readings import NUMBER, SENTENCE, clip, reading, retake, slip, stranger

TAKE = "take-0001"


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture
def session(studio):
    return studio.session("Ann", [])


def placed(session, name=TAKE):
    found = {place: session.clips.find(place, name) for place in PLACES}
    return {place: one.path.read_bytes() for place, one in found.items() if one}


def test_takes_make_an_ordinary_corpus_that_can_be_resumed(studio, session):
    assert session.standing().prompt.number == 1
    for number in range(1, NUMBER):
        session.skip(number)
    assert session.set_background(clip()).usable
    assert session.add_take(NUMBER, clip()).usable
    assert session.add_take(NUMBER, retake()).usable
    assert not session.add_take(NUMBER, clip(np.zeros_like)).usable
    assert placed(session) == {"kept": clip(), "held": retake()}
    session.move(TAKE, "held", "kept")
    assert placed(session) == {"kept": retake(), "removed": clip()}
    corpus = find_corpus(session.folder)
    assert [(r.text, r.sound.read_bytes()) for r in corpus.recordings] == [(SENTENCE, retake())]
    assert not corpus.left_out
    later = studio.session("Ann", []).standing()
    assert (later.takes, later.prompt.number, later.background) == (1, NUMBER + 1, True)
    assert later.minutes * 60 == pytest.approx(len(reading()[0]) / 24000, abs=0.5)
    assert 0 < later.coverage < 0.2
    corpus.recordings[0].sound.unlink()
    assert session.standing().prompt.number == NUMBER


def test_no_move_loses_a_clip_but_the_one_removed_before(session):
    chance = random.Random(0)
    for number in range(200):
        before, place = placed(session), chance.choice(PLACES)
        if before and chance.random() < 0.7:
            source = chance.choice(sorted({*before} - {place}) or [None])
            if source is None:
                continue
            moved = session.clips.get(TAKE, source)
        else:
            start = chance.choice([b"\x1a\x45\xdf\xa3", b"    ftyp"])
            moved = session.clips.receive(start + bytes([number]), SENTENCE)
        content = moved.path.read_bytes()
        session.clips.put(moved, place, TAKE)
        after = placed(session)
        assert after[place] == content
        assert {before[p] for p in before if p != "removed"} <= {*after.values()}
        files = [path for path in session.folder.rglob("*") if path.is_file()]
        assert len(files) == 2 * len(after)


def test_wrong_words_are_held_for_the_speaker_to_hear(session):
    verdict = session.add_take(NUMBER, slip())
    assert any(word in verdict.doubt for word in ('"ham"', '"fresh"', '"milk"'))
    assert placed(session) == {"held": slip()}
    assert session.standing().takes == 0
    assert not session.add_take(NUMBER, clip()).doubt
    assert placed(session) == {"kept": clip(), "removed": slip()}


def test_another_person_gets_into_a_voice_by_no_mistake(studio, session, shared):
    def failures(verdict):
        return [check.subject for check in verdict.checks if check.result == "failed"]

    assert session.set_background(stranger(shared)).usable
    assert failures(session.add_take(NUMBER, clip())) == ["person"]
    session.move("background", "kept", "removed")
    assert session.add_take(NUMBER, clip()).usable
    assert failures(session.add_take(NUMBER, stranger(shared))) == ["person"]
    assert failures(session.set_background(stranger(shared))) == ["person"]
    with pytest.raises(AvttsError, match="does not look like"):
        session.move("background", "removed", "kept")
    (session.clips.own / "background.mp4").write_bytes(stranger(shared))
    with pytest.raises(AvttsError, match="background shows another person"):
        studio.builder.start(session)
    assert session.set_background(clip()).usable


def test_a_take_that_is_vouched_for_stays_in_the_voice(studio, session, shared, monkeypatch):
    assert session.add_take(NUMBER, clip()).usable
    assert session.set_background(clip()).usable
    assert not session.redo("background", stranger(shared), same_person=True).usable
    session.clips.put(session.clips.receive(clip(), SENTENCE), "kept", "take-0002")
    monkeypatch.setattr(identity, "strangers", lambda faces: [1])
    (part,) = build_voice(session.folder, session.voice, jobs=1).left_out
    assert "--same-person" in part.reason
    assert session.redo(TAKE, retake(), same_person=True).usable
    session.move(TAKE, "held", "kept")
    studio.builder.start(session)
    wait_until(lambda: studio.builder.build_of(session).state != "running")
    built = studio.builder.build_of(session)
    assert (built.state, built.left_out) == ("built", ())


def test_a_studio_of_the_first_release_opens_whole(studio, session):
    """Its script may have had other sentences, and nothing notes what its voice was built from."""
    own, other = session.folder / ".studio", "Fetch the eggs and the fresh cheese."
    own.mkdir(parents=True)
    (own / "background.mp4").write_bytes(clip())
    for name, text in {TAKE: SENTENCE, "take-0002": other}.items():
        (session.folder / f"{name}.mp4").write_bytes(clip(text=text))
        (session.folder / f"{name}.txt").write_text(f"{text}\n")
    notes = {"format": 1, "seconds": {TAKE: 4.0, "take-0002": 2.0}, "skipped": [script()[0]]}
    (own / "notes.json").write_text(json.dumps(notes))
    build_voice(session.folder, session.voice, background=session.background, jobs=1)
    before, standing = contents(session.folder), session.standing()
    assert (standing.takes, standing.minutes, standing.background) == (2, 0.1, True)
    assert [prompt.number for prompt in standing.skipped] == [1]
    assert studio.builder.build_of(session).state == "built"
    assert contents(session.folder) == before
    assert session.redo("take-0002", clip(text=other, kind="webm")).usable
    session.move("take-0002", "held", "kept")
    assert studio.builder.build_of(session).state == "outdated"
    session.move("take-0002", "removed", "kept")
    assert studio.builder.build_of(session).state == "built"
    session.move(TAKE, "kept", "removed")
    assert studio.builder.build_of(session).state == "outdated"


@pytest.mark.parametrize(
    ("change", "subject", "result", "words"),
    [
        ({"sound": np.zeros_like}, "level", "failed", "Nothing was heard"),
        ({"sound": lambda s: np.clip(40 * s, -0.9, 0.9)}, "level", "failed", "clipped"),
        ({"sound": lambda s: s / 50}, "level", "advice", "faint"),
        ({"pictures": np.zeros_like}, "face", "failed", "No whole face"),
        ({"pictures": lambda f: [*f[:50], *0 * f[50:]]}, "face", "failed", "left the picture"),
        ({"pictures": lambda f: f[:20]}, "face", "failed", "picture stopped"),
        ({"pictures": lambda f: f[::5], "fps": 5}, "face", "failed", "slow"),
    ],
)
def test_a_fault_is_named(session, change, subject, result, words):
    checks = session.add_take(NUMBER, clip(**change)).checks
    assert [(c.result, words in c.message) for c in checks if c.subject == subject] == [
        (result, True)
    ]
    assert session.standing().takes == (result != "failed")


def test_the_wrong_sentence_fails(session):
    verdict = session.add_take(NUMBER + 1, clip())
    assert [check.subject for check in verdict.checks if check.result == "failed"] == ["words"]


def test_a_background_must_last_and_should_be_still(session):
    assert not session.set_background(clip(pictures=lambda frames: frames[:20])).usable
    assert session.background is None

    def swaying(frames):
        return [np.roll(f, round(10 * np.sin(n / 9)), axis=1) for n, f in enumerate(frames)]

    assert "head moved" in session.set_background(clip(pictures=swaying)).checks[-1].message


def test_a_damaged_clip_or_note_is_explained(session):
    with pytest.raises(AvttsError, match=r"cannot be read|has no sound"):
        session.add_take(NUMBER, clip()[:300])
    with pytest.raises(AvttsError, match="no prompt 0"):
        session.skip(0)
    (session.folder / ".studio" / "notes.json").write_text('{"format": 3}')
    with pytest.raises(AvttsError, match="newer avtts"):
        session.standing()


def test_no_other_file_is_overwritten(session):
    session.folder.mkdir(parents=True)
    (session.folder / "take-0001.txt").write_text("Mine.")
    (session.folder / "take-0002.mp4").write_text("Mine too.")
    before = contents(session.folder)
    assert session.add_take(NUMBER, clip()).usable
    assert before.items() < contents(session.folder).items()


@pytest.mark.parametrize(
    "name", ["O\u2019Brien", "राहुल", "李", "Dr. Who (2)", "50% #1", "نیک\u200cنام", "a" * 40]
)
def test_a_fine_name(studio, name):
    studio.session(name, []).skip(1)
    assert studio.names() == [name]


@pytest.mark.parametrize(
    "name",
    [
        *["", " ", ".", "..", "a/b", "a\\b", ".hidden", "Jr.", "a.Cache", "<b>", "a" * 41, "CON"],
        *["Taken", "a\0", "a\u202eb", "a\ud800", "-"],
    ],
    ids=ascii,
)
def test_a_refused_name(studio, name):
    with pytest.raises(AvttsError):
        studio.session(name, ["taken"])


def test_one_name_may_be_typed_in_many_ways(studio):
    studio.session(" Zoë O'Neill ", []).skip(1)
    for typed in ("ZOE\u0308 o'neill", "zoë  O\u2019Neill"):
        assert studio.session(typed, ["Zoë O'Neill"]).folder.name == "Zoë O'Neill"


def test_a_build_shuts_out_changes_until_it_is_cancelled(studio, session, monkeypatch):
    builds, go_on = studio.builder, threading.Event()

    def build_voice(corpus, output, background, progress, **others):
        progress("Aligning", 1, 4)
        go_on.wait()
        progress("Aligning", 2, 4)

    monkeypatch.setattr(builder, "build_voice", build_voice)
    with pytest.raises(AvttsError, match="nothing to build"):
        builds.start(session)
    session.add_take(NUMBER, clip())
    builds.start(session)
    wait_until(lambda: builds.build_of(session).done == 0.25)
    builds.cancel(session)
    for refused in (builds.start, builds.check_idle):
        with pytest.raises(Building):
            refused(session)
    go_on.set()
    wait_until(lambda: builds.build_of(session).state == "cancelled")
    builds.check_idle(session)
