"""Mouths are chosen by viseme and by length, and played in step with the given phones."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts import TextError, Voice
from avtts.face.frame_plan import plan_frames
from avtts.face.mouth_selection import MouthSelector, stand_ins
from avtts.face.time_map import fit_map
from avtts.speak.settings import make_settings
from avtts.store.records import Alignment
from avtts.timeline import Clock, Timeline
from avtts_frontend import read
from avtts_frontend.features import phone_sequence
from avtts_frontend.phones import PHONES, viseme
from tests.small_builds import TINY_VOICE

TEXT = "Maybe Pam, my best friend, sings."
PHRASES = tuple(replace(phrase, pause=0.2) for phrase in next(read(TEXT)).phrases)
SPOKEN = phone_sequence(PHRASES)


@pytest.fixture(scope="module")
def tiny():
    return Voice.load(TINY_VOICE)


def selector(voice):
    return MouthSelector(voice.media, voice.inventory(make_settings()))


def aligned(seconds):
    return Alignment(PHRASES, np.cumsum([0, *seconds]), np.zeros(len(SPOKEN), np.float32))


@given(st.sets(st.sampled_from(PHONES)))
def test_a_stand_in_has_the_same_viseme_and_is_recorded_if_any_is(recorded):
    table = stand_ins(frozenset(recorded))
    for phone, other in table.items():
        assert viseme(other) == viseme(phone)
        assert (other in recorded) == (viseme(phone) in map(viseme, recorded))
        assert table[other] == other


def test_a_missing_phone_is_shown_by_its_viseme_but_a_missing_viseme_is_an_error(toy):
    def shown(text, approximate=False):
        return selector(toy).shown(text, next(read(text)).phrases, approximate)

    assert phone_sequence(shown("Bees.")) == ["SIL", "P", "IY1", "S", "SIL"]
    with pytest.raises(TextError, match='"fee"'):
        shown("My fee.")
    assert "F" not in phone_sequence(shown("My fee.", approximate=True))


def test_slow_speech_gets_longer_recordings_than_fast_speech(tiny):
    mouths, lengths = selector(tiny), []
    for seconds in (0.04, 0.2):
        selection = mouths.select(PHRASES, np.full(len(SPOKEN), seconds))
        lengths.append(np.diff(tiny.index.bounds)[selection.demiphones][selection.phones > 0].sum())
        said = [PHONES[phone] for phone in tiny.index.features[selection.demiphones[::2] // 2, 0]]
        assert list(map(viseme, said)) == list(map(viseme, SPOKEN[:-1]))
    assert lengths[1] > 1.2 * lengths[0]


@given(st.lists(st.floats(0.005, 1.0), min_size=len(SPOKEN), max_size=len(SPOKEN)))
def test_each_phone_is_shown_in_its_own_time_and_long_pauses_rest(tiny, seconds):
    alignment, media = aligned(seconds), tiny.media
    selection = selector(tiny).select(PHRASES, np.array(seconds))
    bounds = alignment.bounds * media.sample_rate
    timeline = fit_map(tiny.index, selection, bounds, media.sample_rate)
    assert np.diff(timeline.output).min() > -1e-6

    spoken = np.flatnonzero(phones := selection.features[:, 0])
    sources = np.interp(bounds[spoken] + 0.01, timeline.output, timeline.source)
    np.testing.assert_allclose(
        sources, tiny.index.bounds[selection.demiphones[2 * spoken - 1]], rtol=0, atol=3
    )
    times = np.arange(int(alignment.bounds[-1] * 25) + 1) / 25
    whole = Timeline(
        media, Clock(25), len(times), int(bounds[-1]), timeline, PHRASES, phones, bounds
    )
    shots = plan_frames(media.pictures, whole)
    starts, ends = alignment.bounds[spoken, None], alignment.bounds[spoken + 1, None]
    far = ((times < starts - 0.2) | (times > ends + 0.2)).all(axis=0)
    assert (shots.frames[far, 0] == media.pictures.rest).all()
    assert not shots.shares[far].any()
