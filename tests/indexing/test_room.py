from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import lfilter, welch

from avtts.indexing.room import noise_spectrum, room_tone
from avtts.store.index import NOISE_FLOOR

RATE, PAUSE, COUNT = 16000, 4000, 120


def measured(samples):
    media = SimpleNamespace(sample_rate=RATE, sound=lambda start, stop: samples[start:stop])
    starts = np.arange(COUNT) * PAUSE
    return noise_spectrum(media, starts, starts + PAUSE)


def test_room_tone_is_steady_and_like_the_pauses_but_not_their_clicks():
    noise = lfilter([1], [1, -0.7], np.random.default_rng(0).normal(0, 1e-3, COUNT * PAUSE))
    clicking = noise.copy()
    clicking[PAUSE // 2 :: 10 * PAUSE] = 0.9
    spectrum = measured(clicking)
    room = room_tone(spectrum, RATE)
    decibels = 10 * np.log10(welch(room, nperseg=64)[1] / welch(noise, nperseg=64)[1])[2:-1]
    assert ((decibels > 1) & (decibels < 4)).all()
    levels = room.reshape(20, -1).std(axis=1)
    assert levels.max() < 1.25 * levels.min()


def test_digital_silence_gets_the_noise_floor():
    spectrum = measured(np.zeros(COUNT * PAUSE))
    assert room_tone(spectrum, RATE).std() == pytest.approx(NOISE_FLOOR, rel=0.01)
