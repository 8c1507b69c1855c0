"""WSOLA follows its map and keeps the pitch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.lab.wsola import wsola

RATE = 16000


def tone(hertz, count):
    return np.sin(2 * np.pi * hertz * np.arange(count) / RATE).astype(np.float32)


@given(st.integers(1, 3000))
def test_a_map_that_changes_nothing_changes_nothing(count):
    noise = np.random.default_rng(count).normal(size=count).astype(np.float32)
    np.testing.assert_allclose(wsola(noise, RATE, [0, count], [0, count]), noise, atol=1e-6)


@pytest.mark.parametrize("hertz", [80, 123, 260])
@pytest.mark.parametrize("factor", [0.4, 0.8, 1.3, 3])
def test_a_tone_keeps_its_pitch_and_its_level(hertz, factor):
    result = wsola(tone(hertz, RATE), RATE, [0, RATE * factor], [0, RATE])
    assert len(result) == round(RATE * factor)
    middle = result[1600:-1600]
    assert abs(np.fft.rfft(middle, 4 * RATE)).argmax() / 4 == pytest.approx(hertz, rel=0.01)
    peaks = abs(middle[: len(middle) // 200 * 200]).reshape(-1, 200).max(axis=1)
    assert 0.97 < peaks.min() <= peaks.max() < 1.001


@given(st.lists(st.integers(1200, 8000), min_size=3, max_size=3))
def test_each_change_of_sound_comes_where_the_map_puts_it(lengths):
    samples = np.concatenate([np.zeros(3000, np.float32), tone(400, 3000), np.zeros(3000)])
    output = np.cumsum([0, *lengths])
    loud = np.flatnonzero(abs(wsola(samples, RATE, output, [0, 3000, 6000, 9000])) > 0.5)
    assert abs(loud[[0, -1]] - output[1:3]).max() < 0.025 * RATE


def test_two_knots_at_one_time_skip_what_lies_between():
    samples = np.concatenate([tone(200, 4000), np.zeros(4000, np.float32), tone(200, 4000)])
    result = wsola(samples, RATE, [0, 3800, 3800, 7600], [0, 3800, 8200, 12000])
    assert abs(result[:7200]).reshape(-1, 80).max(axis=1).min() > 0.9
