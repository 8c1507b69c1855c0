import numpy as np
import pytest

from avtts.render.rumble import without_rumble


@pytest.mark.parametrize("rate", [16000, 24000, 48000])
@pytest.mark.parametrize(
    ("hertz", "kept"), [(0, 0), (30, 0), (72, 1), (110, 1), (480, 1), (1010, 1), (5000, 1)]
)
def test_rumble_goes_and_the_lowest_voice_stays_in_place(rate, hertz, kept):
    wave = np.cos(2 * np.pi * hertz * np.arange(rate + 7) / rate).astype(np.float32)
    error = without_rumble(wave, rate) - kept * wave
    assert np.abs(error[rate // 10 : -rate // 10]).max() < 0.04


@pytest.mark.parametrize("count", [1, 31, 32, 33])
def test_a_short_sound_keeps_its_length(count):
    assert without_rumble(np.ones(count, np.float32), 16000).shape == (count,)
