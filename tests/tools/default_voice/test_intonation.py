import numpy as np
import pytest

from tools.default_voice.intonation import HIGH, with_rise


def test_a_fall_becomes_a_rise_from_the_last_stress():
    symbols = "ɪz ɪt hˈæpi?"
    pitch = np.concatenate([np.linspace(240, 160, 110), np.zeros(20)]).astype(np.float32)
    pitch[90:95] = 0
    risen = with_rise(pitch, symbols, 10 * np.arange(len(symbols)))
    assert np.array_equal(risen[:55], pitch[:55])
    assert np.array_equal(risen == 0, pitch == 0)
    assert np.all(np.diff(risen[70:][pitch[70:] > 0]) >= 0)
    assert 12 * np.log2(risen[109] / np.median(pitch[pitch > 0])) == pytest.approx(HIGH, abs=0.01)
