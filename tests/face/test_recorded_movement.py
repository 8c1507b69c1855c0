"""A recorded face as it moves, in both formats of voice."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from avtts import Voice
from avtts.analysis.eyes import iris_contrast, open_runs, openness, whole_blinks
from avtts.face.expression import Expression
from avtts.face.figure import Figure, Puppet
from avtts.face.interface import plan_face
from avtts.face.landmarks import Landmarks
from avtts.face.recorded import RecordedFace
from avtts.face.renderer import FrameRenderer, _background
from avtts.face.replay import Replay
from avtts.media.colour import planes
from avtts.media.frames import Frame
from avtts.timeline import Clock, Timeline
from tests.small_builds import TINY_VOICE, TINY_VOICE_2
from tools.head_movement import score_movement, track_head

MOVED = Expression(nod=0.05, turn=0.05, roll=0.02, shift=0.04)


@pytest.fixture(scope="module", params=[TINY_VOICE, TINY_VOICE_2], ids=["format 1", "format 2"])
def voice(request):
    return Voice.load(request.param)


def idle(voice, first, count):
    return Timeline.idle(voice.media, Clock(voice.fps, first), count)


def frames(voice, timeline, moving=True):
    face = RecordedFace(voice.media)
    return list(face.draw(plan_face(face, timeline, moving)))


def at_rest(voice, expression, matte=None):
    pictures = voice.media.pictures
    return FrameRenderer(pictures).draw(0, [(pictures.rest, 1.0)], expression, matte=matte)


def test_any_frame_can_be_drawn_alone(voice):
    run = frames(voice, idle(voice, 10**7, 200))
    for number in range(0, 200, 13):
        (alone,) = frames(voice, idle(voice, 10**7 + number, 1))
        assert cv2.absdiff(alone, run[number]).mean() < 0.01


def test_the_head_does_not_jump_between_speech_and_idling(voice):
    said = voice.say("Is it possible?", approximate=True).passages[0].timeline
    said = replace(said, clock=said.clock.after(40))
    parts = [
        frames(voice, each) for each in (idle(voice, 0, 40), said, idle(voice, said.end.frame, 40))
    ]
    hair = [planes(frame)[0][:45] for part in parts for frame in part]
    steps = np.array([cv2.absdiff(*pair).mean() for pair in pairwise(hair)])
    assert steps[[39, 39 + said.frame_count]].max() < 1.5 * steps[np.r_[:39, -39:0]].max()
    assert steps.max() > 0.5


def test_every_blink_runs_forwards(voice):
    timeline, pose = idle(voice, 0, 750), RecordedFace(voice.media).pose
    shown = frames(voice, timeline, moving=False)
    eyes = openness(np.array([iris_contrast(Frame.from_yuv(frame), pose) for frame in shown]))
    edges = np.flatnonzero(np.diff(eyes < 0.9)) + 1
    blinks = [eyes[first:stop] for first, stop in edges[: len(edges) // 2 * 2].reshape(-1, 2)]
    assert 5 <= len(blinks) <= 15
    for blink in blinks:
        assert blink.min() < 0.7
        assert blink[0] < blink[-1], "the lids fall at once, and rise by degrees"


def test_stretches_run_forwards_and_whole_in_ever_new_orders():
    person = _background(Voice.load(TINY_VOICE_2).media.pictures)[0]
    assert len(person.stretches) >= 3
    replay = Replay(person, 25)
    shown = [found for number in range(-500, 20_000) if (found := replay._stretch_at(number))]
    for (stretch, place), after in pairwise(shown):
        assert after == (stretch, place + 1) if place + 1 < len(stretch) else after[1] == 0
    order = [stretch.start for stretch, place in shown if place == 0]
    count = len(person.stretches)
    assert len(set(pairwise(order))) >= count * (count - 1)


def test_the_wall_stays_still_and_the_matte_goes_with_the_head(voice):
    mattes = np.empty((2, *voice.media.pictures.size[::-1]), np.uint8)
    for expression, matte in zip((Expression(), MOVED), mattes, strict=True):
        at_rest(voice, expression, matte)
    before, after = (np.nonzero(matte[:64] > 127)[1].mean() for matte in mattes)
    assert 1.5 < after - before < 6
    wall = cv2.dilate(mattes.max(axis=0), np.ones((17, 17), np.uint8)) == 0
    changes = cv2.absdiff(*(planes(at_rest(voice, each))[0] for each in (Expression(), MOVED)))
    assert wall.mean() > 0.05
    assert changes[wall].max() <= 1 < changes[~wall].mean()


def test_a_face_that_the_matte_has_missed_still_moves(voice):
    person = _background(voice.media.pictures)[0]
    face = Landmarks.from_pixels(person.landmarks)
    found, missed = (
        Puppet(Figure(person.picture, face, matte)).draw(MOVED)
        for matte in (person.matte, 0 * person.matte)
    )
    x, y = person.landmarks[4].astype(int)
    nose = np.s_[y - 8 : y + 8, x - 8 : x + 8]
    assert np.array_equal(found[nose], missed[nose])


def test_the_gaze_moves_only_the_eyes(voice):
    ahead, aside = (planes(at_rest(voice, Expression(gaze=g)))[0] for g in (1e-9, 0.03))
    y, x = np.nonzero(cv2.absdiff(ahead, aside) > 3)
    scale, shift = RecordedFace(voice.media).pose
    places = (x + 1j * y - shift) / scale
    assert abs(places.imag).max() < 0.1
    assert 0.15 < abs(places.real).min() < abs(places.real).max() < 0.55


@pytest.mark.parametrize(
    ("contrasts", "blinks"),
    [
        ("999954578999999", [3]),
        ("999987654999999", []),
        ("999945845899999", []),
        ("999945555555555", []),
        ("999987789999999", []),
    ],
    ids=["a blink", "backwards", "a flutter", "looking down", "half a blink"],
)
def test_only_a_whole_single_blink_is_kept(contrasts, blinks):
    shares = np.array(list(contrasts), float) / 9.5
    assert [blink.start for blink in whole_blinks(shares, 9, 24)] == blinks
    assert all(shares[run].min() > 0.9 for run in open_runs(shares))


def test_a_written_file_has_the_movement_of_a_real_head_unless_it_is_still(tmp_path):
    text = "A careful reader will notice the pattern at once. Why does it matter to anybody? " * 2
    scores = {}
    for head in ("moving", "still"):
        speech = Voice.load().say(text, head=head)
        speech.save(path := tmp_path / f"{head}.mp4")
        scores[head] = score_movement(track_head(path), speech)
    assert not {"nose_across", "nose_down", "nods_on_accents"} & {*scores["moving"].missed}
    assert max(scores["still"][:2]) < 0.006
    assert scores["still"].blinks > 0
