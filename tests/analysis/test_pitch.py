import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avtts.analysis.pitch import pitch_marks
from avtts.media.decode_sound import resample
from tests.corpus.making import RATE, vowel


def errors(marks, pulses):
    """Seconds from each pulse, but the outermost, to the nearest mark."""
    return np.abs(marks[:, None] - pulses[3:-3]).min(axis=0) / RATE


@pytest.mark.parametrize("f0", [70, 120, 220, 400, np.linspace(100, 200, RATE)])
@pytest.mark.parametrize("polarity", [1, -1])
def test_each_pulse_has_one_mark_whatever_the_polarity(f0, polarity):
    samples, pulses = vowel(1.0, f0)
    marks, voiced = pitch_marks(polarity * samples, RATE)
    assert voiced.sum() == pytest.approx(len(pulses), abs=5)
    assert errors(marks, pulses).max() < 0.0007


def test_a_voice_without_its_low_harmonics_keeps_its_octave():
    samples, _ = vowel(1.0, 100)
    spectrum = np.fft.rfft(samples)
    spectrum[:350] = 0
    noise = np.random.default_rng(0).normal(0, 0.001, RATE)
    marks, voiced = pitch_marks((np.fft.irfft(spectrum) + noise).astype(np.float32), RATE)
    assert voiced.sum() > 90
    assert np.diff(marks)[voiced[:-1]][2:-2] == pytest.approx(160, abs=4)


def test_marks_count_the_samples_of_any_rate():
    samples, pulses = vowel()
    marks, _ = pitch_marks(resample(samples, RATE, 48000), 48000)
    assert errors(marks / 3, pulses).max() < 0.0007


def test_noise_is_voiceless_with_a_mark_each_5_ms():
    noise = np.random.default_rng(0).normal(0, 0.03, RATE // 2).astype(np.float32)
    marks, voiced = pitch_marks(np.concatenate([noise, vowel(0.5)[0]]), RATE)
    assert not voiced[marks < 7700].any()
    assert voiced[(marks > 8400) & (marks < 15500)].all()
    assert np.diff(marks[marks < 7700]) == pytest.approx(80, abs=2)


@settings(max_examples=25)
@given(st.integers(1, 6000), st.sampled_from([0.0, 0.001, 1.0]), st.sampled_from([0.0, 0.1]))
def test_marks_ascend_from_zero_and_stay_inside(length, voice, noise):
    samples = voice * vowel()[0][:length] + np.random.default_rng(length).normal(0, noise, length)
    marks, voiced = pitch_marks(samples.astype(np.float32), RATE)
    assert marks[0] == 0
    assert (np.diff(marks, append=length) > 0).all()
    assert len(voiced) == len(marks)
    assert not voiced[-1]
