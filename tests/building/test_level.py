import numpy as np
import pytest

from avtts.building.level import PEAK, SPEECH_LEVEL, levelled

TONE = np.sin(np.arange(16000) / 5).astype(np.float32)


@pytest.mark.parametrize("gain", [0.003, 0.9])
@pytest.mark.parametrize("silence", [0, 160000])
def test_the_level_depends_on_neither_gain_nor_silence_nor_offset(gain, silence):
    result = levelled(np.pad(gain * TONE, (0, silence)) + np.float32(0.05), 16000)
    assert np.sqrt(np.mean(result[:16000] ** 2)) == pytest.approx(SPEECH_LEVEL, rel=0.01)


def test_a_peak_is_never_clipped():
    samples = 0.01 * TONE
    samples[500] = 0.5
    assert abs(levelled(samples, 16000)).max() == pytest.approx(PEAK)
