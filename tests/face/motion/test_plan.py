"""The plan of head, brows and eyes, before any pixel."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts import Voice
from avtts.errors import AvttsError
from avtts.face.expression import Expression
from avtts.face.motion.cues import timed_phrases
from avtts.face.motion.plan import plan_motion
from avtts.speak.settings import make_settings
from avtts.timeline import Clock, Timeline

TEXT = (
    "Plants take in water through their roots, and light through their leaves. "
    "Why does that matter? Without sunlight, nothing on the farm would grow. "
)


@pytest.fixture(scope="module")
def voice():
    return Voice.load()


@pytest.fixture(scope="module")
def spoken(voice):
    """Some minutes of timelines, end to end."""
    clock, timelines = Clock(Fraction(25)), []
    for timeline in [passage.timeline for passage in voice.say(TEXT).passages] * 30:
        timelines.append(replace(timeline, clock=clock))
        clock = timelines[-1].end
    return timelines


def idle(voice, first, count, fps=25):
    return Timeline.idle(voice.media, Clock(Fraction(fps), first), count)


def channels(timelines, moving=True):
    table = np.array([e for each in timelines for e in plan_motion(each, moving).expressions])
    return Expression(*(c if c.imag.any() else c.real for c in table.T))


def brows(voice, text):
    timeline = voice.say(text).passages[0].timeline
    word = list(timeline.words())[-1]
    return channels([timeline]).brows[round(word.start * 25) : round(word.end * 25)].max()


@given(st.integers(-(10**4), 10**8), st.lists(st.integers(0, 300), max_size=8))
def test_idling_is_the_same_however_it_is_cut(voice, first, cuts):
    parts = [idle(voice, first + a, b - a) for a, b in pairwise([0, *sorted(cuts), 300])]
    assert np.allclose(channels(parts), channels([idle(voice, first, 300)]), atol=1e-7)


def test_speech_begins_and_ends_where_idling_would_be(voice, spoken):
    for timeline in spoken:
        said = np.array(channels([timeline]))
        silent = np.array(channels([idle(voice, timeline.clock.frame, timeline.frame_count)]))
        assert abs(said - silent)[:4].max() > 0.01
        assert np.allclose(said[:5, [0, -1]], silent[:5, [0, -1]])
        assert abs(said - silent)[:5, [1, -2]].max() < 0.002
        assert np.allclose(said[5, 0], silent[5, 0])


def test_speech_that_is_cut_short_settles_and_keeps_what_was_shown(voice, spoken):
    for timeline in spoken[:30]:
        cut = np.array(channels([replace(timeline, frame_count=25)]))
        silent = np.array(channels([idle(voice, timeline.clock.frame, 25)]))
        assert np.allclose(cut[:, :16], np.array(channels([timeline]))[:, :16])
        assert np.allclose(cut[:5, -1], silent[:5, -1])


def test_the_head_is_lowest_at_accents(spoken):
    dips = []
    for timeline in spoken:
        nod = channels([timeline]).nod
        for phrase in timed_phrases(timeline):
            frames = [round(a.time * 25) for a in phrase.accents if a.strength > 1]
            dips += [nod[frame] - nod[[frame - 5, frame + 5]].mean() for frame in frames]
    assert np.mean(np.array(dips) > 0.01) > 0.9


def test_brows_rise_on_questions_and_emphasis(voice):
    assert brows(voice, "Is it green?") > 0.024
    assert brows(voice, "It is *green*.") > 0.024
    assert brows(voice, "It is green.") < 0.02


@pytest.mark.parametrize("fps", [24, 25, 30])
def test_lids_shut_and_close_faster_than_they_open(voice, fps):
    timeline = idle(voice, 0, 60 * fps, fps)
    lids, blinks = channels([timeline]).lids, plan_motion(timeline, True).blinks
    assert 10 <= len(blinks) <= 30
    for first in blinks[1:-1]:
        blink = np.trim_zeros(lids[first : first + fps // 2])
        assert blink.max() > 0.95
        assert 2 * blink.argmax() < len(blink) - 1


def test_blinks_are_uneven_and_gather_at_pauses(spoken):
    blinks = np.unique([blink for each in spoken for blink in plan_motion(each, True).blinks]) / 25
    ends = np.array([p.end + each.clock.frame / 25 for each in spoken for p in timed_phrases(each)])
    gaps, seconds = np.diff(blinks), spoken[-1].end.frame / 25
    assert 10 < 60 / gaps.mean() < 30
    assert gaps.std() > 0.3 * gaps.mean()
    assert gaps.min() > 0.36
    at_pauses = np.mean(abs(blinks[:, None] - ends).min(axis=1) < 0.2)
    assert at_pauses > 2.5 * len(ends) * 0.4 / seconds


def test_neither_idling_nor_a_repeated_text_repeats_its_movement(voice, spoken):
    for moves in channels(spoken), channels([idle(voice, 0, 10_000)]):
        for values in moves.nod, moves.turn, moves.roll, moves.lids, moves.gaze.real:
            values = values - values.mean()
            alike = np.correlate(values, values, "full")[len(values) + 75 : len(values) + 750]
            assert alike.max() < 0.5 * values @ values


def test_a_still_head_only_blinks_and_its_blinks_give_no_word_away(voice, spoken):
    still = channels(spoken, moving=False)
    assert not np.any(still._replace(lids=still.nod))
    assert np.allclose(still.lids, channels([idle(voice, 0, len(still.lids))]).lids)


def test_the_papers_method_keeps_the_head_still_unless_it_is_asked_to_move():
    assert make_settings().moving_head
    assert not make_settings(head="still").moving_head
    assert not make_settings(method="paper").moving_head
    assert make_settings(method="paper", head="moving").moving_head
    with pytest.raises(AvttsError, match="moving or still"):
        make_settings(head="fixed")
