"""Fitting one sound to another's phones, and framing a recording as a voice is framed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.lab.testset.footage import view_for
from avtts.lab.testset.speech import TimedSound, fitted, matching_bounds
from avtts_frontend import Phrase, Word
from avtts_frontend.features import phone_sequence

RATE = 16000
HERTZ = {"SIL": 0, "M": 300, "AA1": 600, "S": 900, "IY1": 1200, "EH1": 1500, "D": 1800}
ROOM = np.zeros(100, np.float32)


def tones(words, pause, seconds):
    """Two words in which each phone is a tone of its own."""
    first, second = (Word(f"w{n}", (n, n + 1), tuple(word.split())) for n, word in enumerate(words))
    phrases = Phrase((first,), "continuation", pause), Phrase((second,))
    counts = np.resize(np.array(seconds) * RATE, len(phone_sequence(phrases))).astype(int)
    hertz = np.repeat([HERTZ[phone] for phone in phone_sequence(phrases)], counts)
    samples = np.sin(2 * np.pi * hertz * np.arange(len(hertz)) / RATE).astype(np.float32)
    return TimedSound(samples, RATE, phrases, np.cumsum([0, *counts]) / RATE)


@pytest.mark.parametrize("our_pause", [0, 0.2])
@pytest.mark.parametrize("their_pause", [0, 0.2])
@pytest.mark.parametrize("their_word", ["S IY1", "S EH1 D", "S", "M S IY1", "D EH1"])
def test_the_sound_follows_its_marks_whatever_the_target_says(our_pause, their_pause, their_word):
    spoken = tones(["M AA1", "S IY1"], our_pause, [0.2, 0.12, 0.3])
    target = tones(["M AA1", their_word], their_pause, [0.25, 0.18])
    result, _ = fitted(spoken, target, ROOM)
    assert len(result.samples) == len(target.samples)
    np.testing.assert_allclose(*([word[2:] for word in s.words()] for s in (result, target)))
    if their_word in ("S IY1", "D EH1"):
        np.testing.assert_allclose(result.bounds, target.bounds)
    for phone, _, start, end in result.phones():
        inner = result.samples[round((start + 0.025) * RATE) : round((end - 0.025) * RATE)]
        if phone == "SIL":
            assert abs(inner).max() < 0.05
        else:
            assert abs(np.fft.rfft(inner, RATE)).argmax() == pytest.approx(HERTZ[phone], abs=100)


@given(*[st.lists(st.sampled_from("abc"), min_size=1, max_size=8)] * 2)
def test_matching_bounds_ascend_from_one_end_of_a_word_to_the_other(ours, theirs):
    pairs = matching_bounds(ours, theirs)
    assert (pairs[0], pairs[-1]) == ((0, 0), (len(ours), len(theirs)))
    assert np.diff(pairs, axis=0).min() > 0


def test_a_large_recording_is_framed_with_the_face_where_the_voice_has_it():
    view = view_for((1920, 1080), (160, 1000 + 400j), (460, 368), (80, 230 + 160j))
    np.testing.assert_allclose(view @ [230, 160, 1], [1000, 400, 1], atol=2)
    assert view[0, 0] == view[1, 1] == 2


@pytest.mark.parametrize("pose", [(70, 160 + 150j), (74, 190 + 120j), (100, 100 + 100j)])
def test_a_frame_that_the_voice_shows_whole_is_not_moved_or_softened(pose):
    np.testing.assert_array_equal(
        view_for((360, 288), pose, (360, 288), (72, 170 + 140j)), np.eye(3)
    )
